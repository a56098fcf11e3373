"""How good and how fair a set of decisions is."""

from dataclasses import asdict, dataclass
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.groups import Groups
from evengraph.graph.labels import Labels
from evengraph.graph.spelling import Value
from evengraph.measure.counts import Counts, share
from evengraph.measure.criteria import GAP_NAMES, Rate
from evengraph.measure.gaps import DRAWS, FEW, Estimate, Gap, gap, proportion


@dataclass(frozen=True, eq=False)
class ClassMeasures:
    """One class against the rest."""

    value: Value
    counts: Counts
    gaps: dict[Rate, Gap]

    @property
    def ratio(self) -> float:
        """The lowest selection rate over the highest."""
        rates = self.counts.rates("selection")
        return float(share(rates.min(), rates.max())) if len(rates) > 1 else nan

    def figures(self, names: tuple[str, ...]) -> dict[str, Any]:
        rates: dict[str, dict[str, Any]] = {name: {} for name in names}
        for rate in GAP_NAMES:
            for name, hits, total in zip(names, *self.counts.fraction(rate), strict=True):
                rates[name][f"{rate}_rate"] = asdict(proportion(hits, total)) | {"of": total}
        gaps = {GAP_NAMES[rate]: asdict(found) for rate, found in self.gaps.items()}
        return {"groups": rates, "selection_ratio": self.ratio} | gaps


@dataclass(frozen=True)
class Calibration:
    """Whether a group's scores mean what they say: its mean score beside its positive share."""

    mean_score: float
    positive_share: float
    auc: float


@dataclass(frozen=True, eq=False)
class DecisionMeasures:
    groups: tuple[str, ...]
    decided: int
    labelled: int
    accuracy: Estimate
    balanced_accuracy: float
    majority_rate: float  # the accuracy of the best constant
    auc: float
    constant: bool
    classes: tuple[ClassMeasures, ...]
    calibration: dict[str, Calibration]

    def worst(self, rate: Rate) -> ClassMeasures:
        """The class with the largest gap; an undefined gap may hide any size, so it comes first."""
        return max(self.classes, key=lambda one: np.nan_to_num(one.gaps[rate].value, nan=2))

    def gap(self, rate: Rate) -> Gap:
        return self.worst(rate).gaps[rate]

    @property
    def rough(self) -> list[str]:
        """Groups whose intervals are rough: few nodes, or a rate of exactly 0 or 1."""
        rough = np.zeros(len(self.groups), bool)
        for one in self.classes:
            for hits, totals in map(one.counts.fraction, GAP_NAMES):
                rough |= (totals > 0) & ((totals < FEW) | (hits == 0) | (hits == totals))
        return [name for name, flagged in zip(self.groups, rough, strict=True) if flagged]

    def figures(self) -> dict[str, Any]:
        gaps = {name: asdict(self.gap(rate)) for rate, name in GAP_NAMES.items()}
        errors = [self.gap("true_positive"), self.gap("false_positive")]
        odds = max(errors, key=lambda one: np.nan_to_num(one.value, nan=2))
        by_class = {one.value: one.figures(self.groups) for one in self.classes}
        detail = {"classes": by_class} if len(by_class) > 1 else by_class[self.classes[0].value]
        return {
            "decided": self.decided,
            "labelled": self.labelled,
            "accuracy": self.accuracy.value,
            "accuracy_interval": {"low": self.accuracy.low, "high": self.accuracy.high},
            "balanced_accuracy": self.balanced_accuracy,
            "majority_rate": self.majority_rate,
            "auc": self.auc,
            "constant": self.constant,
            **detail,
            **gaps,
            "odds_gap": asdict(odds),
            "calibration": {name: asdict(one) for name, one in self.calibration.items()},
            "rough_intervals": self.rough,
        }


def measure_decisions(
    groups: Groups,
    labels: Labels,
    rows: Ints,
    decisions: Ints,
    scores: Floats | None = None,
    seed: int = 0,
) -> DecisionMeasures:
    """Measures `decisions` (class codes) on the nodes `rows`; `scores` are for the positive class.

    Nodes of unknown group count in accuracy, and unlabelled nodes in selection rates.
    """
    rng = np.random.default_rng(seed)
    truth, group = labels.codes[rows], groups.codes[rows]
    labelled = truth >= 0

    def against_rest(code: int) -> ClassMeasures:
        counts = Counts.of(group, len(groups), decisions == code, truth == code, labelled)
        redrawn = counts.redrawn(DRAWS, rng)
        gaps = {rate: gap(counts, redrawn, rate, groups.names, rng) for rate in GAP_NAMES}
        return ClassMeasures(labels.classes[code], counts, gaps)

    classes = tuple(map(against_rest, labels.measured))
    outcome, said = labels.outcomes(truth[labelled]), labels.outcomes(decisions)
    right = said[labelled] == outcome
    sizes = np.bincount(outcome)
    recalls = np.bincount(outcome, right)[sizes > 0] / sizes[sizes > 0]
    overall, calibration = nan, {}
    if scores is not None and labels.positive is not None and labelled.any():
        scores, group, positive = scores[labelled], group[labelled], outcome == 1
        overall = auc(positive, scores)
        for code in np.unique(group[group >= 0]):
            own, hits = scores[group == code], positive[group == code]
            calibration[groups.names[code]] = Calibration(own.mean(), hits.mean(), auc(hits, own))
    return DecisionMeasures(
        groups=groups.names,
        decided=len(rows),
        labelled=len(outcome),
        accuracy=proportion(int(right.sum()), len(right)),
        balanced_accuracy=float(share(recalls.sum(), len(recalls))),
        majority_rate=float(share(sizes.max(initial=0), len(outcome))),
        auc=overall,
        constant=bool((said == said[0]).all()),
        classes=classes,
        calibration=calibration,
    )


def auc(positive: Mask, scores: Floats) -> float:
    """The chance that a positive outranks a negative; ties count half."""
    hits, misses = int(positive.sum()), int((~positive).sum())
    ranks = pd.Series(scores).rank().to_numpy()
    return float(share(ranks[positive].sum() - hits * (hits + 1) / 2, hits * misses))
