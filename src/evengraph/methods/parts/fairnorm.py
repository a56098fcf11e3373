"""FairNorm, and GraphNorm, which is the same with one group."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from evengraph.methods.part import Part
from evengraph.methods.settings import setting

if TYPE_CHECKING:
    from torch import Tensor, nn

    from evengraph.nn import GraphEncoder


@dataclass(frozen=True, kw_only=True)
class GraphNorm(Part):
    name = "graphnorm"
    summary = "Normalises each layer over all nodes"
    source = "Cai et al., ICML 2021"
    order, sets = 40, ("normalisation",)

    def norm(self, width: int, group_count: int) -> nn.Module:
        from evengraph import nn

        return nn.GraphNorm(width)


@dataclass(frozen=True, kw_only=True)
class FairNorm(GraphNorm):
    name = "fairnorm"
    summary = "Normalises each layer by group, and pulls the groups' means and spreads together"
    source = "Kose and Shen, TMLR 2023"
    strength = "mean_weight", (1.0, 10.0, 100.0, 1000.0)
    needs_groups = True

    mean_weight: float = setting(1.0, "of the gap between the groups' means", least=0)
    spread_weight: float = setting(1.0, "of the gap between their spreads", least=0)

    def norm(self, width: int, group_count: int) -> nn.Module:
        from evengraph import nn

        return nn.FairNorm(width, group_count)

    def regulariser(self, encoder: GraphEncoder) -> Tensor | float:
        from evengraph import nn

        norms = (norm for norm in encoder.norms if isinstance(norm, nn.FairNorm))
        return sum(norm.penalty(self.mean_weight, self.spread_weight) for norm in norms)
