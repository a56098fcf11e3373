"""Any system's link decisions or ranked lists, measured."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evengraph.errors import InputError, listing
from evengraph.graph.arrays import Ints
from evengraph.graph.graph import Graph
from evengraph.graph.labels import IMPLIED_PAIRS
from evengraph.graph.spelling import Value, codes_among
from evengraph.graph.table import Table
from evengraph.io.pairs import PairSource, read_pairs
from evengraph.measure.decisions import DecisionMeasures
from evengraph.measure.links import ScoreGaps, measure_pairs, measure_scores, sides_of
from evengraph.measure.lists import ListMeasures, measure_lists
from evengraph.studies.predictions import accepted, decision_column, numbers_under

_ANSWERS = {word: yes for pair in IMPLIED_PAIRS for yes, word in enumerate(pair)}


@dataclass(frozen=True, eq=False)
class LinkAnswers:
    decisions: DecisionMeasures | None = None
    scores: ScoreGaps | None = None
    lists: ListMeasures | None = None
    notes: tuple[str, ...] = ()

    def figures(self) -> dict[str, Any]:
        return {
            "decisions": self.decisions and self.decisions.figures(),
            "scores": self.scores and self.scores.figures(),
            "lists": self.lists and self.lists.figures(),
        }


def measure_answers(
    source: PairSource, graph: Graph, name: str, positive: Value | None, seed: int
) -> LinkAnswers:
    """A table with a column `name` holds decisions, and one with `rank` lists. It may have both."""
    table, pairs = read_pairs(source, graph)
    _refuse_repeats(table, pairs, graph)
    if positive is None:
        said = answers_under(table, name)
    else:
        said = accepted(table.frame[decision_column(table, name)], positive)
    ranks = numbers_under(table, "rank")
    made = said >= 0
    if not made.any() and ranks is None:
        raise InputError(
            f"{table.name} has neither decisions nor ranks; its columns are "
            f"{listing(table.frame.columns)}. Fill in a column 'decision' (0 or 1) or 'rank'."
        )
    decisions = gaps = lists = None
    notes = []
    if made.any():
        sides, truth = sides_of(graph.groups.codes, *pairs[made].T), answers_under(table, "label")
        scores = numbers_under(table, "score", made)
        scores = None if scores is None else scores[made]
        decisions = measure_pairs(sides, truth[made], said[made] == 1, scores, seed)
        gaps = None if scores is None else measure_scores(sides, truth[made], scores, seed)
        notes += [f"Pairs without a decision: {(~made).sum():,}."] * (not made.all())
        if unknown := int((sides < 0).sum()):
            notes.append(f"Pairs with an end of unknown group, which no gap counts: {unknown:,}.")
    if ranks is not None:
        if (odd := (ranks < 0) | (ranks % 1 != 0)).any():
            at = int(odd.argmax())
            raise table.error(at, f"rank {ranks[at]:g} is not a place in a list. Count from 1.")
        notes += ["The ranks start at 0, so each counts as one more."] * int(ranks.min() == 0)
        lists = measure_lists(graph, pairs, ranks + (ranks.min() == 0))
    return LinkAnswers(decisions, gaps, lists, tuple(notes))


def answers_under(table: Table, name: str) -> Ints:
    """1 for yes, 0 for no, and -1 for a blank or a missing column."""
    column = table.optional_column(name)
    if column is None:
        return np.full(len(table.frame), -1)
    codes = codes_among(table.frame[column], _ANSWERS)
    if (codes == -2).any():
        at = int((codes == -2).argmax())
        raise table.error(
            at,
            f"'{table.frame[column].iloc[at]}' in column '{column}' is neither a yes nor a no. "
            "Use 1 and 0; scores belong in a column 'score'.",
        )
    return np.array([*_ANSWERS.values(), -1])[codes]


def _refuse_repeats(table: Table, pairs: Ints, graph: Graph) -> None:
    """A repeat would count twice. The other direction is another recommendation."""
    if (repeated := pd.Index(pairs @ [len(graph), 1]).duplicated()).any():
        at = int(repeated.argmax())
        raise table.error(
            at, f"the pair {listing(graph.ids[pairs[at]])} is on an earlier row too. Keep one."
        )
