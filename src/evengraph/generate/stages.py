"""The three stages together: kinds, then columns, then edges."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import torch

from evengraph.generate.circles import find_circles
from evengraph.generate.columns import ColumnDenoiser, fit_columns, sample_columns
from evengraph.generate.kinds import Kinds, Nodes
from evengraph.generate.layout import Layout
from evengraph.generate.likeness import Likeness, fit_likeness, within_groups
from evengraph.generate.link_dial import turned
from evengraph.generate.pattern import Pattern, Traits
from evengraph.generate.schema import Schema
from evengraph.generate.wiring import wire
from evengraph.graph.arrays import Ints
from evengraph.graph.graph import Graph
from evengraph.nn.runtime import load_weights, seeded, weights_of


class Draw(NamedTuple):
    nodes: Nodes
    codes: Ints
    pairs: Ints


@dataclass(frozen=True, eq=False)
class Stages:
    kinds: Kinds
    denoiser: ColumnDenoiser
    likeness: Likeness
    pattern: Pattern

    @classmethod
    def fit(
        cls,
        schema: Schema,
        graph: Graph,
        nodes: Nodes,
        codes: Ints,
        rng: np.random.Generator,
        device: torch.device,
    ) -> Self:
        layout = Layout(schema.features)
        profiles = layout.profiles(codes)
        cells = nodes.groups * (len(schema.classes) + 1) + nodes.labels
        nodes = nodes._replace(circles=find_circles(graph.adjacency, profiles, cells, rng))
        kinds = Kinds.fit(nodes)
        context = kinds.context(nodes)
        inputs = np.hstack([profiles, context])
        with seeded(int(rng.integers(2**31)), device):
            denoiser = ColumnDenoiser(layout, context.shape[1]).to(device)
            fit_columns(denoiser, codes, context)
            likeness = Likeness(inputs.shape[1]).to(device)
            unseen = fit_likeness(likeness, inputs, graph.pairs)
        traits = Traits(nodes, [likeness.places(inputs), within_groups(profiles, nodes.groups)])
        pattern = Pattern.of(traits, graph.adjacency, graph.pairs, unseen, rng)
        return cls(kinds, denoiser, likeness, pattern)

    def draw(self, size: int, link_fairness: float, rng: np.random.Generator) -> Draw:
        nodes = self.kinds.sample(size, rng)
        context = self.kinds.context(nodes)
        with seeded(int(rng.integers(2**31)), self.denoiser.kind.weight.device):
            codes = sample_columns(self.denoiser, context)
        profiles = self.denoiser.layout.profiles(codes)
        places = self.likeness.places(np.hstack([profiles, context]))
        traits = Traits(nodes, [places, within_groups(profiles, nodes.groups)])
        return Draw(nodes, codes, wire(*turned(traits, self.pattern, link_fairness), rng))

    def state(self) -> dict[str, Any]:
        return {
            "kinds": asdict(self.kinds),
            "denoiser": weights_of(self.denoiser),
            "likeness": weights_of(self.likeness),
            "pattern": asdict(self.pattern),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], schema: Schema) -> Self:
        kinds = Kinds(**state["kinds"])
        with seeded(0, torch.device("cpu")):  # building a module draws random numbers
            denoiser = ColumnDenoiser(Layout(schema.features), kinds.context_size)
            likeness = Likeness(state["likeness"]["direct.weight"].shape[1])
        return cls(
            kinds,
            load_weights(denoiser, state["denoiser"]),
            load_weights(likeness, state["likeness"]),
            Pattern(**state["pattern"]),
        )
