"""A saved link model's answers on a graph, and the gaps in them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evengraph.graph.graph import Graph
from evengraph.graph.neighbours import linked
from evengraph.io.pairs import PairSource, read_pairs
from evengraph.measure.decisions import DecisionMeasures
from evengraph.measure.links import ScoreGaps, measure_pairs, measure_scores, sides_of
from evengraph.methods.links.model import LinkModel
from evengraph.nn.runtime import pick_device
from evengraph.report import decisions, links
from evengraph.report.document import Document, Section
from evengraph.report.figures import counted
from evengraph.report.graph import graph_figures, graph_section
from evengraph.report.result import Result
from evengraph.studies.link_answers import answers_under
from evengraph.studies.list_outcomes import ListOutcomes
from evengraph.studies.trained_links_view import score_sentence


@dataclass(frozen=True, eq=False, repr=False)
class PredictedPairs(Result):
    graph: Graph
    model: LinkModel
    table: pd.DataFrame
    measures: DecisionMeasures
    scores: ScoreGaps
    already_linked: int

    def document(self) -> Document:
        measures = self.measures
        findings = [f"Decided {counted(len(self.table), 'pair')}."]
        if self.already_linked:
            findings.append(
                f"Already linked in the graph: {self.already_linked:,}. The model reads those "
                "edges, so their scores are no test of it."
            )
        findings += decisions.constant_sentences(measures, "pair")
        findings.append(links.gap_sentence(measures, "selection"))
        if measures.labelled:
            findings.append(links.gap_sentence(measures, "true_positive"))
            findings.append(decisions.utility_sentence(measures, "pair"))
        findings.append(score_sentence(self.model))
        batch = Section("This batch", links.decision_blocks({"This batch": measures}, self.scores))
        return Document("Link decisions", findings, [graph_section(self.graph), batch])

    def figures(self) -> dict[str, Any]:
        return graph_figures(self.graph) | {
            "prior": self.model.settings.prior,
            "already_linked": self.already_linked,
            "decisions": self.measures.figures(),
            "scores": self.scores.figures(),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Recommended(Result):
    graph: Graph
    table: pd.DataFrame
    outcomes: ListOutcomes

    def document(self) -> Document:
        lists = self.outcomes.chosen.lists
        findings = [
            f"Made {counted(lists.lists, 'list')}, {counted(lists.entries, 'recommendation')}.",
            *self.outcomes.recall_sentences(),
            *links.list_sentences(lists),
        ]
        sections = [graph_section(self.graph), Section("The lists", self.outcomes.blocks())]
        return Document(f"Lists of {self.outcomes.top}", findings, sections)

    def figures(self) -> dict[str, Any]:
        return graph_figures(self.graph) | {"lists": self.outcomes.figures()}


def predict_pairs(
    model: LinkModel, graph: Graph, source: PairSource, device: str | None
) -> PredictedPairs:
    """If the pairs have a column `label`, the decisions are measured against it."""
    graph = model.adopt(graph)
    asked, pairs = read_pairs(source, graph)
    truth, sides = answers_under(asked, "label"), sides_of(graph.groups.codes, *pairs.T)
    table = model.answer(graph, pairs, pick_device(device))
    scores, decided = table["score"].to_numpy(), table["decision"].to_numpy() == 1
    measures = measure_pairs(sides, truth, decided, scores), measure_scores(sides, truth, scores)
    return PredictedPairs(
        graph, model, table, *measures, int(linked(graph.adjacency, *pairs.T).sum())
    )


def recommend(
    model: LinkModel,
    graph: Graph,
    top: int,
    ids: Iterable[object] | None,
    candidates: PairSource | None,
    device: str | None,
) -> Recommended:
    graph = model.adopt(graph)
    lister = model.lister(model.scene(graph), top, pick_device(device))
    lists = lister.lists(ids, candidates)
    outcomes = ListOutcomes.of(lister, lists, own_candidates=candidates is None)
    return Recommended(graph, lists.table(), outcomes)
