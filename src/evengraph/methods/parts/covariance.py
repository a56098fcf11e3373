"""A penalty on the covariance of the groups with the logits."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from evengraph.methods.part import Part, Term
from evengraph.methods.settings import setting

if TYPE_CHECKING:
    from torch import Tensor

    from evengraph.methods.teaching import Lesson, Step


@dataclass(frozen=True, kw_only=True)
class Covariance(Part):
    name = "covariance"
    summary = "Penalises the covariance of each group with the logits"
    source = "Zafar et al., JMLR 2019"
    tasks = ("node",)
    strength = "weight", (0.03, 0.1, 0.3, 1.0)
    needs = ("loss",)

    weight: float = setting(1.0, "λ, of the penalty", least=0)

    def term(self, lesson: Lesson) -> Term:
        from evengraph.nn import covariance_loss

        def penalty(step: Step) -> Tensor:
            # With two classes, the two centred columns add up to the one logit.
            centred = step.outputs - step.outputs.mean(dim=1, keepdim=True)
            return self.weight * covariance_loss(centred, step.scene.groups)

        return penalty
