"""A method is a recipe of parts. One trainer runs them all."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evengraph.graph.graph import Graph
from evengraph.methods.learner import Learner, Penalty

type Transform = Callable[[Graph, np.random.Generator], Graph]
"""Changes the edges or features that training sees. It keeps the nodes, in their order."""


@dataclass(frozen=True)
class Recipe:
    name: str
    learners: tuple[Learner, ...]  # blended into one scorer
    transforms: tuple[Transform, ...] = ()  # before training
    penalties: tuple[Penalty, ...] = ()  # during the training of networks
    max_gap: float | None = None  # after training: the bound of the rule, unless the user gives one
    takes_rule: bool = True
