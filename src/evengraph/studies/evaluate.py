"""Whether a synthetic graph is like the real one, trains good and fair models, and is safe."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch

from evengraph.errors import InputError, listing
from evengraph.graph import needs
from evengraph.graph.arrays import Ints, Mask
from evengraph.graph.edges import adjacency_of
from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.graph.ids import positions
from evengraph.graph.neighbours import linked
from evengraph.graph.spelling import match_columns
from evengraph.measure.disclosure import Disclosure, identifying_columns, measure_disclosure
from evengraph.measure.fidelity import Fidelity, measure_fidelity
from evengraph.methods.guesser import learnable
from evengraph.nn.runtime import pick_device
from evengraph.progress import track
from evengraph.report.document import Document
from evengraph.report.graph import graph_figures
from evengraph.report.provenance import Provenance
from evengraph.report.result import Result
from evengraph.studies import evaluate_view
from evengraph.studies.link_judges import MOST_TEST_EDGES, LinkTrial, with_non_edges
from evengraph.studies.node_judges import Judged, NodeTrial

_TEST_LABELS, _TEST_EDGES = 0.25, 0.1  # the shares that are drawn if the generator saw everything
_LEAST_EDGES = 50


class _Seen(NamedTuple):
    """What the generator saw of the real graph."""

    rows: Mask
    labels: Mask
    edges: Mask


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result):
    real: Graph
    fidelity: Fidelity
    group_fidelity: dict[str, Fidelity]
    absent: list[str]  # real columns that the synthetic graph lacks or leaves empty
    task: str | None  # None if there was too little to train a model on
    test_seen: bool  # whether the generator saw the data that the models are tested on
    utility: dict[str, dict[str, Judged]]  # by model, then by the graph that it learnt from
    disclosure: Disclosure
    synthetic: Graph  # with the real graph's column names
    made: Provenance

    def document(self) -> Document:
        return evaluate_view.document(self)

    def provenance(self) -> Provenance:
        return self.made

    def figures(self) -> dict[str, Any]:
        def judged(one: Judged) -> dict[str, Any]:
            gaps = zip(
                ("score_parity_gap", "score_opportunity_gap"), one.score_gaps or (), strict=False
            )
            return one.measures.figures() | dict(gaps)

        groups = {name: asdict(one) for name, one in self.group_fidelity.items()}
        return {
            "real": graph_figures(self.real),
            "fidelity": asdict(self.fidelity) | {"groups": groups, "absent_columns": self.absent},
            "task": self.task,
            "test_seen": self.test_seen,
            "utility": {
                model: {teacher: judged(one) for teacher, one in by_teacher.items()}
                for model, by_teacher in self.utility.items()
            },
            "disclosure": asdict(self.disclosure),
        }


def evaluate(
    synthetic: Graph,
    real: Graph,
    *,
    seen: Graph | None = None,
    brief: bool = False,
    seed: int = 0,
    device: str | None = None,
) -> Evaluation:
    """Compares a synthetic graph with the real one, whose column roles apply to both.

    `seen` is the part of `real` that the generator was fitted on, if that was not all of it. Tests
    then use the other nodes, labels and edges. `brief` trains one model and no controls.
    """
    real.groups.require_two()
    needs.EVALUATE.check(max(real, synthetic, key=len))
    rng = np.random.default_rng(seed)
    inputs = {"Real graph": real, "Part that the generator saw": seen, "Synthetic graph": synthetic}
    provenance = Provenance(inputs, {"brief": brief or None}, seed)
    synthetic = _aligned(synthetic, real)
    filled = set(synthetic.feature_columns)
    absent = [name for name in real.feature_columns if name not in filled]
    real = real.without(*absent)  # the controls get no column that the synthetic graph lacks
    shared = real.feature_columns
    encoder = Encoder.fit(real.nodes, shared)
    made, true = encoder.encode(synthetic.nodes), encoder.encode(real.nodes)
    compared = shared + [name for name in [real.roles.label] if name and name in synthetic.nodes]
    fidelity = measure_fidelity(synthetic, real, compared, (made, true), rng)
    part = _seen_part(real, seen)
    edges = real.pairs[part.edges], real.pairs[~part.edges]
    disclosure = measure_disclosure(
        made, synthetic.adjacency, true, real.adjacency, part.rows, edges, rng
    )
    if names := identifying_columns(synthetic, real):
        alarms = (*disclosure.alarms, f"identifying values in {listing(names)}")
        disclosure = replace(disclosure, alarms=alarms)
    trial, test_seen = _trial(synthetic, real, part, encoder, seed, pick_device(device))
    utility = {} if trial is None else _utility(trial, synthetic, brief, rng)
    task = None if trial is None else trial.task
    return Evaluation(
        real, *fidelity, absent, task, test_seen, utility, disclosure, synthetic, provenance
    )


def _aligned(synthetic: Graph, real: Graph) -> Graph:
    """The synthetic graph with the real one's column names and classes, and no other features."""
    spelt = dict(
        zip(
            match_columns(synthetic.nodes.columns, real.nodes.columns),
            real.nodes.columns,
            strict=True,
        )
    )
    common = {name for own, name in spelt.items() if own is not None} - {real.roles.id}
    if real.feature_columns and not common:
        raise InputError(
            f"The synthetic graph has {listing(synthetic.nodes.columns)}, and none is a column of "
            "the real graph. Give the real graph that it was made from."
        )
    nodes = synthetic.nodes.rename(columns=spelt)
    other = tuple(nodes.columns.difference(real.feature_columns))
    labels = None
    if real.labels is not None and real.roles.label in nodes:
        labels = real.labels.of_later(nodes[real.roles.label], real.roles.unlabelled)
    return replace(synthetic, nodes=nodes, roles=replace(real.roles, drop=other), labels=labels)


def _seen_part(real: Graph, seen: Graph | None) -> _Seen:
    everything = np.ones(len(real), bool)
    if seen is None:
        return _Seen(everything, everything, np.ones(real.edge_count, bool))
    if real.roles.id is None and len(seen) != len(real):
        raise InputError(
            "--seen has fewer nodes, and no id column to find them by. Add one to both."
        )
    rows = positions(seen.ids, real.ids)
    if (rows < 0).any():
        raise InputError(
            f"The --seen graph has id '{seen.ids[rows.argmin()]}', which the real graph lacks. "
            "It must be a part of the real graph."
        )
    nodes, labels = ~everything, ~everything
    nodes[rows] = True
    labels[rows] = seen.labels is not None and seen.labels.known
    adjacency = adjacency_of(rows[seen.pairs], len(real))
    return _Seen(nodes, labels, linked(adjacency, real.pairs[:, 0], real.pairs[:, 1]))


def _trial(
    synthetic: Graph, real: Graph, seen: _Seen, encoder: Encoder, seed: int, device: torch.device
) -> tuple[NodeTrial | LinkTrial | None, bool]:
    rng = np.random.default_rng(seed)

    def held_out(among: Mask, was_seen: Mask, share: float) -> tuple[Ints, bool]:
        unseen, rows = np.flatnonzero(among & ~was_seen), rng.permutation(np.flatnonzero(among))
        return (
            (rng.permutation(unseen), False)
            if len(unseen)
            else (rows[: int(share * len(rows))], True)
        )

    if real.labels is not None:
        test, test_seen = held_out(real.labels.known, seen.labels, _TEST_LABELS)
        trial = NodeTrial(real, test, seed, device)
        taught = (graph.labels for graph in (synthetic, trial.teacher))
        usable = all(labels is not None and learnable(labels.codes) for labels in taught)
        return trial if usable else None, test_seen
    test, test_seen = held_out(np.ones(real.edge_count, bool), seen.edges, _TEST_EDGES)
    teacher = real.with_pairs(np.delete(real.pairs, test, axis=0))
    if min(teacher.edge_count, synthetic.edge_count) < _LEAST_EDGES:
        return None, test_seen
    pairs, truth = with_non_edges(real, real.pairs[test[:MOST_TEST_EDGES]], rng)
    return LinkTrial(teacher, pairs, truth, encoder, seed, device), test_seen


def _utility(
    trial: NodeTrial | LinkTrial, synthetic: Graph, brief: bool, rng: np.random.Generator
) -> dict[str, dict[str, Judged]]:
    real = trial.teacher
    teachers = {"synthetic": synthetic, "real": real}
    if not brief:
        teachers["shuffled"] = real.with_pairs(rng.permutation(real.pairs.ravel()).reshape(-1, 2))
    utility = {
        model: {name: trial.score(model, teacher) for name, teacher in teachers.items()}
        for model in track(trial.models[: 1 if brief else None], "Training the judges")
    }
    if not brief and "graph network" in utility:
        utility["graph network"]["untrained"] = trial.score("graph network", real, trained=False)
    return utility
