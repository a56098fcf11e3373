"""FairGAT: attention with a set share for neighbours in other groups."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from evengraph.methods.parts.networks import Layers
from evengraph.methods.settings import setting

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True, kw_only=True)
class FairGAT(Layers):
    name = "fairgat"
    summary = "Attention with a set share for neighbours in other groups"
    source = "Kose and Shen, ACM TKDD 2024"
    strength = "across", (0.25, 0.5, 0.75, 1.0)
    needs_groups = True

    across: float = setting(0.75, "the most attention for other groups", least=0, most=1)
    spread: float = setting(1.0, "η, the most spread of an output column")

    def layer(self, inputs: int, outputs: int, *, first: bool, last: bool) -> nn.Module:
        from evengraph.nn import FairGATLayer

        return FairGATLayer(inputs, outputs, most_across=self.across, most_spread=self.spread)
