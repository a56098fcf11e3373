"""Plain PyTorch modules and losses for any graph model, and the one training loop."""

from evengraph.nn.aggregation import Aggregation
from evengraph.nn.attention import FairGATLayer, GATLayer
from evengraph.nn.convolutions import DenseLayer, GCNLayer, SAGELayer
from evengraph.nn.encoder import GraphEncoder
from evengraph.nn.layers import GraphLayer, GraphNetwork
from evengraph.nn.link_penalties import fairwire_batch_loss, fairwire_loss
from evengraph.nn.loop import History, Training, fit
from evengraph.nn.neighbourhood import Neighbourhood
from evengraph.nn.norms import FairNorm, GraphNorm, recording_statistics
from evengraph.nn.penalties import Adversary, contrastive_loss, covariance_loss, individual_loss

__all__ = [
    "Adversary",
    "Aggregation",
    "DenseLayer",
    "FairGATLayer",
    "FairNorm",
    "GATLayer",
    "GCNLayer",
    "GraphEncoder",
    "GraphLayer",
    "GraphNetwork",
    "GraphNorm",
    "History",
    "Neighbourhood",
    "SAGELayer",
    "Training",
    "contrastive_loss",
    "covariance_loss",
    "fairwire_batch_loss",
    "fairwire_loss",
    "fit",
    "individual_loss",
    "recording_statistics",
]
