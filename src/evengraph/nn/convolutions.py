"""Layers with fixed weights on the edges. Each is called as `layer(x, edge_index)`."""

from typing import TypeGuard

import torch
from torch import Tensor, nn

from evengraph.nn.aggregation import Aggregation
from evengraph.nn.entries import Aggregate
from evengraph.nn.neighbourhood import Edges, Neighbourhood, neighbourhood

type Features = Tensor | Aggregation  # the second is a fixed sparse matrix


class DenseLayer(nn.Module):
    """A linear map that ignores the edges."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = glorot(inputs, outputs)

    def forward(self, x: Features, edges: Edges | None = None) -> Tensor:
        return x @ self.linear.weight.T + self.linear.bias


class GCNLayer(nn.Module):
    """ÂXW + b, as PyTorch Geometric's `GCNConv`.

    With `fixed_input`, for a first layer, the same `x` on the same edges is aggregated only once.
    """

    def __init__(self, inputs: int, outputs: int, *, fixed_input: bool = False) -> None:
        super().__init__()
        self.linear, self.fixed_input = glorot(inputs, outputs), fixed_input

    def forward(self, x: Features, edges: Edges) -> Tensor:
        edges = neighbourhood(edges, x.shape[0], self.linear.weight.dtype)
        return self._aggregated(x, edges, edges.convolution)

    def _aggregated(self, x: Features, edges: Neighbourhood, aggregate: Aggregate) -> Tensor:
        if is_dense(x) and self.fixed_input and not x.requires_grad:
            name = type(self).__name__
            return self.linear(edges.once(name, x, lambda x: aggregate(edges.before(x))))
        # The two maps commute, so the sparse one gets the narrower side.
        if is_dense(x) and self.linear.in_features < self.linear.out_features:
            return self.linear(aggregate(edges.before(x)))
        return aggregate(edges.before(x @ self.linear.weight.T)) + self.linear.bias


class SAGELayer(GCNLayer):
    """A map of the neighbours' mean plus another of the node itself, as `SAGEConv`."""

    def __init__(self, inputs: int, outputs: int, *, fixed_input: bool = False) -> None:
        super().__init__(inputs, outputs, fixed_input=fixed_input)
        self.own = glorot(inputs, outputs, bias=False)

    def forward(self, x: Features, edges: Edges) -> Tensor:
        edges = neighbourhood(edges, x.shape[0], self.linear.weight.dtype)
        return self._aggregated(x, edges, edges.mean) + x @ self.own.weight.T


def is_dense(x: Features) -> TypeGuard[Tensor]:
    return isinstance(x, Tensor) and x.layout == torch.strided


def glorot(inputs: int, outputs: int, *, bias: bool = True) -> nn.Linear:
    """A linear map that starts as those of graph networks usually do."""
    linear = nn.Linear(inputs, outputs, bias=bias)
    nn.init.xavier_uniform_(linear.weight)
    if bias:
        nn.init.zeros_(linear.bias)
    return linear
