"""One run of a comparison: a method, trained on a seed's split and measured on held-out data."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from evengraph.errors import InputError
from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.edge_splits import EdgeSplit, asked
from evengraph.graph.graph import Graph
from evengraph.graph.spelling import codes_among, find_column
from evengraph.graph.splits import TEST, TRAIN, VALIDATION, parts_in
from evengraph.measure.criteria import GAP_NAMES
from evengraph.measure.decisions import DecisionMeasures, measure_decisions
from evengraph.measure.links import measure_pairs, sides_of
from evengraph.studies.compare_plan import CONSTANT, Entrant
from evengraph.studies.train import TrainOptions, train

type Figures = dict[str, float | bool | str]

_DEAL = np.array([TRAIN, TEST, TRAIN, VALIDATION])
_PART_WORDS = np.array(["train", "validation", "test", ""])


@dataclass(frozen=True, eq=False)
class Trial(ABC):
    """What all runs share. It is called with an entrant and a seed, perhaps on another machine."""

    graph: Graph
    criterion: str
    split: str | None
    device: str | None

    def __call__(self, job: tuple[Entrant, int]) -> Figures:
        start = time.perf_counter()
        try:
            figures = self._constant(job[1]) if job[0].method == CONSTANT else self._fitted(*job)
        except InputError as error:
            return {"error": str(error)}
        except Exception as error:  # whatever it is, it must not cost the other methods' runs
            return {"error": f"{type(error).__name__}: {error}"}
        return figures | {"seconds": time.perf_counter() - start}

    def _options(self, entrant: Entrant, split: str | None, seed: int) -> TrainOptions:
        return {
            "method": entrant.method,
            "settings": entrant.settings,
            "max_gap": entrant.max_gap,
            "criterion": self.criterion,
            "split": split,
            "seed": seed,
            "device": self.device,
        }

    @abstractmethod
    def _constant(self, seed: int) -> Figures: ...

    @abstractmethod
    def _fitted(self, entrant: Entrant, seed: int) -> Figures: ...


def _figures(validation: DecisionMeasures, test: DecisionMeasures) -> Figures:
    def plain(measured: DecisionMeasures) -> Figures:
        return {
            "accuracy": float(measured.accuracy.value),
            "auc": float(measured.auc),
            **{name: measured.gap(rate).value for rate, name in GAP_NAMES.items()},
            "constant": measured.constant,
        }

    return {
        **plain(test),
        "balanced_accuracy": test.balanced_accuracy,
        "accuracy_noise": (test.accuracy.high - test.accuracy.low) / 4,
        "parity_noise": test.gap("selection").noise,
        "opportunity_noise": test.gap("true_positive").noise,
        **{f"validation_{name}": value for name, value in plain(validation).items()},
    }


@dataclass(frozen=True, eq=False)
class NodeTrial(Trial):
    def __post_init__(self) -> None:
        if self.graph.labels is None:
            raise InputError(
                "Comparing node decisions needs an outcome. Name its column with --label, or "
                "compare link models with --task link."
            )
        held = self.parts(0)[self.graph.labels.known]
        for part in sorted({TRAIN, VALIDATION, TEST} - set(held)):
            remedy = f"Mark some in '{self.split}'" if self.split else "Label more nodes"
            raise InputError(f"No labelled node is left for {_PART_WORDS[part]}. {remedy}.")

    def parts(self, seed: int) -> Ints:
        """The user's split, or a half and two quarters of each group's nodes of each class."""
        graph, labels = self.graph, self.graph.labels
        assert labels is not None
        if self.split is not None:
            column = find_column(graph.nodes.columns, self.split, "The node table")
            return np.where(labels.known, parts_in(graph.nodes[column]), -1)
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(labels.known))
        parts = np.full(len(graph), -1)
        dealt = rows[np.lexsort([labels.codes[rows], graph.groups.codes[rows]])]
        parts[dealt] = np.resize(_DEAL, len(rows))
        return parts

    def _constant(self, seed: int) -> Figures:
        labels, parts = self.graph.labels, self.parts(seed)
        assert labels is not None
        taught = labels.codes[parts == TRAIN]
        outcomes = labels.outcomes(taught)
        commonest = taught[outcomes == np.bincount(outcomes).argmax()][0]
        return self._measured(parts, np.full(len(parts), commonest), np.zeros(len(parts)), seed)

    def _fitted(self, entrant: Entrant, seed: int) -> Figures:
        graph, parts, column = self.graph, self.parts(seed), self.split
        assert graph.labels is not None
        if column is None:
            column = "split" + "_" * max(map(len, graph.nodes.columns))  # no column is as long
            graph = replace(graph, nodes=graph.nodes.assign(**{column: _PART_WORDS[parts]}))
        said = train(graph, **self._options(entrant, column, seed))
        decisions = codes_among(said.predictions["decision"], said.model.classes)
        return self._measured(parts, decisions, said.predictions["score"].to_numpy(), seed)

    def _measured(self, parts: Ints, decisions: Ints, scores: Floats, seed: int) -> Figures:
        groups, labels = self.graph.groups, self.graph.labels
        assert labels is not None
        held = (np.flatnonzero(parts == part) for part in (VALIDATION, TEST))
        return _figures(
            *(measure_decisions(groups, labels, at, decisions[at], scores[at], seed) for at in held)
        )


@dataclass(frozen=True, eq=False)
class LinkTrial(Trial):
    """Training holds out the same edges for the same seed, whatever the method."""

    def __post_init__(self) -> None:
        self._edges(0)  # refuses a graph that cannot be split

    def _edges(self, seed: int) -> EdgeSplit:
        return EdgeSplit.of(self.graph, np.random.default_rng(seed), own=self.split)

    def _constant(self, seed: int) -> Figures:
        edges = self._edges(seed)
        held = (asked(self.graph, part) for part in (edges.folds[0], edges.test))
        nothing = (
            self._measured(pairs, truth, np.zeros_like(truth), np.zeros(len(truth)), seed)
            for pairs, truth in held
        )
        return _figures(*nothing)

    def _fitted(self, entrant: Entrant, seed: int) -> Figures:
        said = train(self.graph, task="link", **self._options(entrant, self.split, seed))
        model, held = said.model, said.fit.validation
        decisions = model.decide(self.graph, held.pairs, held.logits, model.rule)
        validation = self._measured(held.pairs, held.truth, decisions, held.logits, seed)
        return _figures(validation, said.held_out) | {
            "top_half_gap": said.scores.top_half.value,
            "score_parity_gap": said.scores.parity.value,
            "score_opportunity_gap": said.scores.opportunity.value,
        }

    def _measured(
        self, pairs: Ints, truth: Mask, decisions: Mask, scores: Floats, seed: int
    ) -> DecisionMeasures:
        """On as many unlinked pairs as edges, as in the test. Validation has more of them."""
        rows = truth | ((~truth).cumsum() <= truth.sum())
        sides = sides_of(self.graph.groups.codes, *pairs[rows].T)
        return measure_pairs(sides, truth[rows], decisions[rows], scores[rows], seed)
