"""Weights under which random choices have given means: a maximum-entropy problem, and convex."""

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.descent import descend

_RIDGE = 1e-3  # keeps the weights finite when no choice among the candidates can get there


def matching_weights(free: Mask, figures: Floats, cells: Ints, wanted: Floats) -> Floats:
    """Each chooser picks one of its `free` candidates, by the softmax of a weighted sum.

    `figures` and `cells` are [kind, chooser, candidate]. `wanted` has the mean of each figure, then
    the share of choices in each cell, and `cells` are positions in it. So do the weights.
    """
    used, columns = np.unique(cells, return_inverse=True)
    used = np.concatenate([np.arange(len(figures)), used])
    flat, columns = figures.reshape(len(figures), -1), columns.reshape(len(cells), -1)
    starts = np.arange(0, columns.size + 1, len(columns))
    indicators = sp.csr_array((np.ones(columns.size), len(flat) + columns.T.ravel(), starts))
    barred, goal = np.where(free, 0, -np.inf), wanted[used]
    # A rare cell's weight moves its mean little, so it takes longer steps.
    unit = np.append(np.ones(len(flat)), (goal[len(flat) :] + 10 * _RIDGE) ** -0.5)

    def objective(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled * unit
        logits = barred + (weights[: len(flat)] @ flat + indicators @ weights).reshape(free.shape)
        top = logits.max(axis=1, keepdims=True)
        odds = np.exp(logits - top)
        total = odds.sum(axis=1, keepdims=True)
        chances = (odds / total).ravel() / len(free)
        means = chances @ indicators
        means[: len(flat)] = flat @ chances
        value = (top + np.log(total)).mean() - weights @ (goal - _RIDGE * weights / 2)
        return value, (means - goal + _RIDGE * weights) * unit

    weights, options = np.zeros(len(wanted)), {"maxiter": 30, "gtol": 2e-3}
    weights[used] = descend(objective, weights[used], options=options) * unit
    return weights
