"""Chances corrected for each node's true group, which a blind scorer does not see."""

import numpy as np
from scipy.special import expit, logit

from evengraph.graph.arrays import Floats, Ints

_SHRINKAGE = 4.0  # holds a group with few labels near the uncorrected chances


def recalibrated(worth: Floats, groups: Ints, outcomes: Ints) -> Floats:
    """Fits a slope and an offset on the log odds for each group and option.

    `outcomes` is the right option of the nodes whose `worth` is out of fold, and -1 elsewhere.
    """
    odds = logit(worth.clip(1e-6, 1 - 1e-6))
    corrected = worth.copy()
    for group in np.unique(groups[groups >= 0]):
        members = np.flatnonzero(groups == group)
        taught = members[outcomes[members] >= 0]
        for option in range(worth.shape[1]):
            slope, offset = _fit(odds[taught, option], outcomes[taught] == option)
            corrected[members, option] = expit((1 + slope) * odds[members, option] + offset)
    return corrected / corrected.sum(axis=1, keepdims=True)


def _fit(odds: Floats, hits: np.ndarray) -> Floats:
    """Newton's method, in short steps so that a sure score cannot throw it."""
    design, change = np.column_stack([odds, np.ones(len(odds))]), np.zeros(2)
    for _ in range(25):
        chance = expit(odds + design @ change)
        gradient = design.T @ (chance - hits) + _SHRINKAGE * change
        curvature = (design.T * chance * (1 - chance)) @ design + _SHRINKAGE * np.eye(2)
        step = np.linalg.solve(curvature, gradient)
        change -= step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-6:
            break
    return change
