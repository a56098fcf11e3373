"""Plain PyTorch modules, and the one training loop."""

from evengraph.nn.aggregation import Aggregation
from evengraph.nn.layers import GraphLayer, GraphNetwork
from evengraph.nn.loop import History, Training, fit

__all__ = ["Aggregation", "GraphLayer", "GraphNetwork", "History", "Training", "fit"]
