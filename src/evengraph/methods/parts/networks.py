"""The usual networks, with nothing done for fairness."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from evengraph.methods.part import Part

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True, kw_only=True)
class Layers(Part):
    """A part that sets the kind of layer. A recipe without one has those of `gcn`."""

    order, sets = 10, ("layers",)


@dataclass(frozen=True, kw_only=True)
class GCN(Layers):
    name = "gcn"
    summary = "Graph convolutions"
    source = "Kipf and Welling, ICLR 2017"
    as_published = True

    def layer(self, inputs: int, outputs: int, *, first: bool, last: bool) -> nn.Module:
        from evengraph.nn import GCNLayer

        return GCNLayer(inputs, outputs, fixed_input=first)


@dataclass(frozen=True, kw_only=True)
class SAGE(Layers):
    name = "sage"
    summary = "GraphSAGE: a node's own vector beside the mean of all its neighbours"
    source = "Hamilton, Ying and Leskovec, NeurIPS 2017"
    as_published = True

    def layer(self, inputs: int, outputs: int, *, first: bool, last: bool) -> nn.Module:
        from evengraph.nn import SAGELayer

        return SAGELayer(inputs, outputs, fixed_input=first)


@dataclass(frozen=True, kw_only=True)
class GAT(Layers):
    name = "gat"
    summary = "Graph attention, with one head"
    source = "Veličković et al., ICLR 2018"
    as_published = True

    def layer(self, inputs: int, outputs: int, *, first: bool, last: bool) -> nn.Module:
        from evengraph.nn import GATLayer

        return GATLayer(inputs, outputs)


@dataclass(frozen=True, kw_only=True)
class MLP(Layers):
    name = "mlp"
    summary = "The same network without the edges"
    source = "standard"
    as_published = True
    lacks = ("edges",)

    def layer(self, inputs: int, outputs: int, *, first: bool, last: bool) -> nn.Module:
        from evengraph.nn import DenseLayer

        return DenseLayer(inputs, outputs)
