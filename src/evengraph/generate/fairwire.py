"""FairWire at linear cost: fit once, then draw graphs at any fairness setting."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd
import torch

from evengraph.decide.rule import Rule
from evengraph.errors import InputError
from evengraph.generate.kinds import Nodes
from evengraph.generate.label_dial import draw_from, fit_tilt, learnable, tilted
from evengraph.generate.schema import Schema
from evengraph.generate.stages import Draw, Stages
from evengraph.generate.synthetic import Card, SyntheticGraph
from evengraph.graph.arrays import Ints
from evengraph.graph.graph import Graph
from evengraph.graph.groups import Groups
from evengraph.graph.labels import Labels
from evengraph.io.output import AnyPath, staged_folder
from evengraph.io.store import State, write_state
from evengraph.measure.criteria import criterion_named
from evengraph.methods.guesser import fit_guesser
from evengraph.methods.inputs import Reader
from evengraph.nn.runtime import pick_device

LEAST_NODES = 50
MOST_NODES = 20_000_000
_MOST_TRIAL_NODES = 20_000


@dataclass(frozen=True, eq=False)
class _Learnt:
    schema: Schema
    stages: Stages
    labelled_shares: list[float]  # in each group, then among nodes of none
    tilt: Rule | None


@dataclass(eq=False)
class FairWire:
    """A generator of synthetic graphs.

    With a label, the fairness dial alters labels toward `criterion`. Without one, it alters links.
    """

    kind: ClassVar[str] = "generator"

    criterion: str = "opportunity"
    seed: int = 0
    device: str | None = None

    def __post_init__(self) -> None:
        self.criterion = criterion_named(self.criterion)
        self._learnt: _Learnt | None = None

    def fit(self, graph: Graph) -> Self:
        graph.groups.require_two()
        if len(graph) < LEAST_NODES:
            raise InputError(
                f"The graph has {len(graph)} nodes. A generator needs {LEAST_NODES} or more, or "
                "it could only copy them."
            )
        rng, device = np.random.default_rng([self.seed, 0]), pick_device(self.device)
        schema, nodes, codes = Schema.fit(graph, rng)
        kind = nodes.groups % (len(schema.groups) + 1)
        counts = np.bincount(kind, minlength=len(schema.groups) + 1)
        shares = np.bincount(kind, nodes.labels >= 0, len(counts)) / counts.clip(1)
        real = _coded(graph, schema, nodes)
        nodes = nodes._replace(labels=_completed(real, rng, device))
        stages = Stages.fit(schema, graph, nodes, codes, rng, device)
        tilt = None
        if learnable(nodes.labels):
            trial = stages.draw(min(len(graph), _MOST_TRIAL_NODES), 0.0, rng)
            table = schema.table(trial.nodes, trial.codes, rng)
            found = fit_tilt(_probed(schema, trial, table, rng), real, self.criterion, rng, device)
            tilt = found and found[0]
        self._learnt = _Learnt(schema, stages, shares.tolist(), tilt)
        return self

    def sample(
        self,
        fairness: float = 1.0,
        *,
        size: int | None = None,
        seed: int | None = None,
        number: int = 1,
        without_sensitive: bool = False,
    ) -> SyntheticGraph:
        """Draws a graph. `fairness` runs from 0, as the real graph, to 1.

        `size` is its number of nodes. Each `seed` and `number` gives another graph.
        """
        check_sampling(fairness, size)
        learnt, seed = self._fitted(), self.seed if seed is None else seed
        schema, stages, device = learnt.schema, learnt.stages, pick_device(self.device)
        rng = np.random.default_rng([seed, number])
        size = size or int(stages.kinds.counts.sum())
        stages.denoiser.to(device)
        stages.likeness.to(device)
        on_links = not schema.classes and len(schema.groups) > 1
        draw = stages.draw(size, fairness * on_links, rng)
        table, labels = schema.table(draw.nodes, draw.codes, rng), draw.nodes.labels
        shown = rng.random(size) < np.array(learnt.labelled_shares)[draw.nodes.groups]
        if fairness and learnt.tilt is not None:
            labels = tilted(_probed(schema, draw, table, rng), learnt.tilt, fairness, rng, device)
        nodes = draw.nodes._replace(labels=np.where(shown, labels, -1))
        graph = schema.graph(table, nodes, draw.pairs, rng)
        if without_sensitive:
            roles = replace(graph.roles, sensitive=(), bins={})
            table = graph.nodes.drop(columns=list(graph.roles.sensitive))
            graph = replace(graph, nodes=table, roles=roles, groups=Groups.of(table, roles))
        card = Card(
            nodes=size,
            edges=graph.edge_count,
            method="fairwire",
            fairness=fairness,
            dial="links" if on_links else "labels" if learnt.tilt else None,
            criterion=self.criterion,
            labels_changed=int((labels != draw.nodes.labels)[shown].sum()),
            seed=seed,
            left_out=[one.name for one in schema.features if one.form == "left out"],
            pooled={one.name: one.pooled for one in schema.features if one.pooled},
            notes=schema.notes,
        )
        return SyntheticGraph(
            **{one.name: getattr(graph, one.name) for one in fields(graph)}, card=card
        )

    def save(self, folder: AnyPath, *, force: bool = False) -> None:
        """Writes what `load` opens. It holds no real id, row or rare value."""
        with staged_folder(folder, force=force) as staged:
            self.write_into(staged)

    def write_into(self, folder: Path) -> None:
        learnt = self._fitted()
        state = {
            "criterion": self.criterion,
            "seed": self.seed,
            "schema": learnt.schema.state(),
            "stages": learnt.stages.state(),
            "labelled_shares": learnt.labelled_shares,
            "tilt": learnt.tilt and learnt.tilt.state(),
        }
        write_state(folder, self.kind, state)

    @classmethod
    def from_state(cls, state: State) -> Self:
        generator, schema = (
            cls(state["criterion"], state["seed"]),
            Schema.from_state(state["schema"]),
        )
        generator._learnt = _Learnt(
            schema,
            Stages.from_state(state["stages"], schema),
            state["labelled_shares"],
            state["tilt"] and Rule.from_state(state["tilt"]),
        )
        return generator

    def _fitted(self) -> _Learnt:
        if self._learnt is None:
            raise InputError("This generator has not been fitted. Call fit(graph) first.")
        return self._learnt


def check_sampling(fairness: float, size: int | None) -> None:
    if not 0 <= fairness <= 1:
        raise InputError(
            f"--fairness {fairness:g} is not between 0 (as the real graph) and 1 (fair)."
        )
    if size is not None and not LEAST_NODES <= size <= MOST_NODES:
        raise InputError(f"--size {size} is not between {LEAST_NODES} and {MOST_NODES:,} nodes.")


def _coded(graph: Graph, schema: Schema, nodes: Nodes) -> Graph:
    """The graph with the generator's own numbering of groups and classes."""
    labels = Labels(tuple(schema.classes), nodes.labels, schema.positive)
    return replace(graph, groups=Groups(tuple(schema.groups), nodes.groups), labels=labels)


def _probed(schema: Schema, draw: Draw, table: pd.DataFrame, rng: np.random.Generator) -> Graph:
    return _coded(schema.graph(table, draw.nodes, draw.pairs, rng), schema, draw.nodes)


def _completed(graph: Graph, rng: np.random.Generator, device: torch.device) -> Ints:
    """Likely labels for the nodes without one, whose edges still depend on their outcome."""
    labels = graph.labels
    assert labels is not None
    if labels.known.all() or not learnable(labels.codes):
        return labels.codes.clip(0) if labels.classes else labels.codes
    _, inputs = Reader.fit(graph, aware=True)
    scorer = fit_guesser(
        inputs, labels.codes, len(labels.classes), rng, device, neighbour_labels=True
    )
    guesses = draw_from(scorer.chances(inputs, labels.codes, device), rng)
    return np.where(labels.known, labels.codes, guesses)
