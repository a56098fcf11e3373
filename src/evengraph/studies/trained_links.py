"""A link model within a fairness bound, and what the bound cost."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import torch

from evengraph.decide.rule import Rule
from evengraph.graph.graph import Graph
from evengraph.io.output import AnyPath
from evengraph.io.pairs import PairSource
from evengraph.measure.criteria import CRITERIA, GAP_NAMES
from evengraph.measure.decisions import DecisionMeasures
from evengraph.measure.links import ScoreGaps, measure_pairs, measure_scores, sides_of
from evengraph.methods.links.model import LinkModel
from evengraph.methods.links.pools import USUAL_TOP
from evengraph.methods.links.trainer import LinkTraining, cautious_rule
from evengraph.progress import track
from evengraph.report.document import Document
from evengraph.report.graph import graph_figures
from evengraph.report.provenance import Provenance
from evengraph.report.result import Result
from evengraph.studies import trained_links_view
from evengraph.studies.list_outcomes import ListOutcomes


@dataclass(frozen=True, eq=False, repr=False)
class TrainedLinks(Result):
    """A link model with the report of its training. Figures are worked out when first asked for."""

    graph: Graph
    fit: LinkTraining
    device: torch.device

    @property
    def model(self) -> LinkModel:
        return self.fit.model

    def predict(
        self, graph: Graph, pairs: PairSource, *, device: str | None = None
    ) -> pd.DataFrame:
        """`source`, `target`, `score` and `decision` (0 or 1) for `pairs`, in the order asked."""
        return self.model.predict(graph, pairs, device=device)

    def recommend(
        self,
        graph: Graph,
        top: int = USUAL_TOP,
        *,
        nodes: Iterable[object] | None = None,
        candidates: PairSource | None = None,
        device: str | None = None,
    ) -> pd.DataFrame:
        """`source`, `target`, `rank` and `score`, as `LinkModel.recommend` gives them."""
        return self.model.recommend(graph, top, nodes=nodes, candidates=candidates, device=device)

    def save(self, folder: AnyPath, *, force: bool = False) -> None:
        """Writes the model, which `load` opens."""
        self.model.save(folder, force=force)

    @cached_property
    def held_out(self) -> DecisionMeasures:
        """On the test edges, and as many unlinked pairs."""
        return self._tested(self.model.rule)

    @cached_property
    def plain(self) -> DecisionMeasures:
        """The same scorer with no rule, on the same pairs."""
        return self._tested(None)

    @cached_property
    def scores(self) -> ScoreGaps:
        _, pairs, truth = self.fit.test
        sides = sides_of(self.graph.groups.codes, *pairs.T)
        scores = self.model.scores(self.fit.test_logits)
        return measure_scores(sides, truth, scores, self.model.settings.seed)

    @cached_property
    def lists(self) -> ListOutcomes:
        lister = self.model.lister(self.fit.test.scene, USUAL_TOP, self.device)
        return ListOutcomes.of(lister, lister.sampled())

    @cached_property
    def costs(self) -> dict[str, DecisionMeasures | None]:
        """Each criterion at the same bound; None where only a constant meets it."""
        batch, settings = self.fit.batch, self.model.settings
        if batch is None or settings.max_gap is None:
            return {}
        costs: dict[str, DecisionMeasures | None] = {"none": self.plain}
        for name in track(CRITERIA, "Other criteria"):
            own = name == settings.criterion
            solution = self.fit.solution if own else cautious_rule(batch, name, settings.max_gap)
            costs[name] = self._tested(solution.rule) if solution else None
        return costs

    def _tested(self, rule: Rule | None) -> DecisionMeasures:
        (_, pairs, truth), logits, model = self.fit.test, self.fit.test_logits, self.model
        decided = model.decide(self.graph, pairs, logits, rule)
        sides = sides_of(self.graph.groups.codes, *pairs.T)
        return measure_pairs(sides, truth, decided, model.scores(logits), model.settings.seed)

    def document(self) -> Document:
        return trained_links_view.document(self)

    def provenance(self) -> Provenance:
        settings = self.model.settings
        return Provenance({"Graph": self.graph}, {"task": "link"} | asdict(settings), settings.seed)

    def figures(self) -> dict[str, Any]:
        solution = self.fit.solution
        rule = solution and {
            "pairs": len(self.fit.validation.pairs),
            "gaps": {GAP_NAMES[rate]: gap for rate, gap in solution.gaps.items()},
            "within_bound": solution.within_bound,
            "costs": {
                name: cost and {"accuracy": cost.accuracy.value}
                for name, cost in self.costs.items()
            },
        }
        return {
            **graph_figures(self.graph),
            "task": "link",
            **asdict(self.model.settings),
            "held_out": "test",
            "decisions": self.held_out.figures(),
            "plain": self.plain.figures(),
            "scores": self.scores.figures(),
            "rule": rule,
            "lists": self.lists.figures(),
        }
