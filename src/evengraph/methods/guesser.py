"""A quick scorer, for what is needed only on the way: the group behind a blind rule, say."""

import numpy as np
import torch

from evengraph.graph.arrays import Ints
from evengraph.graph.splits import FOLDS, Split
from evengraph.methods.inputs import Inputs
from evengraph.methods.learner import Learner, Problem
from evengraph.methods.linear import Linear
from evengraph.methods.scorer import Scorer, choose_scorer
from evengraph.methods.trees import Trees

_MOST_ROWS = 50_000
_LEARNERS: tuple[Learner, ...] = (Trees(rate=0.15, rounds=(10, 20, 35, 50, 75, 100)), Linear())


def learnable(codes: Ints) -> bool:
    return bool((np.bincount(codes[codes >= 0]) >= FOLDS).sum() >= 2)


def fit_guesser(
    inputs: Inputs,
    codes: Ints,
    classes: int,
    rng: np.random.Generator,
    device: torch.device,
    *,
    neighbour_labels: bool = False,
    learners: tuple[Learner, ...] = _LEARNERS,
) -> Scorer:
    """Fits on one fold. `codes` must be `learnable`."""
    rows = rng.permutation(np.flatnonzero(codes >= 0))[:_MOST_ROWS]
    split = Split(Split.crossed(codes, rows, rng).folds[:1])
    seed = int(rng.integers(2**31))
    problem = Problem(inputs, codes, classes, codes, split, seed, device, (), neighbour_labels)
    return choose_scorer([learner.fit(problem) for learner in learners], problem)
