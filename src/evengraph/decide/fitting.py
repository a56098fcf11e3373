"""Finding the prices that give the most accurate decisions within a bound."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd

from evengraph.decide.rule import TEMPERATURE, Rule, tie_breaks, weights_for
from evengraph.errors import InputError
from evengraph.graph.arrays import Floats, Ints, one_hot
from evengraph.graph.descent import descend
from evengraph.measure.criteria import CRITERIA, Rate
from evengraph.measure.gaps import FEW, noise_floor

_ROUNDS = 24
_CLOSE = 2e-4  # a gap this near the bound has no accuracy left to give
_COST_OF_CHANCE = 0.01  # the most accuracy that is spent on a gap that is only chance
_SHIFTS = np.linspace(-0.6, 0.6, 61)
_MOST_PRICE = 50.0
_LEAST_GAIN = 0.05  # of the unbounded gain over a constant; less is a constant in all but name


def large_groups(groups: Ints) -> Ints:
    """The groups with enough of these nodes for their rates to mean something."""
    return np.flatnonzero(np.bincount(groups[groups >= 0]) >= FEW)


@dataclass(frozen=True, eq=False)
class Batch:
    """The nodes, or pairs, that a rule is fitted on."""

    ids: pd.Index
    worth: Floats  # the chance that each option is right, as the model sees it
    true_worth: Floats  # the same, corrected for the true group
    membership: Floats  # the chance of each group, as the model sees it
    groups: Ints  # the true group, or -1
    positive: int | None
    seed: int
    counts_as: Floats | float = 1.0  # each row's weight; their mean is 1

    @cached_property
    def bounded_groups(self) -> Ints:
        return large_groups(self.groups)

    @cached_property
    def ties(self) -> Floats:
        return tie_breaks(self.ids, self.worth.shape[1], self.seed)

    @property
    def constant_accuracy(self) -> float:
        return float((self.worth.T * self.counts_as).mean(axis=1).max())

    def among(self, rows: Ints) -> Batch:
        by_node = ("ids", "worth", "true_worth", "membership", "groups")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_node})

    def accuracy(self, options: Ints) -> float:
        """The expected share of right decisions."""
        right = np.take_along_axis(self.worth, options[:, None], axis=1)[:, 0]
        return float((right * self.counts_as).mean())


@dataclass(frozen=True, eq=False)
class Solution:
    rule: Rule
    gaps: dict[Rate, float]  # on the batch, among the bounded groups; expected, except for parity
    accuracy: float
    within_bound: bool = True


def fit_rule(batch: Batch, criterion: str, max_gap: float) -> Solution | None:
    """The best rule found within the bound, or None if only a constant seems to meet it.

    Error rates are only estimates. Where the groups cannot be told apart well enough to bring one
    within the bound at a small cost, a rule is accepted whose excess is no more than chance.
    """
    dual = _Dual(batch, CRITERIA[criterion])
    free, _ = dual.outcome(np.zeros(dual.shape))
    if max(free.gaps.values()) <= max_gap:
        return free
    constant = batch.constant_accuracy
    useful = constant + _LEAST_GAIN * (free.accuracy - constant)

    def best_of(solutions: Iterable[Solution]) -> Solution | None:
        within = (one for one in solutions if max(one.gaps.values()) <= max_gap)
        best = max(within, key=lambda one: one.accuracy, default=None)
        return best if best and best.accuracy > useful else None

    tried = list(_corrections(dual, max_gap))
    best, cheap = best_of(tried), max(tried[0].accuracy - _COST_OF_CHANCE, useful)
    if best is None or best.accuracy < cheap:
        chance = dual.chance_gaps(free.rule)
        near = [
            one
            for one in (free, *tried)
            if one.accuracy > cheap
            and all(one.gaps[rate] <= max_gap + chance[rate] for rate in chance)
        ]
        if near:
            return replace(min(near, key=lambda one: max(one.gaps.values())), within_bound=False)
        # Chance falls otherwise at another common threshold.
        shifted = (dual.shifted(one.rule, shift) for one in (free, tried[0]) for shift in _SHIFTS)
        best = best_of([*tried, *shifted])
    return best


def _corrections(dual: _Dual, max_gap: float) -> Iterator[Solution]:
    """The dual sees guessed groups and smoothed decisions, so each round aims off by its error."""
    multipliers: Floats = np.zeros(dual.shape)
    offset, aim, met = np.zeros(dual.shape), np.full(dual.shape[0], float(max_gap)), False
    for done in range(_ROUNDS):
        multipliers = dual.solve(multipliers, aim, offset)
        found, rates = dual.outcome(multipliers)
        yield found
        excess = np.ptp(rates, axis=1) - max_gap
        met |= bool(excess.max() <= 0)
        if met and (done >= _ROUNDS // 3 or -_CLOSE <= excess.max() <= 0):
            return
        offset += (rates - dual.rates(multipliers)[1] - offset) * (1 if done < 2 else 0.5)
        if done >= 3:
            aim = (aim - (excess > 0) * (excess / 2 + _CLOSE)).clip(0)


def solved(batch: Batch, criterion: str, max_gap: float, hint: str = "") -> Solution:
    """As `fit_rule`, but a bound that only a constant meets is an error."""
    solution = fit_rule(batch, criterion, max_gap)
    if solution is None:
        raise InputError(
            f"With --criterion {criterion}, no rule better than a constant was found within "
            f"--max-gap {max_gap:g}. The tightest useful bound is --max-gap "
            f"{tightest_useful(batch, criterion, max_gap):g}.{hint}"
        )
    return solution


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
        self.true_weights = self.true_weights * batch.counts_as
        self.counted = self.weights * batch.counts_as
        self.masses = (self.counted @ self.guessed.T).clip(1e-9)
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
        value = temperature * ((top + np.log(total)) * self.batch.counts_as).mean()
        return value, (chosen * self.counted) @ self.guessed.T / self.masses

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
            flat = descend(
                objective,
                flat,
                args=(temperature,),
                bounds=[(-_MOST_PRICE, _MOST_PRICE)] * flat.size,
                options={"maxiter": 200, "ftol": 1e-13, "gtol": 2e-5},
            )
        return centred(flat.reshape(self.shape)) * unit

    def outcome(self, multipliers: Floats) -> tuple[Solution, Floats]:
        prices = self.free_rule.prices.copy()
        prices[:, self.batch.bounded_groups] = self.prices(multipliers)
        return self._measured(replace(self.free_rule, prices=prices))

    def shifted(self, rule: Rule, shift: float) -> Solution:
        """The rule with every group's threshold moved alike."""
        prices = rule.prices.copy()
        prices[0] += shift
        return self._measured(replace(rule, prices=prices))[0]

    def chance_gaps(self, rule: Rule) -> dict[Rate, float]:
        """How far chance alone takes each gap. Parity is exact on the batch, so it gets nothing."""
        gaps: dict[Rate, float] = {}
        sizes = (self.true_weights @ self.actual).round().clip(1).astype(int)
        for (_, rate), rates, totals in zip(
            rule.bounded, self._measured(rule)[1], sizes, strict=True
        ):
            pooled = float(np.average(rates, weights=totals).clip(0, 1))
            floor = (
                0
                if rate == "selection"
                else noise_floor(pooled, totals, np.random.default_rng(0))[1]
            )
            gaps[rate] = max(gaps.get(rate, 0.0), floor)
        return gaps

    def _measured(self, rule: Rule) -> tuple[Solution, Floats]:
        """What a rule really decides, and the true groups' rates."""
        batch = self.batch
        options = rule.options(batch.worth, batch.membership, batch.ties)
        hits = (self.true_weights * (options == self.option[:, None])) @ self.actual
        rates = hits / (self.true_weights @ self.actual).clip(1e-9)
        gaps: dict[Rate, float] = {}
        for (_, rate), row in zip(rule.bounded, rates, strict=True):
            gaps[rate] = max(gaps.get(rate, 0.0), float(np.ptp(row)))
        return Solution(rule, gaps, batch.accuracy(options)), rates
