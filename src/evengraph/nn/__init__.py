"""Plain PyTorch modules, and the one training loop."""

from evengraph.nn.aggregation import Aggregation
from evengraph.nn.loop import History, Training, fit

__all__ = ["Aggregation", "History", "Training", "fit"]
