"""Node decisions within a fairness bound, and what the bound cost."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from evengraph.decide.fitting import Solution, fit_rule
from evengraph.graph.arrays import Ints
from evengraph.graph.graph import Graph
from evengraph.io.output import AnyPath, staged_folder
from evengraph.io.tables import write_table
from evengraph.measure.columns import Telltale, find_leaks
from evengraph.measure.criteria import CRITERIA, GAP_NAMES
from evengraph.measure.decisions import DecisionMeasures, measure_decisions
from evengraph.methods.node_model import PREDICTIONS, NodeModel
from evengraph.methods.trainer import NodeFit
from evengraph.progress import track
from evengraph.report.document import Document
from evengraph.report.graph import graph_figures
from evengraph.report.provenance import Provenance
from evengraph.report.result import Result
from evengraph.studies import train_view

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Cost:
    """What a criterion costs at the same bound, on the nodes that the rule is fitted on."""

    expected_accuracy: float
    changed: int  # decisions that differ from the plain model's


@dataclass(frozen=True, eq=False, repr=False)
class Trained(Result):
    """A model with the report of its training."""

    graph: Graph
    fit: NodeFit
    predictions: pd.DataFrame  # id, score, decision and labelled, for every node
    held_out: DecisionMeasures
    plain: DecisionMeasures  # the same scorer with no rule, on the same nodes
    changed: dict[str, dict[str, int]]  # by group, on the batch
    costs: dict[str, Cost | None]  # by criterion; None where only a constant meets the bound
    leaks: list[Telltale]

    @property
    def model(self) -> NodeModel:
        return self.fit.model

    @property
    def unbounded_groups(self) -> list[str]:
        """The groups with too few nodes in the batch for the rule to bound."""
        if self.model.settings.max_gap is None:
            return []
        bounded = set(() if self.fit.batch is None else self.fit.batch.bounded_groups)
        return [name for code, name in enumerate(self.model.groups) if code not in bounded]

    def predict(self, graph: Graph, *, device: str | None = None) -> pd.DataFrame:
        """`id`, `score` and `decision` for every node of this graph or a new one."""
        return self.model.predict(graph, device=device)

    def save(self, folder: AnyPath, *, force: bool = False) -> None:
        """Writes the model, which `load` opens, and `predictions.csv`."""
        with staged_folder(folder, force=force) as staged:
            self.model.write_into(staged)
            write_table(self.predictions, staged / PREDICTIONS)

    def document(self) -> Document:
        return train_view.document(self)

    def provenance(self) -> Provenance:
        settings = self.model.settings
        return Provenance({"Graph": self.graph}, asdict(settings), settings.seed)

    def figures(self) -> dict[str, Any]:
        solution = self.fit.solution
        rule = solution and {
            "nodes": len(self.fit.batch_rows),
            "gaps": {GAP_NAMES[rate]: gap for rate, gap in solution.gaps.items()},
            "within_bound": solution.within_bound,
            "changed": self.changed,
            "costs": {name: cost and asdict(cost) for name, cost in self.costs.items()},
        }
        return {
            **graph_figures(self.graph),
            **asdict(self.model.settings),
            "held_out": "test" if self.fit.own_test else "folds",
            "decisions": self.held_out.figures(),
            "plain": self.plain.figures(),
            "rule": rule,
            "unbounded_groups": self.unbounded_groups,
            "leaks": list(map(asdict, self.leaks)),
        }


def assess_nodes(graph: Graph, fit: NodeFit) -> Trained:
    labels, model, rows = graph.labels, fit.model, fit.batch_rows
    assert labels is not None
    decisions, plain = fit.decisions(graph, model.rule), fit.decisions(graph, None)
    predictions = model.table(graph.ids, fit.chances, decisions).assign(labelled=labels.known)
    scores = predictions["score"].to_numpy()[fit.tested]

    def measured(made: Ints) -> DecisionMeasures:
        return measure_decisions(
            graph.groups, labels, fit.tested, made[fit.tested], scores, model.settings.seed
        )

    def cost(solution: Solution) -> Cost:
        changed = (fit.decisions(graph, solution.rule) != plain)[rows]
        return Cost(solution.accuracy, int(changed.sum()))

    costs: dict[str, Cost | None] = {}
    if fit.batch is not None and (max_gap := model.settings.max_gap) is not None:
        costs["none"] = Cost(fit.batch.accuracy(labels.outcomes(plain[rows])), 0)
        for name in track(CRITERIA, "Other criteria"):
            own = name == model.settings.criterion
            solution = fit.solution if own else fit_rule(fit.batch, name, max_gap)
            costs[name] = None if solution is None else cost(solution)
    changed = _changes(graph, rows, decisions[rows], plain[rows], labels.positive)
    held_out = measured(decisions)
    return Trained(
        graph, fit, predictions, held_out, measured(plain), changed, costs, find_leaks(graph)
    )


def _changes(
    graph: Graph, rows: Ints, decisions: Ints, plain: Ints, positive: int | None
) -> dict[str, dict[str, int]]:
    changed = decisions != plain
    kinds = {"nodes": np.ones(len(rows), bool), "changed": changed}
    if positive is not None:
        kinds["to_positive"] = changed & (decisions == positive)
        kinds["to_negative"] = changed & (plain == positive)
    codes = graph.groups.codes[rows]
    return {
        name: {kind: int(marked[codes == code].sum()) for kind, marked in kinds.items()}
        for code, name in enumerate(graph.groups.names)
    }
