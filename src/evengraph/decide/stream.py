"""Decisions one at a time that keep long-run parity, after LoTFair (Du et al., 2024).

Each ordered pair of groups has a queue, which grows while the first is accepted more often than
the bound allows. Queues raise the threshold of the group ahead and lower that of the one behind.
"""

from dataclasses import dataclass, field
from math import isfinite, nan

import numpy as np
import pandas as pd

from evengraph.errors import InputError
from evengraph.graph.arrays import Floats
from evengraph.graph.groups import MOST_GROUPS
from evengraph.graph.spelling import Value, key, plain
from evengraph.measure.criteria import check_max_gap

MAX_GAP = 0.02
STEP = 0.002


@dataclass
class Tally:
    """One decision maker's record."""

    accepted: dict[str, int] = field(default_factory=dict)  # by group
    expected_right: float = 0.0  # if the scores are calibrated
    right: int = 0  # among the arrivals with an outcome

    def add(self, group: str | None, accept: bool, score: float, outcome: bool | None) -> None:
        if group is not None:
            self.accepted[group] = self.accepted.get(group, 0) + accept
        self.expected_right += score if accept else 1 - score
        self.right += accept == outcome


class FairStream:
    """Accepts or rejects each arrival at once. Its memory does not grow with their number.

    A larger `step` closes the gap sooner, and costs accuracy.
    """

    def __init__(self, max_gap: float = MAX_GAP, step: float = STEP) -> None:
        check_max_gap(max_gap)
        if not (isfinite(step) and step > 0):
            raise InputError(f"--step {step:g} must be above 0. The default is {STEP}.")
        self.max_gap, self.step = max_gap, step
        self.rows = self.labelled = self.changed = 0
        self.fair, self.plain = Tally(), Tally()  # the plain one accepts any score above a half
        self.groups: list[str] = []  # each as it was first spelt
        self._codes: dict[str, int] = {}
        self._arrivals: Floats = np.zeros(0)
        self._rates: Floats = np.zeros(0)
        self._totals: Floats = np.zeros((0, 0))  # each pair's gap in rates, times the arrivals
        self.queues: Floats = np.zeros((0, 0))

    def decide(self, score: float, group: Value | None, outcome: bool | None = None) -> bool:
        """`score` is the chance of the positive outcome. Without a group, it alone decides.

        An `outcome` serves only to count the accuracy.
        """
        if not 0 <= score <= 1:
            raise InputError(f"the score {score:g} is not a chance. Give one from 0 to 1.")
        code, plain_accept = self._code(group), bool(score > 0.5)
        accept = plain_accept if code is None else self._decide(score, code)
        name = None if code is None else self.groups[code]
        self.fair.add(name, accept, score, outcome)
        self.plain.add(name, plain_accept, score, outcome)
        self.rows += 1
        self.labelled += outcome is not None
        self.changed += accept != plain_accept
        return accept

    @property
    def arrivals(self) -> dict[str, int]:
        return dict(zip(self.groups, map(int, self._arrivals), strict=True))

    @property
    def gap(self) -> float:
        """The highest acceptance rate so far less the lowest; NaN until two groups have come."""
        return float(np.ptp(self._rates)) if len(self.groups) > 1 else nan

    def _decide(self, score: float, code: int) -> bool:
        arrivals, rates = self._arrivals, self._rates
        arrivals[code] += 1
        time = arrivals.sum()
        # A queue weighs by the other group's share (scaled to 1 for two equal groups). Unweighted,
        # thresholds swing with the number of groups, and one stray arrival can turn a large group.
        lead = (self.queues[code] - self.queues[:, code]).clip(-1, 1)
        accept = bool(2 * score - 1 > 4 * (arrivals / time) @ lead)
        rates[code] += (accept - rates[code]) / arrivals[code]
        totals = time * (rates[:, None] - rates)
        self.queues = np.maximum(
            0, self.queues + self.step * (totals - self._totals - self.max_gap)
        )
        self._totals = totals
        return accept

    def _code(self, group: Value | None) -> int | None:
        if pd.isna(group) or not (name := key(group)):
            return None
        if name not in self._codes:
            if len(self.groups) == MOST_GROUPS:
                raise InputError(
                    f"'{group}' is one group more than the limit of {MOST_GROUPS}. Merge small "
                    "groups, or name another column in --sensitive."
                )
            self._codes[name] = len(self.groups)
            self.groups.append(str(plain(group)))
            self._arrivals, self._rates, self.queues, self._totals = (
                np.pad(array, (0, 1))
                for array in (self._arrivals, self._rates, self.queues, self._totals)
            )
        return self._codes[name]
