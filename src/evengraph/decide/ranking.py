"""Lists that find links across groups as often as those inside one, and hide no group."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.measure.counts import share
from evengraph.measure.gaps import FEW
from evengraph.measure.links import ACROSS, INSIDE
from evengraph.measure.lists import EXPOSURE_FLOOR, attention

_MOST_LIFT = 12.0  # in log odds
_MARGIN = 0.02  # prices fitted on a sample aim this far above the floor
_PRICE_ROUNDS = 40
_LOW_RECALL = 0.2


@dataclass(frozen=True, eq=False)
class Pools:
    """Scored candidates, a row for each list. An empty place has the chance -1."""

    chances: Floats
    groups: Ints  # of each candidate, or -1
    across: Mask

    def among(self, rows: Ints | Mask) -> Self:
        return replace(self, **{one.name: getattr(self, one.name)[rows] for one in fields(self)})


@dataclass(frozen=True, eq=False)
class TriedPools(Pools):
    """Each row is the pool of one end of a held-out edge, whose other end is wanted."""

    wanted: Ints  # its place in the pool, or -1 if no candidate is the one
    sides: Ints
    stands_for: Floats  # edges across groups are few, so more of them are tried

    @property
    def comparable(self) -> bool:
        return all((self.sides == side).sum() >= 2 * FEW for side in (ACROSS, INSIDE))


@dataclass(frozen=True, eq=False)
class Ranking:
    """A candidate pays its chance, lifted if it is across groups, plus its group's bonus."""

    top: int
    lift: float = 0.0
    bonuses: Floats | None = None

    def pay(self, pools: Pools) -> Floats:
        weights = np.exp(np.minimum([-self.lift, self.lift], 0, dtype=np.float32))
        pay = pools.chances * weights[pools.across.astype(np.uint8)]
        if self.bonuses is not None:
            pay += np.append(self.bonuses, 0).astype(np.float32)[pools.groups]
        return np.where(pools.chances < 0, -1, pay)

    def places(self, pools: Pools) -> Ints:
        """Each list as places in its pool, the best first; -1 where the pool has run out."""
        pay = self.pay(pools)
        places = np.argsort(-pay, axis=1, kind="stable")[:, : self.top]
        return np.where(np.take_along_axis(pay, places, 1) < 0, -1, places)

    def found(self, tried: TriedPools) -> Mask:
        """Whether each list holds the wanted node."""
        pay, wanted = self.pay(tried), tried.wanted[:, None]
        own = np.take_along_axis(pay, wanted, 1)
        ahead = (pay > own) | ((pay == own) & (np.arange(pay.shape[1]) < wanted))
        return (tried.wanted >= 0) & (ahead.sum(axis=1) < self.top)

    def exposure_ratios(self, pools: Pools, node_shares: Floats) -> Floats:
        places = self.places(pools)
        groups = np.where(places < 0, -1, np.take_along_axis(pools.groups, places, 1))
        weights = np.broadcast_to(attention(1 + np.arange(places.shape[1])), places.shape)
        exposure = np.bincount(groups.ravel() + 1, weights.ravel(), len(node_shares) + 1)[1:]
        return np.nan_to_num(share(exposure, exposure.sum() * node_shares), nan=1)


def fit_ranking(
    top: int, tried: TriedPools, sample: Pools, node_shares: Floats, max_gap: float
) -> Ranking:
    """Held-out edges set the lift, and a `sample` of the graph's lists the bonuses, in turns."""
    ranking = Ranking(top)
    for _ in range(2):
        if tried.comparable:
            ranking = _with_equal_recall(ranking, tried, max_gap)
        ranking = with_exposure(ranking, sample, node_shares, EXPOSURE_FLOOR + _MARGIN)
        if ranking.bonuses is None:
            break
    return ranking


def _with_equal_recall(ranking: Ranking, tried: TriedPools, max_gap: float) -> Ranking:
    """A recall gap past the bound is lifted, up or down, to a standard error inside it."""

    def lead(lift: float) -> float:
        found = replace(ranking, lift=lift).found(tried)
        return found[tried.sides == INSIDE].mean() - found[tried.sides == ACROSS].mean()

    recall = replace(ranking, lift=0.0).found(tried).mean()
    # Where few links are found at all, a point would be most of the recall.
    max_gap *= min(1, recall / _LOW_RECALL)
    if abs(unlifted := lead(0)) <= max_gap:
        return replace(ranking, lift=0.0)
    sizes = np.array([(tried.sides == side).sum() for side in (INSIDE, ACROSS)])
    aim = max(max_gap - np.sqrt(recall * (1 - recall) * (1 / sizes).sum()), 0)
    sign, low, high = np.sign(unlifted), 0.0, _MOST_LIFT
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (middle, high) if sign * lead(sign * middle) > aim else (low, middle)
    return replace(ranking, lift=float(sign * high))


def with_exposure(ranking: Ranking, pools: Pools, node_shares: Floats, floor: float) -> Ranking:
    """Small bonuses that bring every group up to the floor, or as near as the pools allow.

    A bonus moves by a factor, which shrinks each time that it overshoots.
    """
    ratios = ranking.exposure_ratios(pools, node_shares)
    if ratios.min(initial=1) >= floor:
        return ranking
    pay = ranking.pay(pools)
    least = max(float(np.median(pay[pay >= 0])), 1e-9) / 100
    bonuses = np.zeros(len(ratios)) if ranking.bonuses is None else ranking.bonuses
    best, best_standing = ranking, (min(ratios.min(), floor), 0.0)
    steps, before = np.where(bonuses > 0, 0.2, 1.0), ratios < floor
    for _ in range(_PRICE_ROUNDS):
        short = ratios < floor
        steps = np.where(short == before, np.minimum(steps * 1.2, 1), steps / 2)
        # A group that has just enough stays put, so that all can be above the floor at once.
        moves = np.select([short, ratios > floor + _MARGIN], [steps, -steps], 0)
        bonuses = np.where(short, bonuses.clip(least), bonuses) * np.exp(moves)
        bonuses, before = np.where(bonuses < least, 0, bonuses.clip(max=2)), short
        trial = replace(ranking, bonuses=bonuses)
        ratios = trial.exposure_ratios(pools, node_shares)
        if (standing := (min(ratios.min(), floor), -(bonuses @ node_shares))) > best_standing:
            best, best_standing = trial, standing
        if ratios.min() >= floor and (ratios[bonuses > 0] <= floor + _MARGIN).all():
            break
    return best
