"""A synthetic graph, and the card that says how it was made."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from evengraph.errors import listing
from evengraph.generate.values import CROWD
from evengraph.graph.graph import Graph
from evengraph.io.folders import GRAPH_FILES, write_graph_tables
from evengraph.io.output import AnyPath, staged_folder
from evengraph.report.document import Document, Section
from evengraph.report.result import Result


@dataclass(frozen=True, repr=False)
class Card(Result):
    nodes: int
    edges: int
    method: str
    fairness: float
    dial: str | None  # "labels" or "links"; None where it had nothing to act on
    criterion: str
    labels_changed: int
    seed: int
    left_out: list[str]  # columns that are there, but empty
    pooled: dict[str, int]  # real rows whose own value was not kept, by column
    notes: list[str]

    def figures(self) -> dict[str, Any]:
        return asdict(self)

    def document(self) -> Document:
        return Document("Synthetic graph", self.findings(), [self.privacy()])

    def findings(self) -> list[str]:
        return [
            f"{self.nodes:,} made-up nodes and {self.edges:,} edges, drawn by {self.method} with "
            f"seed {self.seed}. No node stands for a real one.",
            self._dial_sentence(),
        ]

    def privacy(self) -> Section:
        blocks = list(self.notes)
        if self.left_out:
            blocks.append(
                f"Left empty, since their values are rare or identify people: {listing(self.left_out, 30)}."
            )
        if self.pooled:
            blocks.append(
                f"Rare values were pooled into ranges of {CROWD} or more rows, or replaced by "
                f"common ones, in: {listing(self.pooled, 30)}."
            )
        blocks.append(
            "Ids are new. This is not differential privacy: the graph keeps the real one's "
            "statistics, and a made-up value or row can equal a real one by chance."
        )
        return Section("What was held back", blocks)

    def _dial_sentence(self) -> str:
        setting = f"Fairness is {self.fairness:g}"
        if not self.fairness:
            return f"{setting}: labels and links follow the real graph, its bias included."
        if self.dial is None:
            return f"{setting}, but it changed nothing: too few groups or classes can be compared."
        if self.dial == "labels":
            return (
                f"{setting}: {self.labels_changed:,} labels were altered, so that a model trained "
                f"on them comes nearer to {self.criterion} on real data. Links follow the real "
                "graph. Do not read the groups' real outcomes from it."
            )
        return (
            f"{setting}: links were altered to follow the groups less, so that a link model "
            "trained on them does too. Do not read the groups' real mixing from it."
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SyntheticGraph(Graph):
    card: Card

    def write(self, folder: AnyPath, *, force: bool = False) -> None:
        """Writes `nodes.*`, `edges.*` and `card.txt`."""
        with staged_folder(folder, force=force, outdates=GRAPH_FILES) as staged:
            self.write_into(staged)

    def write_into(self, folder: Path) -> None:
        write_graph_tables(self, folder)
        (folder / "card.txt").write_text(f"{self.card}\n", encoding="utf-8")
