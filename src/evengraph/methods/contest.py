"""FairGNN's terms in the loss, against groups that are estimated where they are unknown."""

import torch
from torch import Tensor, nn

from evengraph.methods.teaching import Lesson, Step
from evengraph.nn import Adversary, GCNLayer, GraphEncoder, Training, covariance_loss, fit
from evengraph.nn.penalties import distinct_chances

_WIDTH, _HELD_SHARE = 32, 5
_TRAINING = Training(steps=200, check_every=5, patience=4)


class Contest(nn.Module):
    def __init__(self, lesson: Lesson, adversary: float, covariance: float) -> None:
        super().__init__()
        design = lesson.design
        self.adversary = Adversary(design.width, design.group_count, weight=adversary)
        self.covariance, self.membership = covariance, estimated_groups(lesson)

    def forward(self, step: Step) -> Tensor:
        membership = self.membership[step.scene.view.rows]
        loss = self.adversary(step.vectors, membership)
        if self.covariance:
            # Two groups are one indicator, as in the paper.
            columns = membership[:, 1:] if membership.shape[1] == 2 else membership
            loss = loss + self.covariance * covariance_loss(distinct_chances(step.outputs), columns)
        return loss


def estimated_groups(lesson: Lesson) -> Tensor:
    """[node, group]: 1 for a known group, and elsewhere the chances that a GCN gives."""
    scene, design = lesson.deciding, lesson.design
    groups, count = scene.groups, design.group_count
    membership = (groups[:, None] == torch.arange(count, device=groups.device)).float()
    known = (groups >= 0).nonzero()[:, 0]
    if len(known) == len(groups):
        return membership
    known = known[torch.randperm(len(known), device=known.device)]
    held, taught = known.tensor_split([max(len(known) // _HELD_SHARE, 1)])
    layers = GCNLayer(design.inputs, _WIDTH, fixed_input=True), GCNLayer(_WIDTH, count)
    estimator = GraphEncoder(layers, linear_end=True).to(lesson.device)

    def loss(rows: Tensor) -> Tensor:
        return nn.functional.cross_entropy(scene.encode(estimator)[rows], groups[rows])

    fit(estimator, lambda: loss(taught), lambda: loss(held).item(), _TRAINING, "Unknown groups")
    guessed = scene.encode(estimator).detach().softmax(dim=1)
    return torch.where(groups[:, None] >= 0, membership, guessed)
