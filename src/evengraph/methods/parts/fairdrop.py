"""FairDrop: edge dropout that favours the edges between groups."""

from dataclasses import dataclass

from numpy.random import Generator

from evengraph import transforms
from evengraph.methods.part import Part
from evengraph.methods.settings import setting
from evengraph.methods.view import View
from evengraph.transforms.fairdrop import DELTA, drop_edges


@dataclass(frozen=True, kw_only=True)
class FairDrop(Part):
    name = "fairdrop"
    summary = "Drops about half of the edges in training, more of them inside groups"
    source = "Spinelli et al., IEEE TAI 2021"
    as_published = True
    strength = "delta", (0.05, 0.16, 0.3, 0.45)
    order, needs = 23, ("network", "edges")

    delta: float = setting(DELTA, "δ: an edge stays with chance ½ ± δ", least=0, most=0.5)

    def redraw(self, view: View, rng: Generator) -> View:
        return view.with_edges(drop_edges(view.adjacency, view.groups, rng, self.delta))

    def transform(self) -> transforms.Transform:
        return transforms.FairDrop(delta=self.delta)
