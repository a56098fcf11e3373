"""Drawing synthetic graphs into a folder."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from evengraph.generate.generator import Generator
from evengraph.generate.synthetic import CARD_FILES, Card, SyntheticGraph
from evengraph.graph.graph import Graph
from evengraph.io.folders import GRAPH_FILES
from evengraph.io.output import AnyPath, staged_folder
from evengraph.report.document import Document, Section
from evengraph.report.graph import graph_section
from evengraph.report.result import Result
from evengraph.studies import evaluate_view
from evengraph.studies.evaluate import Evaluation, evaluate
from evengraph.studies.workers import Workers


@dataclass(frozen=True, eq=False, repr=False)
class Samples(Result):
    cards: list[Card]
    evaluation: Evaluation | None  # of the first graph, in brief

    def document(self) -> Document:
        findings = self.cards[0].findings()
        sections: list[Section] = [self.cards[0].privacy()]
        if len(self.cards) > 1:
            findings.insert(0, f"{len(self.cards)} graphs were drawn. This describes the first.")
        if self.evaluation is not None:
            findings += evaluate_view.findings(self.evaluation)
            sections.insert(0, graph_section(self.evaluation.real))
        return Document("Synthetic graph", findings, sections)

    def figures(self) -> dict[str, Any]:
        return self.cards[0].figures() | {
            "samples": [card.figures() for card in self.cards],
            "evaluation": self.evaluation and self.evaluation.figures(),
        }


def write_samples(
    generator: Generator,
    folder: AnyPath,
    samples: int = 1,
    *,
    real: Graph | None = None,
    force: bool = False,
    workers: Workers | None = None,
    **options: Any,
) -> Samples:
    """One graph goes into `folder`, and several into `1/`, `2/`… `options` go to `sample`."""
    places = [f"{number}/" for number in range(1, samples + 1)] if samples > 1 else [""]
    earlier = [f"{card.parent.name}/" for card in Path(folder).glob(f"[0-9]*/{CARD_FILES[0]}")]
    outdated = [place + name for place in ("", *earlier) for name in GRAPH_FILES + CARD_FILES]
    cards, evaluation = {}, None
    draw, numbers = partial(_drawn, generator, options), range(1, samples + 1)
    with staged_folder(folder, force=force, outdates=outdated) as staged:
        for number, graph in (workers or Workers()).run(draw, numbers, "Drawing graphs"):
            place = places[number - 1]
            (staged / place).mkdir(exist_ok=True)
            graph.write_into(staged / place)
            cards[number] = graph.card
            if real is not None and number == 1:
                seed, device = generator.seed, generator.device
                evaluation = evaluate(graph, real, brief=True, seed=seed, device=device)
    return Samples([cards[number] for number in numbers], evaluation)


def _drawn(generator: Generator, options: dict[str, Any], number: int) -> SyntheticGraph:
    return generator.sample(number=number, **options)
