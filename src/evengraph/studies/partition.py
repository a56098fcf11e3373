"""Cutting a graph into parts that each mirror the groups, and what the balance cost."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evengraph.decide.partition import cut_edges, fair_parts
from evengraph.errors import InputError
from evengraph.graph.arrays import Ints
from evengraph.graph.graph import Graph
from evengraph.measure.counts import share
from evengraph.report.document import Document, Grid, Section
from evengraph.report.figures import counted, percent, points
from evengraph.report.graph import graph_figures, graph_section
from evengraph.report.provenance import Provenance
from evengraph.report.result import Result

_SHOWN_PARTS, _SHOWN_GROUPS = 20, 6


@dataclass(frozen=True, eq=False)
class Cut:
    parts: Ints  # each node's, from 0
    edges: int  # between parts
    members: Ints  # [part, group]

    @classmethod
    def of(cls, graph: Graph, parts: Ints) -> Cut:
        groups, count = graph.groups, parts.max() + 1
        cells = (parts * len(groups) + groups.codes)[groups.known]
        members = np.bincount(cells, minlength=count * len(groups)).reshape(count, -1)
        return cls(parts, cut_edges(graph.adjacency, parts), members)

    @property
    def imbalance(self) -> float:
        """The furthest that a group's share of a part is from its share of the graph."""
        shares = share(self.members, self.members.sum(axis=1, keepdims=True))
        return float(np.nanmax(np.abs(shares - self.members.sum(axis=0) / self.members.sum())))

    def figures(self, graph: Graph) -> dict[str, Any]:
        return {
            "cut_edges": self.edges,
            "cut_share": float(share(self.edges, graph.edge_count)),
            "imbalance": self.imbalance,
            "sizes": np.bincount(self.parts),
            "members": dict(zip(graph.groups.names, self.members.T, strict=True)),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Partition(Result):
    graph: Graph
    fair: Cut
    unconstrained: Cut  # the same search for parts of equal size, blind to the groups
    seed: int

    @property
    def table(self) -> pd.DataFrame:
        """`id` and `part`, which counts from 1."""
        return pd.DataFrame({"id": self.graph.ids, "part": self.fair.parts + 1})

    def figures(self) -> dict[str, Any]:
        return {
            **graph_figures(self.graph),
            "parts": len(self.fair.members),
            **self.fair.figures(self.graph),
            "unconstrained": self.unconstrained.figures(self.graph),
        }

    def provenance(self) -> Provenance:
        return Provenance({"Graph": self.graph}, {"parts": len(self.fair.members)}, self.seed)

    def document(self) -> Document:
        graph, count = self.graph, len(self.fair.members)

        def sentence(cut: Cut) -> str:
            part = f" ({percent(cut.edges / graph.edge_count)})" if graph.edge_count else ""
            return (
                f"{counted(cut.edges, 'edge')}{part}, and a group's share of a part is at most "
                f"{points(cut.imbalance)} points from its share of the graph."
            )

        findings = [
            f"{count:,} parts that mirror the groups cut {sentence(self.fair)}",
            f"Without regard to the groups, the best cut found has {sentence(self.unconstrained)}",
            f"Random parts would cut about {percent(1 - 1 / count, 0)} of the edges.",
        ]
        names, sizes = graph.groups.names[:_SHOWN_GROUPS], np.bincount(self.fair.parts)
        rows = [
            [f"{number:,}" for number in (part + 1, sizes[part], *members[:_SHOWN_GROUPS])]
            for part, members in enumerate(self.fair.members[:_SHOWN_PARTS])
        ]
        cut_short = count > _SHOWN_PARTS or len(graph.groups) > _SHOWN_GROUPS
        more = ["--json lists every part and group."] * cut_short
        parts = Section("Parts", [Grid(("Part", "Nodes", *names), rows), *more])
        return Document("Partition", findings, [graph_section(graph), parts])


def partition(graph: Graph, parts: int = 2, *, seed: int = 0) -> Partition:
    """Parts of equal size that each hold the groups in the graph's proportions, to within a node.

    It looks for few cut edges, with no guarantee of the fewest.
    """
    graph.groups.require_two()
    if not 2 <= parts <= len(graph):
        raise InputError(f"--parts {parts} is not between 2 and the graph's {len(graph):,} nodes.")
    fair, blind = (
        Cut.of(graph, fair_parts(graph.adjacency, codes, parts, np.random.default_rng(seed)))
        for codes in (graph.groups.codes, np.zeros(len(graph), int))
    )
    # A balanced cut is also a cut, so the blind search is credited with it if it did worse.
    return Partition(graph, fair, min(blind, fair, key=lambda cut: cut.edges), seed)
