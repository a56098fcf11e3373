"""The gap between groups in one rate, how sure it is, and what chance alone would give."""

from dataclasses import dataclass
from math import nan, pi, sqrt

import numpy as np
import scipy.sparse as sp

from evengraph.errors import listing
from evengraph.graph.arrays import Floats, Ints
from evengraph.measure.counts import Counts
from evengraph.measure.criteria import Rate

DRAWS = 2000
FEW = 30  # below this denominator an interval is rough
_Z = 1.959964

_LACKS: dict[Rate, str] = {
    "selection": "no node has a decision",
    "true_positive": "no node has a positive label",
    "false_positive": "no node has a negative label",
}


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval; NaN where undefined."""

    value: float = nan
    low: float = nan
    high: float = nan


@dataclass(frozen=True)
class Gap(Estimate):
    noise: float = nan  # the mean gap that equal true rates would show
    noise_95: float = nan  # and the gap that they would pass one time in twenty
    highest: str | None = None
    lowest: str | None = None
    dropped_draws: int = 0  # bootstrap draws in which a rate was undefined
    reason: str | None = None  # why it is undefined

    @property
    def defined(self) -> bool:
        return self.reason is None


def proportion(hits: int, total: int) -> Estimate:
    """Wilson's interval, which stays honest near 0 and 1."""
    if not total:
        return Estimate()
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    return Estimate(hits / total, max(centre - reach, 0.0), min(centre + reach, 1.0))


def gap(
    counts: Counts, redrawn: Counts, rate: Rate, names: tuple[str, ...], rng: np.random.Generator
) -> Gap:
    hits, totals = counts.fraction(rate)
    if len(names) < 2:
        return Gap(reason="there are fewer than two groups")
    if not totals.all():
        empty = [name for name, total in zip(names, totals, strict=True) if not total]
        where = f" in group {listing(empty)}" if totals.any() else ""
        return Gap(reason=_LACKS[rate] + where)
    rates, draws = counts.rates(rate), redrawn.rates(rate)
    draws = draws[~np.isnan(draws).any(axis=1)]
    order = np.argsort(rates, kind="stable")
    return Gap(
        float(np.ptp(rates)),
        *_interval(rates, draws),
        *noise_floor(hits.sum() / totals.sum(), totals, rng),
        highest=names[order[-1]],
        lowest=names[order[0]],
        dropped_draws=DRAWS - len(draws),
    )


def _interval(rates: Floats, draws: Floats) -> tuple[float, float]:
    """Percentiles of the gap itself would never reach 0, so neither form uses them."""
    if not len(draws):
        return 0.0, 1.0
    if len(rates) == 2:
        low, high = np.quantile(draws[:, 0] - draws[:, 1], [0.025, 0.975])
        return max(float(low), -float(high), 0.0), max(float(high), -float(low), 0.0)
    reach = np.quantile(np.ptp(draws - rates, axis=1), 0.95)
    return max(float(np.ptp(rates) - reach), 0.0), min(float(np.ptp(rates) + reach), 1.0)


def noise_floor(rate: float, totals: Ints, rng: np.random.Generator) -> tuple[float, float]:
    """The mean and the 95% point of the gap between groups that share one true rate."""
    if len(totals) == 2:
        error = sqrt(rate * (1 - rate) * (1 / totals).sum())
        return sqrt(2 / pi) * error, min(_Z * error, 1.0)
    gaps = np.ptp(rng.binomial(totals, rate, (DRAWS, len(totals))) / totals, axis=1)
    return float(gaps.mean()), float(np.quantile(gaps, 0.95))


def difference(first: Floats, second: Floats) -> Estimate:
    """The size of the difference between two samples' means, with a normal interval."""
    if not (len(first) and len(second)):
        return Estimate()
    size = abs(float(first.mean()) - float(second.mean()))
    reach = _Z * sqrt(first.var() / len(first) + second.var() / len(second))
    return Estimate(size, max(size - reach, 0.0), min(size + reach, 1.0))


def clustered_shares(parts: sp.csr_array, wholes: Floats) -> list[Estimate]:
    """Each column's sum over the sum of `wholes`, where only whole rows are independent."""
    total = wholes.sum()
    if not total:
        return [Estimate()] * parts.shape[1]
    shares = parts.sum(axis=0) / total
    squares = parts.power(2).sum(axis=0) - 2 * shares * (wholes @ parts)
    reach = _Z * np.sqrt((squares + shares**2 * (wholes @ wholes)).clip(0)) / total
    reach += np.count_nonzero(wholes) < 2  # one row shows nothing of how rows vary
    ends = shares, (shares - reach).clip(0), (shares + reach).clip(max=1)
    return [Estimate(*row) for row in np.column_stack(ends).tolist()]
