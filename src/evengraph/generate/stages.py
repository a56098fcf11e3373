"""The three stages together: kinds, then columns, then edges."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import torch

from evengraph.generate.circles import find_circles
from evengraph.generate.columns import ColumnDenoiser, fit_columns, sample_columns
from evengraph.generate.generator import Real
from evengraph.generate.kinds import Kinds, Nodes
from evengraph.generate.layout import Layout
from evengraph.generate.likeness import Likeness, fit_likeness
from evengraph.generate.link_dial import turned
from evengraph.generate.pattern import Pattern, Traits
from evengraph.generate.schema import Schema
from evengraph.generate.wiring import wire
from evengraph.graph.arrays import Ints
from evengraph.nn.runtime import load_weights, weights_of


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
        cls, schema: Schema, real: Real, rng: np.random.Generator, device: torch.device
    ) -> Self:
        (graph, nodes, codes), layout = real, Layout(schema.features)
        profiles = layout.profiles(codes)
        cells = nodes.groups * (len(schema.classes) + 1) + nodes.labels
        nodes = nodes._replace(circles=find_circles(graph.adjacency, profiles, cells, rng))
        kinds = Kinds.fit(nodes)
        context = kinds.context(nodes)
        denoiser = ColumnDenoiser(layout, kinds.context_size).to(device)
        fit_columns(denoiser, codes, context)
        inputs = np.hstack([profiles, context])
        likeness = Likeness(inputs.shape[1]).to(device)
        unseen = fit_likeness(likeness, inputs, graph.pairs)
        traits = Traits.of(nodes, profiles, likeness.places(inputs))
        return cls(kinds, denoiser, likeness, Pattern.of(traits, graph, unseen, rng))

    def draw(
        self, size: int, link_fairness: float, rng: np.random.Generator, device: torch.device
    ) -> Draw:
        nodes = self.kinds.sample(size, rng)
        context = self.kinds.context(nodes)
        codes = sample_columns(self.denoiser.to(device), context)
        profiles = self.denoiser.layout.profiles(codes)
        places = self.likeness.to(device).places(np.hstack([profiles, context]))
        pattern = turned(self.pattern, link_fairness)
        return Draw(nodes, codes, wire(Traits.of(nodes, profiles, places), pattern, rng))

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
        denoiser = ColumnDenoiser(Layout(schema.features), kinds.context_size)
        likeness = Likeness(state["likeness"]["direct.weight"].shape[1])
        return cls(
            kinds,
            load_weights(denoiser, state["denoiser"]),
            load_weights(likeness, state["likeness"]),
            Pattern(**state["pattern"]),
        )
