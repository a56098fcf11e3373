"""Finding the prices that give the most accurate decisions within a bound."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from evengraph.decide.rule import TEMPERATURE, Rule, tie_breaks, weights_for
from evengraph.graph.arrays import Floats, Ints, one_hot
from evengraph.measure.criteria import CRITERIA, Rate
from evengraph.measure.gaps import FEW

_ROUNDS = 24
_CLOSE = 2e-4  # a gap this near the bound has no accuracy left to give
_MOST_PRICE = 50.0
_LEAST_GAIN = 0.05  # of the unbounded gain over a constant; less is a constant in all but name


@dataclass(frozen=True, eq=False)
class Batch:
    """The nodes that a rule is fitted on."""

    ids: pd.Index
    worth: Floats  # the chance that each option is right, as the model sees it
    true_worth: Floats  # the same, corrected for the true group
    membership: Floats  # the chance of each group, as the model sees it
    groups: Ints  # the true group, or -1
    positive: int | None
    seed: int

    @cached_property
    def bounded_groups(self) -> Ints:
        """The groups with enough nodes here for their rates to mean something."""
        sizes = np.bincount(self.groups[self.groups >= 0], minlength=self.membership.shape[1])
        return np.flatnonzero(sizes >= FEW)

    @cached_property
    def ties(self) -> Floats:
        return tie_breaks(self.ids, self.worth.shape[1], self.seed)

    def among(self, rows: Ints) -> Batch:
        by_node = ("ids", "worth", "true_worth", "membership", "groups")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_node})

    def accuracy(self, options: Ints) -> float:
        """The expected share of right decisions."""
        return float(np.take_along_axis(self.worth, options[:, None], axis=1).mean())


@dataclass(frozen=True, eq=False)
class Solution:
    rule: Rule
    gaps: dict[Rate, float]  # on the batch, among the bounded groups; expected, except for parity
    accuracy: float


def fit_rule(batch: Batch, criterion: str, max_gap: float) -> Solution | None:
    """The best rule found within the bound, or None if only a constant seems to meet it."""
    dual = _Dual(batch, CRITERIA[criterion])
    multipliers: Floats = np.zeros(dual.shape)
    offset = np.zeros(dual.shape)
    free, _ = dual.outcome(multipliers)
    if max(free.gaps.values()) <= max_gap:
        return free
    constant = batch.worth.mean(axis=0).max()
    useful = constant + _LEAST_GAIN * (free.accuracy - constant)
    best, aim = None, np.full(len(offset), float(max_gap))
    for done in range(_ROUNDS):
        multipliers = dual.solve(multipliers, aim, offset)
        found, rates = dual.outcome(multipliers)
        excess = np.ptp(rates, axis=1) - max_gap
        if excess.max() <= 0 and found.accuracy > (best.accuracy if best else useful):
            best = found
        if best and (done >= _ROUNDS // 3 or -_CLOSE <= excess.max() <= 0):
            break
        # The dual sees guessed groups and smoothed decisions, so aim off by what it misjudged.
        offset += (rates - dual.rates(multipliers)[1] - offset) * (1 if done < 2 else 0.5)
        if done >= 3:
            aim = (aim - (excess > 0) * (excess / 2 + _CLOSE)).clip(0)
    return best


def tightest_useful(batch: Batch, criterion: str, too_tight: float) -> float:
    """A bound, in whole tenths of a point, that `fit_rule` meets while one a tenth less fails."""
    low, high = int(too_tight * 1000), 1000
    while high - low > 1:
        middle = min(ceil((low + high) / 2), 2 * low + 4)
        low, high = (low, middle) if fit_rule(batch, criterion, middle / 1000) else (middle, high)
    return high / 1000


class _Dual:
    """The smoothed Lagrangian dual. It is convex, with one multiplier for each rate and group."""

    def __init__(self, batch: Batch, rates: tuple[Rate, ...]) -> None:
        self.batch = batch
        options = range(batch.worth.shape[1]) if batch.positive is None else (1,)
        bounded = tuple((option, rate) for option in options for rate in rates)
        groups = batch.bounded_groups
        self.shape = (len(bounded), len(groups))
        self.option = np.array([option for option, _ in bounded])
        self.free_rule = Rule(
            bounded, np.zeros((len(bounded), batch.membership.shape[1])), batch.positive, batch.seed
        )
        # Nodes lie along the last axis, which keeps the sums over options fast.
        self.worth = np.ascontiguousarray(batch.worth.T)
        self.guessed = np.ascontiguousarray(batch.membership[:, groups].T)
        self.actual = one_hot(batch.groups, batch.membership.shape[1])[:, groups]
        self.weights, self.true_weights = (
            np.stack([weights_for(rate, worth[:, option]) for option, rate in bounded])
            for worth in (batch.worth, batch.true_worth)
        )
        self.masses = (self.weights @ self.guessed.T).clip(1e-9)
        self.by_option = one_hot(self.option, len(self.worth)).T

    def prices(self, multipliers: Floats) -> Floats:
        return multipliers * self.worth.shape[1] / self.masses

    def rates(self, multipliers: Floats, temperature: float = TEMPERATURE) -> tuple[float, Floats]:
        """The smoothed best pay per node, and the rates as the model sees them."""
        costs = self.weights * (self.prices(multipliers) @ self.guessed)
        pay = (self.worth - self.by_option @ costs) / temperature
        top = pay.max(axis=0)
        odds = np.exp((pay - top).clip(-50))
        total = odds.sum(axis=0)
        chosen = odds[self.option] / total
        value = temperature * (top + np.log(total)).mean()
        return value, (chosen * self.weights) @ self.guessed.T / self.masses

    def solve(self, start: Floats, aim: Floats, offset: Floats) -> Floats:
        # In these units a step moves a small group's threshold about as far as a large one's.
        unit = self.masses.min(axis=1, keepdims=True) / self.worth.shape[1]
        corner = 1e-4 * unit

        def centred(values: Floats) -> Floats:
            return values - values.mean(axis=1, keepdims=True)

        def objective(flat: Floats, temperature: float) -> tuple[float, Floats]:
            multipliers = centred(flat.reshape(self.shape)) * unit
            value, rates = self.rates(multipliers, temperature)
            size = np.hypot(multipliers, corner)
            value += (aim[:, None] / 2 * size - offset * multipliers).sum()
            slope = aim[:, None] / 2 * multipliers / size - offset - rates
            return value / unit.min(), (centred(slope) * unit).ravel() / unit.min()

        flat = (start / unit).ravel()
        for temperature in (TEMPERATURE,) if start.any() else (20 * TEMPERATURE, TEMPERATURE):
            flat = minimize(
                objective,
                flat,
                (temperature,),
                method="L-BFGS-B",
                jac=True,
                bounds=[(-_MOST_PRICE, _MOST_PRICE)] * flat.size,
                options={"maxiter": 200, "ftol": 1e-13, "gtol": 2e-5},
            ).x
        return centred(flat.reshape(self.shape)) * unit

    def outcome(self, multipliers: Floats) -> tuple[Solution, Floats]:
        """What the rule with these multipliers really decides, and the true groups' rates."""
        batch, prices = self.batch, self.free_rule.prices.copy()
        prices[:, batch.bounded_groups] = self.prices(multipliers)
        rule = replace(self.free_rule, prices=prices)
        options = rule.options(batch.worth, batch.membership, batch.ties)
        hits = (self.true_weights * (options == self.option[:, None])) @ self.actual
        rates = hits / (self.true_weights @ self.actual).clip(1e-9)
        gaps: dict[Rate, float] = {}
        for (_, rate), row in zip(rule.bounded, rates, strict=True):
            gaps[rate] = max(gaps.get(rate, 0.0), float(np.ptp(row)))
        return Solution(rule, gaps, batch.accuracy(options)), rates
