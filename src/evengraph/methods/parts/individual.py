"""Individual fairness: linked nodes should get like outputs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from evengraph.methods.part import Part, Term
from evengraph.methods.settings import setting

if TYPE_CHECKING:
    from torch import Tensor

    from evengraph.methods.teaching import Lesson, Step


@dataclass(frozen=True, kw_only=True)
class Individual(Part):
    name = "individual"
    summary = "Penalises different chances for linked nodes. It does not aim at gaps between groups"
    source = "Kang et al., KDD 2020"
    tasks = ("node",)
    strength = "weight", (0.3, 1.0, 3.0, 10.0)
    needs = ("loss",)

    weight: float = setting(1.0, "λ, of the penalty", least=0)

    def term(self, lesson: Lesson) -> Term:
        import torch

        from evengraph.graph.edges import pairs_of
        from evengraph.nn import individual_loss
        from evengraph.nn.penalties import distinct_chances

        # Similar nodes are those linked in the user's graph, whatever edges a view has.
        pairs = torch.as_tensor(pairs_of(lesson.view.adjacency).T, device=lesson.device)

        def penalty(step: Step) -> Tensor:
            ends = step.scene.among(pairs)
            return self.weight * individual_loss(distinct_chances(step.outputs), ends)

        return penalty
