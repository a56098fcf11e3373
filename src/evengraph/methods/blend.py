"""Weights that turn several learners' logits into one calibrated chance."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.descent import descend

# A few hundred labels cannot tell learners apart, so weights are pulled toward equal ones. Those
# sum to more than 1, since an average of shrunken models is less sure than it should be.
_PULL = 60.0
_TOTAL = 1.2


@dataclass(frozen=True, eq=False)
class Blend:
    weights: Floats  # one for each learner
    offsets: Floats  # one for each class

    @classmethod
    def fit(cls, evidence: Floats, truth: Ints, prior: Floats, usable: Mask) -> Self:
        """`evidence` is [learner, node, class]: out-of-fold log chances, less the log prior."""
        # Nodes lie along the last axis, which keeps the sums over classes fast.
        evidence = np.ascontiguousarray(evidence.transpose(0, 2, 1))
        hits = truth == np.arange(len(prior))[:, None]
        start = np.concatenate([_TOTAL * usable / usable.sum(), np.log(prior)])

        def objective(values: Floats) -> tuple[float, Floats]:
            weights, offsets = np.split(values, [len(usable)])
            log_chances = log_softmax(np.tensordot(weights, evidence, 1) + offsets[:, None], axis=0)
            error, moved = np.exp(log_chances) - hits, values - start
            slope = np.concatenate([np.tensordot(evidence, error, 2), error.sum(axis=1)])
            return _PULL * moved @ moved / 2 - log_chances[hits].sum(), slope + _PULL * moved

        bounds = [(0, None if used else 0) for used in usable] + [(None, None)] * len(prior)
        best = descend(objective, start, bounds=bounds, tol=1e-7)
        return cls(best[: len(usable)], best[len(usable) :])

    def chances(self, evidence: Floats) -> Floats:
        return softmax(np.tensordot(self.weights, evidence, 1) + self.offsets, axis=1)
