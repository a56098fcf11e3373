"""Stage three: edges, by undoing a noise that erases them. No step looks at all pairs.

At each step, nodes that lack edges each weigh a few candidates. The weights are solved anew, so
that the graph keeps to the pattern that the real one shows with as many edges erased.
"""

import numpy as np

from evengraph.generate.matching import matching_weights
from evengraph.generate.nearest import nearest
from evengraph.generate.pattern import Pattern, Traits, mixing
from evengraph.generate.schedule import Schedule
from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.edges import adjacency_of
from evengraph.graph.neighbours import linked, random_neighbours, shared_neighbours
from evengraph.progress import track

_SCHEDULE = Schedule(23)
_RETRIES = 6  # further steps, for the edges that were refused
_NEAR, _TWO_STEPS, _ANYWHERE = 6, 6, 4  # candidates of each kind
_NEAR_LIST, _WALKS = 64, 16  # the pools that the first two kinds are drawn from
_SOLVED_ON = 2000  # nodes of a step that its weights are solved on
_STRETCH = 0.98  # of the way from an average choice to the most extreme one
_PROBES = 8  # neighbours asked, to estimate how many a pair shares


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
        self.totals = np.zeros(len(pattern.likenesses) + len(pattern.closures))
        # With a share s of the edges, s³ of the triangles are left. Aiming higher leaves time to
        # miss, and the more triangles there are to an edge, the more time they need.
        self.closing = 1.5 + 0.6 / (1 + pattern.closures[0] ** 2)
        views = [traits.views["beyond group"]]
        if "learnt" in pattern.likenesses:
            views = [traits.views["learnt"], np.hstack([traits.views["learnt"] / 2, *views])]
        self.near = np.hstack([nearest(view, _NEAR_LIST // len(views), rng) for view in views])

    def step(self, share: float) -> None:
        count = round(share * self.goal) - len(self.pairs)
        if count <= 0:
            return
        stubs = np.repeat(np.arange(len(self.missing)), self.missing)
        nodes = self.rng.choice(stubs, count, replace=False)
        partners, free = self._candidates(nodes, stubs)
        nodes, partners, free = (one[free.any(axis=1)] for one in (nodes, partners, free))
        if not len(nodes):
            return
        shared = np.zeros(partners.shape)
        shared[free] = self._shared(np.column_stack([nodes[np.nonzero(free)[0]], partners[free]]))
        walked = slice(_NEAR, _NEAR + _TWO_STEPS)
        shared[:, walked] = shared[:, walked].clip(1)  # the estimate can miss the walk's own middle
        alike = np.stack(self.traits.likenesses(self.pattern.likenesses, nodes, partners))
        figures = np.vstack([alike, self.traits.closures(nodes[:, None], partners, shared)])
        odds = np.where(free, self._log_odds(nodes, partners, free, figures), -np.inf)
        choice = (odds + self.rng.gumbel(size=odds.shape)).argmax(axis=1)
        pairs = np.column_stack([nodes, partners[np.arange(len(nodes)), choice]])
        taken = self._accepted(pairs)
        self._add(pairs[taken], alike[:, taken, choice[taken]])

    def _candidates(self, nodes: Ints, stubs: Ints) -> tuple[Ints, Mask]:
        """Partners that are alike, two steps away, or anywhere; and which of them are free."""
        walked = np.tile(nodes[:, None], _WALKS)
        for _ in range(2):
            walked = random_neighbours(self.adjacency, walked, self.rng)
        anywhere = self.rng.choice(stubs, (len(nodes), _ANYWHERE))
        pools = ((self.near[nodes], _NEAR), (walked, _TWO_STEPS), (anywhere, _ANYWHERE))
        partners, free = zip(*(self._from_pool(nodes, *pool) for pool in pools), strict=True)
        return np.hstack(partners), np.hstack(free)

    def _from_pool(self, nodes: Ints, pool: Ints, count: int) -> tuple[Ints, Mask]:
        """Draws from each node's pool in proportion to missing degree."""
        room = self.missing[pool] * (pool != nodes[:, None])
        asked = np.nonzero(room)
        room[asked] *= ~linked(self.adjacency, nodes[asked[0]], pool[asked])
        drawn = np.argsort(-room / self.rng.standard_exponential(pool.shape))[:, :count]
        return np.take_along_axis(pool, drawn, 1), np.take_along_axis(room, drawn, 1) > 0

    def _shared(self, pairs: Ints) -> Floats:
        return shared_neighbours(self.adjacency, pairs, _PROBES, self.rng)

    def _log_odds(self, nodes: Ints, partners: Ints, free: Mask, figures: Floats) -> Floats:
        """The evenest odds that bring the totals back to the pattern."""
        pattern, after, some = self.pattern, len(self.pairs) + len(nodes), slice(_SOLVED_ON)
        closed = pattern.closures * self.goal * (after / self.goal) ** self.closing
        due = np.array([*(mean * after for mean in pattern.likenesses.values()), *closed])
        offered = np.where(free[some], figures[:, some], np.nan)
        usual, scale = np.nanmean(offered, axis=2).mean(axis=1), np.nanstd(offered, axis=(1, 2))
        scale = np.where(scale > 1e-6, scale, 1)
        # What these candidates cannot make up is left for later steps.
        low, high = (
            usual + _STRETCH * (extreme(offered, axis=2).mean(axis=1) - usual)
            for extreme in (np.nanmin, np.nanmax)
        )
        wanted = [((due - self.totals) / len(nodes)).clip(low, high) / scale]
        figures = figures / scale[:, None, None]
        by_sort, start = [], len(figures)
        for name, shares in pattern.mixings.items():
            sort = self.traits.sorts[name].clip(max=len(shares) - 1)
            owed = (shares * after - mixing(sort, self.pairs, len(shares))).clip(0)
            owed = 2 * np.triu(owed, 1) + np.diag(owed.diagonal())
            wanted.append((owed / owed.sum().clip(1e-9)).ravel())
            own, other = sort[nodes, None], sort[partners]
            by_sort.append(start + np.minimum(own, other) * len(shares) + np.maximum(own, other))
            start += shares.size
        cells = np.stack(by_sort)
        weights = matching_weights(free[some], figures[:, some], cells[:, some], np.hstack(wanted))
        return np.tensordot(weights[: len(figures)], figures, 1) + weights[cells].sum(axis=0)

    def _accepted(self, pairs: Ints) -> Ints:
        """The proposals that are no repeat and leave both ends within their degree."""
        keys = np.sort(pairs, axis=1) @ [len(self.missing), 1]
        first = np.sort(np.unique(keys, return_index=True)[1])
        ends = pairs[first].ravel()
        order = np.argsort(ends, kind="stable")
        turn = np.empty(len(ends), int)
        turn[order] = np.arange(len(ends)) - np.searchsorted(ends[order], ends[order])
        return first[(turn < self.missing[ends]).reshape(-1, 2).all(axis=1)]

    def _add(self, pairs: Ints, alike: Floats) -> None:
        before = self._shared(pairs)
        self.pairs = np.vstack([self.pairs, pairs])
        self.adjacency = self.adjacency + adjacency_of(pairs, len(self.missing))
        self.missing -= np.bincount(pairs.ravel(), minlength=len(self.missing))
        # A triangle with two new edges is seen twice afterwards, and not at all before.
        shared = (before + self._shared(pairs)) / 2
        closures = self.traits.closures(pairs[:, 0], pairs[:, 1], shared)
        self.totals += np.vstack([alike, closures]).sum(axis=1)
