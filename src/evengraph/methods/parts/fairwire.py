"""The FairWire regulariser, on any network that predicts edges."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from evengraph.methods.part import Part, Term
from evengraph.methods.settings import setting

if TYPE_CHECKING:
    from torch import Tensor

    from evengraph.methods.teaching import Lesson, Step

_TALK_WEIGHT = 0.05  # the authors', for Cora


@dataclass(frozen=True, kw_only=True)
class FairWire(Part):
    name = "fairwire"
    summary = "Penalises the gap between edge chances inside a group and out of it"
    source = "Kose and Shen, NeurIPS 2024"
    tasks = ("link",)
    strength = "weight", (0.3, 1.0, 3.0, 10.0)
    needs = ("loss",)

    form: str = setting("sampled", "talk is as published", choices=("sampled", "talk"))
    weight: float = setting(1.0, f"λ; the talk's form is also scaled by {_TALK_WEIGHT}", least=0)
    samples: int = setting(512, "pairs for each group, or nodes for the talk's form", most=8192)

    def term(self, lesson: Lesson) -> Term:
        import torch

        from evengraph.nn import fairwire_batch_loss, fairwire_loss

        def sampled(step: Step) -> Tensor:
            return self.weight * fairwire_loss(
                step.outputs, step.scene.groups, samples=self.samples
            )

        def talk(step: Step) -> Tensor:
            groups = step.scene.groups
            batch = torch.randperm(len(groups), device=groups.device)[: self.samples]
            sizes = torch.bincount(groups[groups >= 0])
            loss = fairwire_batch_loss(step.outputs[batch], groups[batch], sizes=sizes)
            return self.weight * _TALK_WEIGHT * loss

        return sampled if self.form == "sampled" else talk
