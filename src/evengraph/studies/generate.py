"""Drawing synthetic graphs into a folder."""

from dataclasses import dataclass
from typing import Any

from evengraph.generate.fairwire import FairWire
from evengraph.generate.synthetic import Card, SyntheticGraph
from evengraph.io.folders import GRAPH_FILES
from evengraph.io.output import AnyPath, staged_folder
from evengraph.progress import track
from evengraph.report.document import Document
from evengraph.report.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Samples(Result):
    first: SyntheticGraph
    cards: list[Card]

    def document(self) -> Document:
        card = self.first.card
        findings = card.findings()
        if len(self.cards) > 1:
            findings.insert(0, f"{len(self.cards)} graphs were drawn. This describes the first.")
        return Document("Synthetic graph", findings, [card.privacy()])

    def figures(self) -> dict[str, Any]:
        return self.first.card.figures() | {"samples": [card.figures() for card in self.cards]}


def write_samples(
    generator: FairWire, folder: AnyPath, samples: int = 1, *, force: bool = False, **options: Any
) -> Samples:
    """One graph goes into `folder`, and several into `1/`, `2/`… `options` are those of `sample`."""
    cards = []
    places = ["", *(f"{number}/" for number in range(1, samples + 1) if samples > 1)]
    outdated = [place + name for place in places for name in (*GRAPH_FILES, "card.txt")]
    with staged_folder(folder, force=force, outdates=outdated) as staged:
        for number in track(range(samples, 0, -1), "Drawing graphs"):
            graph = generator.sample(number=number, **options)
            place = staged / str(number) if samples > 1 else staged
            place.mkdir(exist_ok=True)
            graph.write_into(place)
            cards.append(graph.card)
    return Samples(graph, cards[::-1])
