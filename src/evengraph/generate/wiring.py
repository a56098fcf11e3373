"""Stage three: edges, by undoing a noise that erases them. No step looks at all pairs.

At each step, nodes that lack edges each weigh a few candidates. The weights are solved anew, so
that the graph keeps to the pattern that the real one shows with as many edges erased.
"""

import os

import numpy as np
import scipy.sparse as sp
from scipy.optimize import minimize

from evengraph.generate.likeness import nearest
from evengraph.generate.pattern import Pattern, Traits, mixing
from evengraph.generate.schedule import Schedule
from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.edges import adjacency_of
from evengraph.graph.neighbours import linked, random_neighbours, shared_neighbours
from evengraph.progress import track

_SCHEDULE = Schedule(int(os.environ.get("WS", 23)))
_RETRIES = 6  # further steps, for the edges that were refused
_NEAR, _TWO_STEPS, _ANYWHERE = 6, 6, 4  # candidates of each kind
_WALKS = 16
_NEAR_LIST = 64
_SOLVED_ON = 2000  # nodes of a step that its weights are solved on
_RIDGE = float(os.environ.get("RI", 1e-3))
_STRETCH = float(
    os.environ.get("SR", 0.98)
)  # of the way from an average choice to the most extreme one
_PROBES = 8  # neighbours asked, to estimate how many a pair shares
_CLOSING = float(
    os.environ.get("CL", 2.1)
)  # erasing at random leaves keep³ of the triangles; aiming higher leaves time to miss


def wire(traits: Traits, pattern: Pattern, rng: np.random.Generator) -> Ints:
    """Edges as (m, 2) row numbers. No node gets more than its degree."""
    growth = _Growth(traits, pattern, rng)
    for share in track([*_SCHEDULE.restored, *[1.0] * _RETRIES], "Drawing the edges"):
        growth.step(share)
    return growth.pairs


class _Growth:
    def __init__(self, traits: Traits, pattern: Pattern, rng: np.random.Generator) -> None:
        self.traits, self.pattern, self.rng = traits, pattern, rng
        self.missing = traits.nodes.degrees.copy()
        self.goal = self.missing.sum() // 2
        self.pairs = np.empty((0, 2), np.int64)
        self.adjacency = adjacency_of(self.pairs, len(self.missing))
        self.sorts = [
            sort.clip(max=len(shares) - 1)
            for sort, shares in zip(traits.sorts(), pattern.mixings, strict=False)
        ]
        self.totals = np.zeros(len(pattern.likenesses) + len(pattern.closures))
        learnt, plain = traits.views
        both = np.hstack([learnt * np.float32(os.environ.get("MIX", 0.5)), plain])
        self.near = np.hstack([nearest(one, _NEAR_LIST // 2, rng) for one in (learnt, both)])

    def step(self, share: float) -> None:
        count = round(share * self.goal) - len(self.pairs)
        if count <= 0:
            return
        stubs = np.repeat(np.arange(len(self.missing)), self.missing)
        nodes = self.rng.choice(stubs, count, replace=False)
        partners, odds = self._candidates(nodes, stubs)
        usable = np.isfinite(odds).any(axis=1)
        nodes, partners, odds = nodes[usable], partners[usable], odds[usable]
        if not len(nodes):
            return
        shared = np.zeros(partners.shape)
        free = np.nonzero(np.isfinite(odds))
        shared[free] = self._shared(nodes[free[0]], partners[free])
        figures = np.stack(
            self.traits.likenesses(nodes, partners)
            + self.traits.closures(nodes[:, None], partners, shared)
        )
        odds += self._tilt(nodes, partners, odds, figures)
        choice = (odds + self.rng.gumbel(size=odds.shape)).argmax(axis=1)
        pairs = np.column_stack([nodes, partners[np.arange(len(nodes)), choice]])
        taken = self._accepted(pairs)
        self._add(pairs[taken], figures[: len(self.pattern.likenesses), taken, choice[taken]])

    def _candidates(self, nodes: Ints, stubs: Ints) -> tuple[Ints, Floats]:
        """Partners that are alike, two steps away, or anywhere; and the log odds of each."""
        rng, walked = self.rng, np.tile(nodes[:, None], _WALKS)
        for _ in range(2):
            walked = random_neighbours(self.adjacency, walked, rng)
        anywhere = rng.choice(stubs, (len(nodes), _ANYWHERE))
        pools = ((self.near[nodes], _NEAR), (walked, _TWO_STEPS), (anywhere, _ANYWHERE))
        partners, free = zip(*(self._open(nodes, *pool) for pool in pools), strict=True)
        return np.hstack(partners), np.where(np.hstack(free), 0.0, -np.inf)

    def _open(self, nodes: Ints, pool: Ints, count: int) -> tuple[Ints, Mask]:
        """Draws from each node's pool, by missing degree, and says which draws it can link to."""
        room = self.missing[pool] * (pool != nodes[:, None])
        asked = np.nonzero(room)
        room[asked] *= ~linked(self.adjacency, nodes[asked[0]], pool[asked])
        drawn = np.argsort(-room / self.rng.standard_exponential(pool.shape))[:, :count]
        return np.take_along_axis(pool, drawn, 1), np.take_along_axis(room, drawn, 1) > 0

    def _shared(self, first: Ints, second: Ints) -> Floats:
        return shared_neighbours(self.adjacency, first, second, _PROBES, self.rng)

    def _tilt(self, nodes: Ints, partners: Ints, odds: Floats, figures: Floats) -> Floats:
        """The least change of the odds that brings the totals back to the pattern."""
        pattern, after = self.pattern, len(self.pairs) + len(nodes)
        closed = pattern.closures * self.goal * (after / self.goal) ** _CLOSING
        due = np.concatenate([pattern.likenesses * after, closed])
        offered = np.where(np.isfinite(odds), figures, np.nan)[:, :_SOLVED_ON]
        usual, scale = np.nanmean(offered, axis=2).mean(axis=1), np.nanstd(offered, axis=(1, 2))
        scale = np.where(scale > 1e-9, scale, 1)
        # What these candidates cannot make up is left for later steps.
        ends = (extreme(offered, axis=2).mean(axis=1) for extreme in (np.nanmin, np.nanmax))
        limits = [usual + _STRETCH * (end - usual) for end in ends]
        wanted = [((due - self.totals) / len(nodes)).clip(*limits) / scale]
        figures = figures / scale[:, None, None]
        cells, start = [], len(figures)
        for sort, shares in zip(self.sorts, pattern.mixings, strict=True):
            owed = (shares * after - mixing(sort, self.pairs, len(shares))).clip(0)
            owed = 2 * np.triu(owed, 1) + np.diag(owed.diagonal())
            wanted.append((owed / owed.sum().clip(1e-9)).ravel())
            own, other = sort[nodes, None], sort[partners]
            cells.append(start + np.minimum(own, other) * len(shares) + np.maximum(own, other))
            start += shares.size
        some, cell = slice(_SOLVED_ON), np.stack(cells)
        weights = _solve(odds[some], figures[:, some], cell[:, some], np.concatenate(wanted))
        if os.environ.get("VV"):
            print(
                len(nodes),
                weights[:4].round(2),
                (self.totals / due * after / max(len(self.pairs), 1)).round(2),
            )
        return np.tensordot(weights[: len(figures)], figures, 1) + weights[cell].sum(axis=0)

    def _accepted(self, pairs: Ints) -> Ints:
        """The proposals that are no repeat and leave both ends within their degree."""
        keys = np.sort(pairs, axis=1) @ [len(self.missing), 1]
        first = np.sort(np.unique(keys, return_index=True)[1])
        ends = pairs[first].ravel()
        order = np.argsort(ends, kind="stable")
        turn = np.empty(len(ends), int)
        turn[order] = np.arange(len(ends)) - np.searchsorted(ends[order], ends[order])
        return first[(turn < self.missing[ends]).reshape(-1, 2).all(axis=1)]

    def _add(self, pairs: Ints, likenesses: Floats) -> None:
        before = self._shared(*pairs.T)
        self.pairs = np.vstack([self.pairs, pairs])
        self.adjacency = self.adjacency + adjacency_of(pairs, len(self.missing))
        self.missing -= np.bincount(pairs.ravel(), minlength=len(self.missing))
        # A triangle with two new edges is seen twice afterwards, and not at all before.
        closures = self.traits.closures(*pairs.T, (before + self._shared(*pairs.T)) / 2)
        self.totals += np.vstack([likenesses, closures]).sum(axis=1)


def _solve(odds: Floats, figures: Floats, cells: Ints, wanted: Floats) -> Floats:
    """Weights under which the choices have the `wanted` means: a convex problem.

    The ridge keeps them finite when no choice among these candidates can get there.
    """
    used, cells = np.unique(cells, return_inverse=True)
    used = np.concatenate([np.arange(len(figures)), used])
    flat, cells = figures.reshape(len(figures), -1), cells.reshape(len(cells), -1) + len(figures)
    indicators = sp.csr_array(
        (np.ones(cells.size), cells.T.ravel(), np.arange(0, cells.size + 1, len(cells)))
    )

    # A rare cell's weight moves its mean little, so it takes longer steps.
    unit = np.append(np.ones(len(flat)), (wanted[used[len(flat) :]] + 10 * _RIDGE) ** -0.5)

    def objective(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled * unit
        logits = odds + (weights[: len(flat)] @ flat + indicators @ weights).reshape(odds.shape)
        top = logits.max(axis=1, keepdims=True)
        chances = np.exp(logits - top)
        total = chances.sum(axis=1, keepdims=True)
        chances = (chances / total).ravel() / len(odds)
        means = chances @ indicators
        means[: len(flat)] = flat @ chances
        value = (top + np.log(total)).mean() - weights @ (wanted[used] - _RIDGE * weights / 2)
        return value, (means - wanted[used] + _RIDGE * weights) * unit

    weights, options = np.zeros(len(wanted)), {"maxiter": 30, "gtol": 2e-3}
    found = minimize(objective, weights[used], method="L-BFGS-B", jac=True, options=options)
    weights[used] = found.x * unit
    return weights
