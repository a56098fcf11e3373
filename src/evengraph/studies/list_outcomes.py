"""What ranked lists achieve, beside the same candidates in the plain order of their scores."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from evengraph.decide.ranking import Ranking, TriedPools
from evengraph.measure.counts import share
from evengraph.measure.decisions import DecisionMeasures
from evengraph.measure.links import ACROSS, INSIDE, measure_pairs
from evengraph.measure.lists import ListMeasures, measure_lists
from evengraph.methods.links.lists import Lister, Lists
from evengraph.report import links
from evengraph.report.decisions import against_chance, with_interval
from evengraph.report.document import Block, Grid, Later
from evengraph.report.figures import number, percent, points


@dataclass(frozen=True, eq=False)
class Recall:
    """How often a test edge's one end has the other in its list."""

    overall: float
    by_side: DecisionMeasures

    @classmethod
    def of(cls, ranking: Ranking, test: TriedPools) -> Self:
        found = ranking.found(test)
        overall = float(np.average(found, weights=test.stands_for))
        return cls(overall, measure_pairs(test.sides, np.ones(len(found)), found))

    def figures(self) -> dict[str, Any]:
        rates = self.by_side.classes[0].counts.rates("selection")
        return {
            "recall": self.overall,
            "recall_inside": rates[INSIDE],
            "recall_across": rates[ACROSS],
            "recall_gap": asdict(self.by_side.gap("selection")),
        }


@dataclass(frozen=True, eq=False)
class Outcome:
    lists: ListMeasures
    mean_score: float
    recall: Recall | None  # None where the candidates are another system's

    def figures(self) -> dict[str, Any]:
        recall = self.recall.figures() if self.recall else {}
        return self.lists.figures() | {"mean_score": self.mean_score} | recall


@dataclass(frozen=True, eq=False)
class ListOutcomes:
    top: int
    chosen: Outcome
    plain: Outcome | None  # None if the chosen lists are the plain ones
    comparable: bool  # whether enough edges were held out to even out recall

    @classmethod
    def of(cls, lister: Lister, lists: Lists, *, own_candidates: bool = True) -> Self:
        def outcome(ranking: Ranking) -> Outcome:
            pairs, ranks, scores = (
                lists.chosen if ranking is lists.ranking else lists.entries(ranking)
            )
            recall = Recall.of(ranking, lister.test) if own_candidates else None
            mean_score = float(share(scores.sum(), len(scores)))
            return Outcome(measure_lists(lists.graph, pairs, ranks), mean_score, recall)

        plain = None if lister.max_gap is None else outcome(Ranking(lister.top))
        return cls(lister.top, outcome(lists.ranking), plain, lister.tuning.comparable)

    def figures(self) -> dict[str, Any]:
        plain = self.plain and self.plain.figures()
        return {"top": self.top, **self.chosen.figures(), "plain": plain}

    def recall_sentences(self) -> Iterator[str]:
        if (recall := self.chosen.recall) is None:
            yield "Recall is unknown, since no edges were held out from the other system."
            return
        sentence = (
            f"On the graph that the model was trained on, lists of {self.top} hold "
            f"{percent(recall.overall)} of the test edges"
        )
        if (gap := recall.by_side.gap("selection")).defined:
            sentence += (
                f". Between edges inside and across groups, the recall gap is "
                f"{with_interval(gap, ' points')}, which {against_chance(gap)}"
            )
        yield f"{sentence}."
        if self.plain and self.plain.recall:
            plain = self.plain.recall
            size = points(plain.by_side.gap("selection").value)
            yield (
                f"In the plain order of their scores they would hold {percent(plain.overall)}"
                f"{f', with a gap of {size} points' * gap.defined}."
            )
        if self.plain and not self.comparable:
            yield "Too few held-out edges cross groups, or stay inside one, to even out recall."

    def blocks(self) -> list[Block]:
        columns = {"These lists": self.chosen} | ({"Plain order": self.plain} if self.plain else {})
        lists = {name: one.lists for name, one in columns.items()}
        rows = []
        if recalls := [one.recall for one in columns.values() if one.recall]:
            figures = [one.figures() for one in recalls]
            names = {"recall": "", "recall_inside": " inside a group", "recall_across": " across"}
            rows = [
                [f"Test recall{words}, %", *(points(one[name]) for one in figures)]
                for name, words in names.items()
            ]
            gaps = (with_interval(one.by_side.gap("selection")) for one in recalls)
            rows.append(["Recall gap, points", *gaps])
        rows.append(["Mean score", *(number(one.mean_score, 4) for one in columns.values())])
        return [
            Grid(["(95% intervals)", *columns], rows + links.list_rows(lists)),
            links.exposure_grid(self.chosen.lists),
            Later(lambda: [links.exposure_plot(lists)]),
        ]
