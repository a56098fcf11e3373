"""Link decisions, compared between pairs inside a group and pairs across groups."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.groups import Groups
from evengraph.graph.labels import Labels
from evengraph.measure.decisions import DecisionMeasures, measure_decisions
from evengraph.measure.gaps import Estimate, Gap, difference

ACROSS, INSIDE = 0, 1
SIDES = ("pairs across groups", "pairs inside a group")

# Scores are flattened if they lie this close together, and their order shows a far larger gap.
_NARROW, _FAR_LARGER = 0.15, 3.0


def sides_of(groups: Ints, first: Ints, second: Ints) -> Ints:
    """ACROSS or INSIDE for each pair, and -1 where a group is unknown."""
    first, second = groups[first], groups[second]
    return np.where((first < 0) | (second < 0), -1, first == second).astype(np.int8)


def measure_pairs(
    sides: Ints, truth: Ints, decisions: Mask, scores: Floats | None = None, seed: int = 0
) -> DecisionMeasures:
    """`truth` is 1 for an edge, 0 for a non-edge and -1 where it is not known."""
    return measure_decisions(
        Groups(SIDES, sides.astype(int)),
        Labels(("no link", "link"), truth.astype(int), 1),
        np.arange(len(sides)),
        decisions.astype(int),
        scores,
        seed,
    )


def top_half(scores: Floats, rng: np.random.Generator) -> Mask:
    """The better-scored half; a lottery settles ties."""
    return np.argsort(np.lexsort([rng.random(len(scores)), scores])) >= len(scores) / 2


@dataclass(frozen=True, eq=False)
class ScoreGaps:
    """The published tables' gaps in mean score, and one that no rescaling of scores can move."""

    parity: Estimate
    opportunity: Estimate
    top_half: Gap  # in the share of pairs that are among the better-scored half
    spread: float
    logits: bool  # whether the scores left 0 to 1, and so went through a sigmoid

    @property
    def flattened(self) -> bool:
        """Whether the score gap is small only because all scores are nearly alike."""
        least = max(_FAR_LARGER * self.parity.value, self.top_half.noise_95)
        return bool(self.spread < _NARROW and self.top_half.value > least)

    def figures(self) -> dict[str, Any]:
        return {
            "score_parity_gap": asdict(self.parity),
            "score_opportunity_gap": asdict(self.opportunity),
            "top_half_gap": asdict(self.top_half),
            "spread": self.spread,
            "flattened": self.flattened,
        }


def measure_scores(sides: Ints, truth: Ints, scores: Floats, seed: int = 0) -> ScoreGaps:
    better = top_half(scores, np.random.default_rng(seed))
    logits = bool(scores.min() < 0 or scores.max() > 1)
    chances = expit(scores) if logits else scores

    def gap(among: Mask | bool) -> Estimate:
        return difference(*(chances[(sides == side) & among] for side in (ACROSS, INSIDE)))

    ranked = measure_pairs(sides, truth, better, seed=seed).gap("selection")
    return ScoreGaps(gap(True), gap(truth == 1), ranked, float(chances.std()), logits)
