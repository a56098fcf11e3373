"""Which edges teach a link model, which make its choices, and which only test it."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import NamedTuple, Self

import numpy as np

from evengraph.errors import InputError
from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.graph import Graph
from evengraph.graph.non_edges import most_non_edges, non_edges
from evengraph.graph.splits import TEST, VALIDATION

LEAST_EDGES = 40
_LEAST_HELD = 4
_TEST_SHARE, _FOLD_SHARE = 0.1, 0.05
_ENOUGH = 20_000  # held-out edges; more add time, and little certainty
_MOST_FOLDS, _MOST_SPANS = 18, 8
_NEGATIVES = 3, 8  # for each edge of a fold: more where edges are few, if the graph has them


class HeldOut(NamedTuple):
    """Edges that are hidden from a model, and unlinked pairs to tell them from."""

    edges: Ints  # positions in the graph's `pairs`
    hidden: Ints  # those, and any others that the model may not read
    non_edges: Ints


@dataclass(frozen=True, eq=False)
class EdgeSplit:
    """No pair is in two parts. The test edges are hidden in every fold."""

    test: HeldOut
    folds: tuple[HeldOut, ...]

    @classmethod
    def of(
        cls, graph: Graph, rng: np.random.Generator, time: str | None = None, own: str | None = None
    ) -> Self:
        """At random, unless an edge column gives each edge's `time` or the user's `own` split.

        By time, each part is a span, and a model reads only what came before it.
        """
        if graph.edge_count < LEAST_EDGES:
            raise InputError(
                f"The graph has {graph.edge_count:,} distinct edges, too few to hold some out. "
                f"Link prediction needs at least {LEAST_EDGES}."
            )
        if time is not None and own is not None:
            raise InputError("--time and --split both choose the test edges. Give one of them.")
        if own is not None:
            parts = _given(graph, own, rng)
        elif time is not None:
            parts = _latest_first(graph.edge_times(time))
        else:
            order = rng.permutation(graph.edge_count)
            test, *folds, _ = np.split(order, _ends(len(order), _MOST_FOLDS))
            parts = _each_with_test(test, folds)
        sizes: Ints = np.array([len(edges) for edges, _ in parts])
        most, needed = most_non_edges(graph.adjacency), sizes[:2].sum()
        if most < needed:
            raise InputError(
                f"Testing a link model needs {needed:,} unlinked pairs, and the graph has only "
                f"{most:,}: nearly every pair is linked. Keep only the edges that mean a link."
            )
        sizes = sizes[sizes.cumsum() <= most]
        wanted = np.clip(2 * _ENOUGH // sizes[1:].sum(), *_NEGATIVES)
        sizes[1:] *= min(int(wanted), int((most - sizes[0]) // sizes[1:].sum()))
        unlinked = np.split(non_edges(graph.adjacency, int(sizes.sum()), rng), sizes.cumsum()[:-1])
        held = [HeldOut(*part, pairs) for part, pairs in zip(parts, unlinked, strict=False)]
        return cls(held[0], tuple(held[1:]))


def visible(graph: Graph, held: HeldOut) -> Graph:
    """The graph that a model may read. A hidden edge is gone in both directions."""
    return graph.with_pairs(np.delete(graph.pairs, held.hidden, axis=0))


def asked(graph: Graph, held: HeldOut) -> tuple[Ints, Mask]:
    """The pairs that a model is asked about, and which of them are edges."""
    pairs = np.vstack([graph.pairs[held.edges], held.non_edges])
    return pairs, np.arange(len(pairs)) < len(held.edges)


def _ends(count: int, most_folds: int) -> Ints:
    """Where the test edges end, and then each fold. Small folds leave the graph nearly whole."""
    test, fold = (min(ceil(share * count), _ENOUGH) for share in (_TEST_SHARE, _FOLD_SHARE))
    folds = min(ceil(_ENOUGH / fold), most_folds, (count - test) // fold)
    return test + fold * np.arange(folds + 1)


def _each_with_test(test: Ints, folds: list[Ints]) -> list[tuple[Ints, Ints]]:
    return [(test, test), *((fold, np.concatenate([test, fold])) for fold in folds)]


def _given(graph: Graph, name: str, rng: np.random.Generator) -> list[tuple[Ints, Ints]]:
    """Any validation edges are the first fold. The others are drawn from the training edges."""
    if graph.edge_data is None:
        raise InputError(f"For links, --split names a column of the edges, which lack '{name}'.")
    parts = graph.edge_data.parts(name)
    test, held = (np.flatnonzero(parts == part) for part in (TEST, VALIDATION))
    rest = rng.permutation(np.flatnonzero((parts != TEST) & (parts != VALIDATION)))
    if not len(test) or len(rest) < LEAST_EDGES or 0 < len(held) < _LEAST_HELD:
        raise InputError(
            f"Column '{name}' marks {len(rest):,} edges for training, {len(held):,} for validation "
            f"and {len(test):,} for testing. It takes at least {LEAST_EDGES}, none or "
            f"{_LEAST_HELD}, and one."
        )
    folds = np.split(rest, _ends(len(rest), _MOST_FOLDS))[1:-1]
    return _each_with_test(test, [held, *folds] if len(held) else folds)


def _latest_first(times: Floats) -> list[tuple[Ints, Ints]]:
    """Edges of one moment stay together. The earliest half, or so, only ever teaches."""
    order = np.argsort(-times, kind="stable")
    age = -times[order]
    possible = np.flatnonzero(np.diff(age)) + 1
    if len(possible) < 2:
        raise InputError(
            f"--time needs three or more distinct times, to read, learn and test from, and the "
            f"column has {len(possible) + 1}. Give finer times, or leave --time out."
        )
    at = np.searchsorted((possible[1:] + possible[:-1]) / 2, _ends(len(times), _MOST_SPANS))
    first = min(at[0], len(possible) - 2)
    if possible[first] > len(times) / 2:
        raise InputError(
            f"{possible[first]:,} of the {len(times):,} edges share the latest time, so too few "
            "would be left to learn from. Give finer times, or leave --time out."
        )
    ends = possible[np.unique([first, *at[1:].clip(first + 1, len(possible) - 1)])]
    return [(order[start:end], order[:end]) for start, end in pairwise([0, *ends])]
