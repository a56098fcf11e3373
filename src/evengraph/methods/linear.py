"""Logistic regression, from a strong ridge to a weak one."""

import warnings
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import scipy.sparse as sp
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.descent import one_blas_thread
from evengraph.methods.inputs import Inputs
from evengraph.methods.learner import Problem, Stages, two_sided
from evengraph.progress import track

_FIRST_RIDGE = 100.0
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
    focus: float = 0.0  # how far the ridge spares the inputs that a first fit found useful

    def fit(self, problem: Problem) -> Stages:
        stages = Stages.of(problem)
        folds = [
            _FoldFit(train, problem.codes[fold.train], problem.classes, self.focus)
            for fold, (train, _) in zip(problem.split.folds, problem.tables, strict=True)
        ]
        for ridge in track(self.ridges, "Linear model"):
            weights = [fold.weights(ridge) for fold in folds]
            held_logits = map(_apply, weights, (held for _, held in problem.tables), strict=True)
            stages.add(list(held_logits), partial(FittedLinear, np.mean(weights, axis=0)))
            if stages.stalled(patience=2):
                break
        return stages


class _FoldFit:
    """Each fit starts from the one before."""

    def __init__(self, table: Floats, codes: Ints, classes: int, focus: float) -> None:
        self.table, self.codes, self.classes = table, codes, classes
        self.model = LogisticRegression(warm_start=True, tol=1e-3)
        self.scale: Floats = np.ones(table.shape[1], np.float32)
        if focus:
            sizes = self.weights(_FIRST_RIDGE)[:-1].std(axis=1) ** focus
            self.scale = sizes / max(np.sqrt(np.mean(sizes**2)), 1e-12)
            self.table = (
                table @ sp.diags_array(self.scale) if sp.issparse(table) else table * self.scale
            )

    def weights(self, ridge: float) -> Floats:
        # A stage that stops short is judged by its held-out loss like any other.
        with (
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            one_blas_thread(),
        ):
            model = self.model.set_params(alpha=ridge).fit(self.table, self.codes)
        weights = np.zeros((len(self.scale) + 1, self.classes), np.float32)
        weights[-1] = _ABSENT
        found = np.vstack([model.coef_.T * self.scale[:, None], model.intercept_])
        weights[:, model.classes_] = two_sided(found)
        return weights


def _apply(weights: Floats, table: Floats) -> Floats:
    return table @ weights[:-1] + weights[-1]
