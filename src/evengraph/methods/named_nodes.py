"""A named method as a learner of node classes."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from evengraph.graph.arrays import Floats, Mask
from evengraph.methods.inputs import Inputs
from evengraph.methods.joining import Method
from evengraph.methods.learner import Problem, Stages
from evengraph.methods.teaching import Step, Taught, teach


@dataclass(frozen=True, eq=False)
class FittedNamed:
    kind: ClassVar[str] = "named"
    reads_labels: ClassVar[bool] = False
    taught: Taught

    def logits(self, inputs: Inputs, table: Floats, device: torch.device) -> Floats:
        return self.taught.outputs(inputs.view(), device)

    def state(self) -> dict[str, Any]:
        return self.taught.state()

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(Taught.from_state(state))


@dataclass(frozen=True)
class Named:
    """One network on one fold."""

    method: Method

    def fit(self, problem: Problem) -> Stages:
        objective = _Classes(problem, self.method)
        view = replace(problem.inputs.view(), groups=problem.groups)
        seed, device = problem.seed, problem.device
        teach(self.method, view, objective, classes=problem.classes, seed=seed, device=device)
        return objective.stages


class _Classes:
    def __init__(self, problem: Problem, method: Method) -> None:
        self.problem, self.method = problem, method
        ((train, self.held),) = problem.split.folds
        self.codes = torch.full((len(problem.codes),), -1, device=problem.device)
        self.codes[train] = torch.as_tensor(problem.codes[train], device=problem.device).long()
        self.anchors = train
        self.stages = Stages.of(problem)
        self.stages.choose = self._choose

    def loss(self, step: Step) -> Tensor:
        rows = torch.as_tensor(step.scene.view.rows, device=self.problem.device)
        known = self.codes[rows] >= 0
        if (seeds := step.scene.view.seeds) is not None:  # the others have lost neighbours
            known &= torch.isin(rows, torch.as_tensor(seeds, device=rows.device))
        taught = known.nonzero()[:, 0]
        logits, codes = step.outputs.index_select(0, taught), self.codes[rows[taught]]
        total = nn.functional.cross_entropy(logits, codes, reduction="sum") / max(len(codes), 1)
        for penalty in self.problem.penalties:
            whole = step.outputs.new_zeros(len(self.codes), self.problem.classes)
            total = total + penalty(whole.index_copy(0, rows, step.outputs), self.problem)
        return total

    def check(self, step: Step, penalty: float, taught: Taught) -> float:
        logits = step.outputs.cpu().numpy()[self.held]
        return self.stages.add([logits], partial(FittedNamed, taught), penalty)

    def _choose(self, judges: Mask) -> int | None:
        groups, positive = self.problem.groups[self.held], self.problem.positive
        chosen = (part.choose(self.stages, groups, positive, judges) for part in self.method.parts)
        return next((stage for stage in chosen if stage is not None), None)
