"""Each node's list: candidates, scored, then ranked within the bound."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from evengraph.decide.ranking import Pools, Ranking, TriedPools, fit_ranking, with_exposure
from evengraph.errors import InputError
from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.graph import Graph
from evengraph.graph.ids import locate
from evengraph.graph.neighbours import linked
from evengraph.graph.table import Table
from evengraph.io.pairs import PairSource, read_pairs
from evengraph.measure.counts import share
from evengraph.measure.lists import EXPOSURE_FLOOR
from evengraph.methods.links.candidates import Candidates
from evengraph.methods.links.learner import PairLogits
from evengraph.methods.links.pools import joined, pairs_in, scored
from evengraph.methods.links.scene import Scene
from evengraph.progress import track

MOST_TOP = 1000
_MOST_PLACES = 2 * 10**8  # candidates in all lists together
_PLACES_AT_ONCE = 2**21
_SAMPLE = 4000  # lists that the bonuses are fitted on


class Entries(NamedTuple):
    pairs: Ints  # (who, whom)
    ranks: Ints
    scores: Floats


@dataclass(frozen=True, eq=False)
class Lists:
    graph: Graph
    nodes: Ints
    partners: Ints
    pools: Pools
    ranking: Ranking

    def entries(self, ranking: Ranking) -> Entries:
        places = ranking.places(self.pools)
        rows, ranks = np.nonzero(places >= 0)
        chosen = rows, places[rows, ranks]
        pairs = np.column_stack([self.nodes[rows], self.partners[chosen]])
        return Entries(pairs, ranks + 1, self.pools.chances[chosen])

    @cached_property
    def chosen(self) -> Entries:
        return self.entries(self.ranking)

    def table(self) -> pd.DataFrame:
        (pairs, ranks, scores), ids = self.chosen, self.graph.ids
        columns = ids[pairs[:, 0]], ids[pairs[:, 1]], ranks, scores
        return pd.DataFrame(dict(zip(("source", "target", "rank", "score"), columns, strict=True)))


@dataclass(frozen=True, eq=False)
class Lister:
    """A model, ready to make lists on one graph. With no bound, they are in the order of score."""

    scene: Scene
    logits_of: PairLogits
    top: int
    effort: float
    max_gap: float | None
    tuning: TriedPools
    test: TriedPools

    def __post_init__(self) -> None:
        if not 1 <= self.top <= MOST_TOP:
            raise InputError(f"--top {self.top} is not between 1 and {MOST_TOP:,}.")

    def lists(self, ids: Iterable[object] | None, candidates: PairSource | None) -> Lists:
        """For the nodes `ids`, or else all. A node's list is the same either way, as a rule."""
        graph = self.scene.graph
        wanted = None if ids is None else _located(ids, graph)
        if candidates is not None:
            lists = self._ranked(*self._offered(read_pairs(candidates, graph, loops=True).rows))
            return lists if wanted is None else _only(lists, wanted)
        if wanted is None or len(graph) <= _SAMPLE:
            lists = self._ranked(*self._own(np.arange(len(graph))))
            return lists if wanted is None else _only(lists, wanted)
        ranking = self.sampled().ranking if self.max_gap is not None else Ranking(self.top)
        return Lists(graph, *self._own(wanted), ranking)

    def sampled(self) -> Lists:
        """The lists of a fixed sample of nodes, which stand for all."""
        return self._ranked(*self._own(_sample_of(len(self.scene.graph))), whole=False)

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates(self.scene, self.top, self.effort)

    def _own(self, nodes: Ints) -> tuple[Ints, Ints, Pools]:
        places = len(nodes) * self._candidates.of(nodes[:1]).shape[1]
        _check_places(places, "Ask for a smaller --top, or for some nodes at a time with --for.")
        chunks = np.array_split(nodes, 1 + places // _PLACES_AT_ONCE)
        partners, pools = [], []
        for chunk in track(chunks, "Scoring candidates"):
            partners.append(self._candidates.of(chunk))
            pools.append(self._scored(chunk, partners[-1]))
        return nodes, np.vstack(partners), joined(pools)

    def _offered(self, pairs: Ints) -> tuple[Ints, Ints, Pools]:
        graph = self.scene.graph
        pairs = pairs[(pairs[:, 0] != pairs[:, 1]) & ~linked(graph.adjacency, *pairs.T)]
        if not len(pairs):
            raise InputError("Every candidate is already a neighbour, so there is nothing to list.")
        who, whom = np.divmod(np.unique(pairs @ [len(graph), 1]), len(graph))
        nodes, starts, rows, sizes = np.unique(who, True, True, True)
        _check_places(
            len(nodes) * int(sizes.max()), "Give each node fewer candidates, or fewer nodes."
        )
        partners = np.full((len(nodes), sizes.max()), -1, np.int32)
        partners[rows, np.arange(len(who)) - starts[rows]] = whom
        return nodes, partners, self._scored(nodes, partners)

    def _scored(self, nodes: Ints, partners: Ints) -> Pools:
        logits = self.logits_of(pairs_in(nodes, partners))
        return scored(self.scene.graph.groups.codes, nodes, partners, logits)

    def _ranked(self, nodes: Ints, partners: Ints, pools: Pools, *, whole: bool = True) -> Lists:
        graph, ranking = self.scene.graph, Ranking(self.top)
        if self.max_gap is not None:
            shares = share(graph.groups.sizes, graph.groups.sizes.sum())
            sample = pools.among(_sample_of(len(nodes)))
            ranking = fit_ranking(self.top, self.tuning, sample, shares, self.max_gap)
            if whole and len(nodes) > _SAMPLE:
                ranking = with_exposure(ranking, pools, shares, EXPOSURE_FLOOR)
        return Lists(graph, nodes, partners, pools, ranking)


def _sample_of(count: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(count)[:_SAMPLE])


def _located(ids: Iterable[object], graph: Graph) -> Ints:
    table = Table.of(pd.DataFrame({"id": [ids] if isinstance(ids, str) else list(ids)}), "--for")
    if table.frame.empty:
        raise InputError("--for names no node. Give one or more ids, or leave it out.")
    return pd.unique(locate(table, "id", graph.ids))


def _only(lists: Lists, nodes: Ints) -> Lists:
    rows = pd.Index(lists.nodes).get_indexer(nodes)
    rows = rows[rows >= 0]
    if not len(rows):
        raise InputError("None of the nodes in --for has a candidate. Add some to --candidates.")
    pools = lists.pools.among(rows)
    return Lists(lists.graph, lists.nodes[rows], lists.partners[rows], pools, lists.ranking)


def _check_places(places: int, remedy: str) -> None:
    if places > _MOST_PLACES:
        raise InputError(
            f"These lists would hold {places:,} candidates, and the limit is {_MOST_PLACES:,}. "
            + remedy
        )
