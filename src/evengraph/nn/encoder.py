"""Layers in a row, which turn features and edges into node vectors."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from evengraph.nn.convolutions import Features
from evengraph.nn.neighbourhood import Neighbourhood


class GraphEncoder(nn.Module):
    """Each step is activation(norm(layer(x))). With `linear_end`, the last has no activation.

    A layer whose `reads_groups` is true is also given the groups, as every norm is.
    """

    def __init__(
        self,
        layers: Sequence[nn.Module],
        norms: Sequence[nn.Module] = (),
        activation: Callable[[Tensor], Tensor] = torch.relu,
        *,
        dropout: float = 0.0,
        linear_end: bool = False,
    ) -> None:
        super().__init__()
        self.layers, self.norms = nn.ModuleList(layers), nn.ModuleList(norms)
        self.activation, self.dropout, self.linear_end = activation, dropout, linear_end

    def forward(self, x: Features, edges: Neighbourhood, groups: Tensor) -> Features:
        for depth, layer in enumerate(self.layers):
            aware = getattr(layer, "reads_groups", False)
            vectors = layer(x, edges, groups) if aware else layer(x, edges)
            if self.norms:
                vectors = self.norms[depth](vectors, groups)
            if not (self.linear_end and layer is self.layers[-1]):
                vectors = self.activation(vectors)
                vectors = nn.functional.dropout(vectors, self.dropout, self.training)
            x = vectors
        return x
