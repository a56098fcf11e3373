"""FairWire at linear cost: fit once, then draw graphs at any fairness setting."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import torch

from evengraph.decide.rule import Rule
from evengraph.generate.generator import Drawn, Generator, Real
from evengraph.generate.label_dial import completed, fit_tilt, tilted
from evengraph.generate.schema import Schema
from evengraph.generate.stages import Draw, Stages
from evengraph.generate.synthetic import Dial
from evengraph.graph.graph import Graph
from evengraph.io.store import State
from evengraph.measure.criteria import criterion_named

_MOST_TRIAL_NODES = 20_000


@dataclass(eq=False, kw_only=True)
class FairWire(Generator):
    """The default generator.

    With a label, its dial alters labels toward `criterion`. Without one, it alters links.
    """

    method: ClassVar[str] = "fairwire"

    criterion: str = "opportunity"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.criterion = criterion_named(self.criterion)

    def _fit(
        self, schema: Schema, real: Real, rng: np.random.Generator, device: torch.device
    ) -> None:
        groups, labels = real.nodes.groups % (len(schema.groups) + 1), real.nodes.labels
        sizes = np.bincount(groups, minlength=len(schema.groups) + 1)
        # In each group, and last among the nodes of none.
        self._labelled_shares = np.bincount(groups, labels >= 0, len(sizes)) / sizes.clip(1)
        nodes = real.nodes._replace(labels=completed(real.graph, rng, device))
        self._stages = Stages.fit(schema, real._replace(nodes=nodes), rng, device)
        self._tilt = None
        if schema.classes:
            trial = self._stages.draw(min(schema.size, _MOST_TRIAL_NODES), 0.0, rng, device)
            probed = _probed(schema, trial, schema.table(trial.nodes, trial.codes, rng), rng)
            self._tilt = fit_tilt(probed, real.graph, self.criterion, rng, device)

    def _draw(
        self, size: int, fairness: float | None, rng: np.random.Generator, device: torch.device
    ) -> Drawn:
        schema, fairness = self.schema, 1.0 if fairness is None else fairness
        on_links = not schema.classes and len(schema.groups) > 1
        draw = self._stages.draw(size, fairness * on_links, rng, device)
        table, labels = schema.table(draw.nodes, draw.codes, rng), draw.nodes.labels
        shown = rng.random(size) < self._labelled_shares[draw.nodes.groups]
        dial = Dial(fairness, "links" if on_links and len(draw.pairs) else None)
        if fairness and self._tilt is not None:
            new = tilted(_probed(schema, draw, table, rng), self._tilt, fairness, rng, device)
            if new is not None:
                changed = int((new != labels)[shown].sum())
                labels, dial = new, Dial(fairness, "labels", self.criterion, changed)
        return Drawn(
            draw.nodes._replace(labels=np.where(shown, labels, -1)), table, draw.pairs, dial
        )

    def _state(self) -> State:
        return {
            "stages": self._stages.state(),
            "labelled_shares": self._labelled_shares,
            "tilt": self._tilt and self._tilt.state(),
        }

    def _restore(self, learnt: State) -> None:
        self._stages = Stages.from_state(learnt["stages"], self.schema)
        self._labelled_shares = learnt["labelled_shares"]
        self._tilt = learnt["tilt"] and Rule.from_state(learnt["tilt"])


def _probed(schema: Schema, draw: Draw, table: pd.DataFrame, rng: np.random.Generator) -> Graph:
    return schema.coded(schema.graph(table, draw.nodes, draw.pairs, rng), draw.nodes)
