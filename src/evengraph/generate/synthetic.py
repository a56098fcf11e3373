"""A synthetic graph, and the card that says how it was made."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from evengraph.errors import InputError, listing
from evengraph.generate.values import CROWD
from evengraph.graph.graph import Graph
from evengraph.graph.roles import Roles
from evengraph.io.folders import GRAPH_FILES, write_graph_tables
from evengraph.io.output import AnyPath, staged_folder
from evengraph.report.document import Document, Section
from evengraph.report.result import Result

CARD_FILES = _TEXT, _JSON = "card.txt", "card.json"


@dataclass(frozen=True)
class Dial:
    fairness: float | None  # None if the method has no dial
    acts_on: Literal["labels", "links"] | None  # None where it had nothing to act on
    criterion: str | None = None
    labels_changed: int = 0

    def sentence(self) -> str:
        if self.fairness is None:
            return "This method has no fairness dial. Labels and links follow the real graph."
        setting = f"Fairness is {self.fairness:g}"
        if not self.fairness:
            return f"{setting}: labels and links follow the real graph, its bias included."
        if self.acts_on is None:
            return f"{setting}, but it changed nothing: there is too little to compare."
        if self.acts_on == "labels":
            return (
                f"{setting}: {self.labels_changed:,} labels were altered, so that a model trained "
                f"on them has a smaller gap on real data (criterion: {self.criterion}). Do not "
                "read the groups' real outcomes from it. Links were not altered for fairness."
            )
        return (
            f"{setting}: links were altered to follow the groups less, so that a link model "
            "trained on them does too. Do not read the groups' real mixing from it."
        )


@dataclass(frozen=True, repr=False)
class Card(Result):
    nodes: int
    edges: int
    method: str
    seed: int
    dial: Dial
    roles: Roles
    left_out: list[str]  # columns that are there, but empty
    pooled: dict[str, int]  # real rows whose own value was not kept, by column
    notes: list[str]

    def figures(self) -> dict[str, Any]:
        figures = asdict(self)
        return figures.pop("dial") | figures

    def document(self) -> Document:
        return Document("Synthetic graph", self.findings(), [self.privacy()])

    def findings(self) -> list[str]:
        size = (
            f"{self.nodes:,} nodes and {self.edges:,} edges, drawn by method {self.method} with "
            f"seed {self.seed}."
        )
        return [size, self.dial.sentence(), *self.notes]

    def privacy(self) -> Section:
        blocks = []
        if self.left_out:
            names = listing(self.left_out, 30)
            blocks.append(f"Left empty, since their values are rare or identify people: {names}.")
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SyntheticGraph(Graph):
    card: Card

    def write(self, folder: AnyPath, *, force: bool = False) -> None:
        """Writes `nodes.*`, `edges.*`, and the card as text and as JSON."""
        with staged_folder(folder, force=force, outdates=GRAPH_FILES) as staged:
            self.write_into(staged)

    def write_into(self, folder: Path) -> None:
        write_graph_tables(self, folder)
        (folder / _TEXT).write_text(f"{self.card}\n", encoding="utf-8")
        (folder / _JSON).write_text(json.dumps(self.card.to_dict(), indent=1), encoding="utf-8")


def roles_on_card(folder: Path) -> Roles:
    try:
        return Roles.of(**json.loads((folder / _JSON).read_bytes())["roles"])
    except (FileNotFoundError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{folder} has no readable {_JSON} to take the columns' roles from. Name them with "
            "--sensitive and --label."
        ) from error
