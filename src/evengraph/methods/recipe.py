"""A method is a recipe of parts. One trainer runs them all."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evengraph.errors import InputError
from evengraph.graph.graph import Graph
from evengraph.methods.joining import Method
from evengraph.methods.learner import Learner, Penalty
from evengraph.methods.part import Task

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
    method: Method | None = None  # the named parts that it was made of

    @property
    def alone(self) -> bool:
        """Whether it is one network as its paper has it: one fold, no blend, no further inputs."""
        return self.method is not None and self.method.shape is not None

    @property
    def needs_groups(self) -> bool:
        """Whether its decisions read the groups, with or without `aware`."""
        return self.method is not None and self.method.needs_groups

    def require(self, task: Task) -> None:
        for part in self.method.parts if self.method else ():
            if task not in part.tasks:
                raise InputError(
                    f"'{part.name}' is only for {part.tasks[0]}s. Use --task {part.tasks[0]}, or "
                    f"a method that `evengraph methods` lists for {task}s."
                )
