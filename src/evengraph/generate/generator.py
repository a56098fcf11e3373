"""What all generators share: the user's terms in and out, the card, and saving."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
import torch

from evengraph.errors import InputError
from evengraph.generate.kinds import Nodes
from evengraph.generate.schema import Schema
from evengraph.generate.synthetic import Card, Dial, SyntheticGraph
from evengraph.graph import needs
from evengraph.graph.arrays import Ints
from evengraph.graph.graph import Graph
from evengraph.graph.groups import Groups
from evengraph.io.output import AnyPath, staged_folder
from evengraph.io.store import State, write_state
from evengraph.nn.runtime import pick_device, seeded

LEAST_NODES = 50
MOST_NODES = 20_000_000


class Real(NamedTuple):
    """The real graph in the schema's terms."""

    graph: Graph
    nodes: Nodes
    codes: Ints  # the levels of its features


class Drawn(NamedTuple):
    nodes: Nodes
    table: pd.DataFrame  # every column but the label
    pairs: Ints
    dial: Dial


@dataclass(eq=False, kw_only=True)
class Generator(ABC):
    """Fields are settings. `fit` starts afresh, and `sample` needs no real data."""

    kind: ClassVar[str] = "generator"
    method: ClassVar[str]
    cautions: ClassVar[tuple[str, ...]] = ()  # for the card
    can_save: ClassVar[bool] = True

    seed: int = 0
    device: str | None = None

    def __post_init__(self) -> None:
        self._schema: Schema | None = None

    def fit(self, graph: Graph) -> Self:
        graph.groups.require_two()
        if len(graph) < LEAST_NODES:
            raise InputError(
                f"The graph has {len(graph)} nodes. A generator needs {LEAST_NODES} or more, or "
                "it could only copy them."
            )
        needs.GENERATE.check(graph)
        rng, device = np.random.default_rng([self.seed, 0]), pick_device(self.device)
        self._schema, graph = None, self._prepared(graph)
        schema, nodes, codes = Schema.fit(graph, rng)
        with seeded(self.seed, device):
            self._fit(schema, Real(schema.coded(graph, nodes), nodes, codes), rng, device)
        self._schema = schema
        return self

    def sample(
        self,
        fairness: float | None = None,
        *,
        size: int | None = None,
        seed: int | None = None,
        number: int = 1,
        without_sensitive: bool = False,
    ) -> SyntheticGraph:
        """Draws a graph. `fairness` runs from 0, as the real graph, to 1, the default.

        `size` is its number of nodes. Each `seed` and `number` gives another graph.
        """
        self.check_sampling(fairness, size)
        schema, seed = self.schema, self.seed if seed is None else seed
        needs.GENERATE.check_size(size or schema.size, 0, len(schema.features))
        rng, device = np.random.default_rng([seed, number]), pick_device(self.device)
        with seeded(int(rng.integers(2**31)), device):
            drawn = self._draw(size or schema.size, fairness, rng, device)
        graph = schema.graph(drawn.table, drawn.nodes, drawn.pairs, rng)
        if without_sensitive:
            roles = replace(graph.roles, sensitive=(), bins={})
            table = graph.nodes.drop(columns=list(graph.roles.sensitive))
            graph = replace(graph, nodes=table, roles=roles, groups=Groups.of(table, roles))
        card = Card(
            nodes=len(graph),
            edges=graph.edge_count,
            method=self.method,
            seed=seed,
            dial=drawn.dial,
            roles=schema.roles,
            left_out=[one.name for one in schema.features if one.form == "left out"],
            pooled={one.name: one.pooled for one in schema.features if one.pooled},
            notes=[*self.cautions, *schema.notes],
        )
        parts = {one.name: getattr(graph, one.name) for one in fields(graph)}
        return SyntheticGraph(**parts, card=card)

    def check_sampling(self, fairness: float | None, size: int | None) -> None:
        """Refuses what `sample` would refuse. It needs no fit."""
        if fairness is not None and not 0 <= fairness <= 1:
            raise InputError(f"--fairness {fairness:g} is not between 0 (as the real graph) and 1.")
        if size is not None and not LEAST_NODES <= size <= MOST_NODES:
            raise InputError(f"--size {size} is not between {LEAST_NODES} and {MOST_NODES:,}.")

    def check_saving(self) -> None:
        if not self.can_save:
            raise InputError(
                f"Method '{self.method}' draws from the real edges, so saving it would share them. "
                "Leave --save-model out."
            )

    @property
    def schema(self) -> Schema:
        if self._schema is None:
            raise InputError("This generator has not been fitted. Call fit(graph) first.")
        return self._schema

    def save(self, folder: AnyPath, *, force: bool = False) -> None:
        """Writes what `load` opens. It holds no real id, row or rare value."""
        with staged_folder(folder, force=force) as staged:
            self.write_into(staged)

    def write_into(self, folder: Path) -> None:
        self.check_saving()
        settings = {one.name: getattr(self, one.name) for one in fields(self)} | {"device": None}
        state = {"method": self.method, "settings": settings, "schema": self.schema.state()}
        write_state(folder, self.kind, state | {"learnt": self._state()})

    @classmethod
    def from_state(cls, state: State) -> Self:
        generator = cls(**state["settings"])
        generator._schema = Schema.from_state(state["schema"])
        with seeded(0, torch.device("cpu")):  # building a network draws random numbers
            generator._restore(state["learnt"])
        return generator

    def _prepared(self, graph: Graph) -> Graph:
        return graph

    @abstractmethod
    def _fit(
        self, schema: Schema, real: Real, rng: np.random.Generator, device: torch.device
    ) -> None: ...

    @abstractmethod
    def _draw(
        self, size: int, fairness: float | None, rng: np.random.Generator, device: torch.device
    ) -> Drawn: ...

    def _state(self) -> State:
        raise NotImplementedError

    def _restore(self, learnt: State) -> None:
        raise NotImplementedError
