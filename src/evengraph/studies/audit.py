"""How large the bias is, how sure that is, and where it comes from."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from evengraph.errors import InputError
from evengraph.graph import needs
from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.graph.spelling import Value
from evengraph.io.output import AnyPath
from evengraph.io.pairs import PairSource
from evengraph.measure.aggregation import AggregationBias, measure_aggregation
from evengraph.measure.columns import Telltale, find_leaks, find_proxies
from evengraph.measure.criteria import GAP_NAMES, check_max_gap, criterion_named
from evengraph.measure.decisions import DecisionMeasures, measure_decisions
from evengraph.measure.guard import Verdict, judge
from evengraph.measure.structure import Structure, known_part, measure_structure
from evengraph.report.document import Document
from evengraph.report.graph import graph_figures
from evengraph.report.provenance import Provenance
from evengraph.report.result import Result
from evengraph.studies import audit_view
from evengraph.studies.link_answers import LinkAnswers, measure_answers
from evengraph.studies.predictions import Predictions


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Result):
    graph: Graph
    structure: Structure
    features: list[str]  # the encoded columns that `aggregation` describes
    aggregation: AggregationBias | None
    proxies: list[Telltale]
    leaks: list[Telltale]
    outcomes: DecisionMeasures | None  # the labels themselves, measured as decisions
    decisions: DecisionMeasures | None
    links: LinkAnswers | None
    verdict: Verdict | None
    made: Provenance

    @property
    def passed(self) -> bool:
        """False if a gap is larger than the `max_gap` that was asked for."""
        return self.verdict is None or self.verdict.passed

    def document(self) -> Document:
        return audit_view.document(self)

    def provenance(self) -> Provenance:
        return self.made

    def figures(self) -> dict[str, Any]:
        figures = graph_figures(self.graph)
        if self.outcomes is not None:
            for one in self.outcomes.classes:
                for group, rate in zip(
                    figures["groups"].values(), one.counts.rates("selection"), strict=True
                ):
                    group.setdefault("label_shares", {})[one.value] = rate
        decisions = self.decisions and self.decisions.figures() | {
            "without_decision": len(self.graph) - self.decisions.decided
        }
        return figures | {
            "structure": asdict(self.structure),
            "aggregation": self._aggregation_figures(),
            "proxies": list(map(asdict, self.proxies)),
            "leaks": list(map(asdict, self.leaks)),
            "decisions": decisions,
            **(self.links.figures() if self.links else {}),
            "guard": self._guard_figures(),
        }

    def _aggregation_figures(self) -> dict[str, Any] | None:
        if (bias := self.aggregation) is None:
            return None
        parts = {
            name: values for name, values in vars(bias).items() if isinstance(values, np.ndarray)
        }
        return {
            "pair": [self.graph.groups.names[code] for code in bias.pair],
            "totals": {name: np.abs(values).sum() for name, values in parts.items()},
            "bound": bias.bound,
            "columns": pd.DataFrame({"column": self.features, **parts}).to_dict("records"),
        }

    def _guard_figures(self) -> dict[str, Any] | None:
        if (verdict := self.verdict) is None:
            return None
        return asdict(verdict) | {
            "passed": verdict.passed,
            "checked": [GAP_NAMES[rate] for rate in verdict.checked],
            "exceeded": [GAP_NAMES[rate] for rate in verdict.exceeded],
        }


def audit(
    graph: Graph,
    predictions: AnyPath | pd.DataFrame | None = None,
    *,
    pairs: PairSource | None = None,
    decision: str = "decision",
    positive_decision: Value | None = None,
    max_gap: float | None = None,
    criterion: str | None = None,
    seed: int = 0,
) -> Audit:
    """Audits a graph and, if given, a model's `predictions` (`id`, `decision`, perhaps `score`).

    `pairs` are another system's link decisions (`source`, `target`, `decision`, perhaps `score`
    and `label`) or lists (`source`, `target`, `rank`). With `max_gap`, the result's `passed` says
    whether the criterion's gap keeps to it.

    `decision` names the column of decisions, and `positive_decision` the one among them that stands
    for the positive outcome, as "Approved" may for repaid = yes.
    """
    graph.groups.require_two()
    needs.AUDIT.check(graph)
    criterion = None if criterion is None else criterion_named(criterion)
    if max_gap is not None:
        check_max_gap(max_gap)
    if predictions is not None and pairs is not None:
        raise InputError("--predictions and --pairs are two audits. Give one at a time.")
    worded = decision, positive_decision
    links = None if pairs is None else measure_answers(pairs, graph, *worded, seed)
    decisions = verdict = outcomes = None
    if predictions is not None:
        said = Predictions.of(predictions, graph, *worded)
        decisions = measure_decisions(
            graph.groups, said.labels, said.rows, said.decisions, said.scores, seed
        )
    if max_gap is not None:
        guarded = links.decisions if links else decisions
        if guarded is None:
            raise InputError(
                "--max-gap checks a model's decisions. Give them with --predictions, or with "
                "--pairs and a column 'decision'."
            )
        verdict = judge(guarded, criterion, max_gap, "pair" if links else "node")
    if (labels := graph.labels) is not None and labels.known.any():
        rows = np.flatnonzero(labels.known)
        outcomes = measure_decisions(graph.groups, labels, rows, labels.codes[rows], seed=seed)

    adjacency, groups = known_part(graph)
    structure = measure_structure(adjacency, groups)
    encoder = Encoder.fit(graph.nodes, graph.feature_columns)
    aggregation = None
    if encoder.codings:
        features = encoder.encode_sparse(graph.nodes)[graph.groups.known].tocsc()
        aggregation = measure_aggregation(adjacency, groups, features, structure)
    proxies, leaks = find_proxies(graph), find_leaks(graph)
    inputs = {"Graph": graph, "Predictions": predictions, "Pairs": pairs}
    settings = {"positive_decision": positive_decision, "max_gap": max_gap, "criterion": criterion}
    named = {} if decision == "decision" else {"decision": decision}
    made = Provenance(inputs, named | settings, seed)
    return Audit(
        graph,
        structure,
        encoder.names,
        aggregation,
        proxies,
        leaks,
        outcomes,
        decisions,
        links,
        verdict,
        made,
    )
