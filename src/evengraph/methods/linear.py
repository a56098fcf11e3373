"""Logistic regression, from a strong ridge to a weak one."""

import warnings
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from evengraph.graph.arrays import Floats
from evengraph.methods.inputs import Inputs
from evengraph.methods.learner import Problem, Stages, two_sided
from evengraph.progress import track

_ABSENT = -10.0  # the logit of a class that a fold's training rows lack


@dataclass(frozen=True, eq=False)
class FittedLinear:
    kind: ClassVar[str] = "linear"
    reads_labels: ClassVar[bool] = True
    weights: Floats  # [input, class], with the intercepts in the last row

    def logits(self, inputs: Inputs, table: Floats, device: torch.device) -> Floats:
        return _apply(self.weights, table)

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state)


@dataclass(frozen=True)
class Linear:
    ridges: tuple[float, ...] = (300, 100, 30, 10, 3, 1, 0.1)

    def fit(self, problem: Problem) -> Stages:
        stages = Stages.of(problem)
        models = [LogisticRegression(warm_start=True, tol=1e-3) for _ in problem.tables]
        for ridge in track(self.ridges, "Linear model"):
            weights, held_logits = [], []
            for model, fold, (train, held) in zip(
                models, problem.split.folds, problem.tables, strict=True
            ):
                # A stage that stops short is judged by its held-out loss like any other.
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    model.set_params(alpha=ridge).fit(train, problem.codes[fold.train])
                weights.append(_weights(model, problem.classes))
                held_logits.append(_apply(weights[-1], held))
            stages.add(held_logits, partial(FittedLinear, np.mean(weights, axis=0)))
            if stages.stalled(patience=2):
                break
        return stages


def _weights(model: LogisticRegression, classes: int) -> Floats:
    weights = np.zeros((model.coef_.shape[1] + 1, classes), np.float32)
    weights[-1] = _ABSENT
    weights[:, model.classes_] = two_sided(np.vstack([model.coef_.T, model.intercept_]))
    return weights


def _apply(weights: Floats, table: Floats) -> Floats:
    return table @ weights[:-1] + weights[-1]
