"""Whether a synthetic graph gives real rows or edges away."""

from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.features import kind_of
from evengraph.graph.graph import Graph
from evengraph.graph.ids import positions
from evengraph.graph.neighbours import linked
from evengraph.graph.spelling import codes_among, levels
from evengraph.measure.decisions import auc

_QUERIES = 2000  # rows or edges that each test looks up
_BLOCK = 4096
_SAFE_AUC = 0.55


@dataclass(frozen=True)
class Disclosure:
    """NaN where there are no features or edges to test."""

    copied_rows: float = nan  # synthetic rows equal to a real row that is unique
    duplicate_rows: float = nan  # for scale: real rows equal to one other real row, and no more
    synthetic_distance: float = nan  # the median, from a synthetic row to the nearest real one
    real_distance: float = nan  # the same from a real row, to the nearest other
    row_membership_auc: float = nan
    edge_membership_auc: float = nan
    unseen_rows: bool = False  # whether the outsiders in each test are real, or stand-ins
    unseen_edges: bool = False
    alarms: tuple[str, ...] = ()  # what was found beyond chance


def measure_disclosure(
    made: Floats,
    made_edges: sp.csr_array,
    real: Floats,
    real_edges: sp.csr_array,
    seen_rows: Mask,
    edges: tuple[Ints, Ints],
    rng: np.random.Generator,
) -> Disclosure:
    """`made` and `real` are encoded features. `edges` are the real ones seen, and not seen."""
    if not real.shape[1]:
        return Disclosure()

    def some(rows: Ints) -> Ints:
        return rng.permutation(rows)[:_QUERIES]

    seen, unseen = real[seen_rows], real[~seen_rows]
    # A larger table has nearer neighbours, so distances are compared between tables of one size.
    size = min(len(made), len(seen))
    ours, theirs = rng.permutation(made)[:size], rng.permutation(seen)[:size]
    asked = np.arange(min(size, _QUERIES))
    apart = _nearest(theirs[asked], theirs, asked)[1]
    inside = _nearest(theirs[asked], ours)[1]
    # Without unseen rows, each real row stands in as an outsider to the other real rows.
    outside = _nearest(some(unseen), ours)[1] if len(unseen) else apart

    members, outsiders = map(some, edges)
    if not len(outsiders):
        outsiders = _near_misses(members, real, real_edges)
    ends, inverse = np.unique(np.vstack([members, outsiders]), return_inverse=True)
    first, second = _nearest(real[ends], made)[0][inverse].reshape(-1, 2).T

    counts = pd.Series(_hashes(seen)).value_counts()
    copied = np.isin(_hashes(made), counts.index[counts == 1]).mean()
    duplicate = 2 * (counts == 2).sum() / len(seen)
    row_auc, rows_told = _membership(len(inside), -np.concatenate([inside, outside]))
    edge_auc, edges_told = _membership(len(members), linked(made_edges, first, second))
    alarms = {
        "copied rows": copied > 1.5 * duplicate + 3 * np.sqrt((2 * duplicate + 1 / size) / size),
        "rows that can be recognised": rows_told,
        "edges that can be recognised": edges_told,
    }
    return Disclosure(
        copied_rows=copied,
        duplicate_rows=duplicate,
        synthetic_distance=np.median(_nearest(ours[asked], theirs)[1]),
        real_distance=np.median(_nearest(some(unseen), theirs)[1] if len(unseen) else apart),
        row_membership_auc=row_auc,
        edge_membership_auc=edge_auc,
        unseen_rows=len(unseen) > 0,
        unseen_edges=len(edges[1]) > 0,
        alarms=tuple(name for name, raised in alarms.items() if raised),
    )


def identifying_columns(synthetic: Graph, real: Graph) -> list[str]:
    """The columns in which the synthetic graph repeats a real id, or text of one real row."""
    found = []
    numbered = pd.api.types.is_integer_dtype(real.ids) and real.ids.max() <= len(real)
    if real.roles.id and not numbered and (positions(synthetic.ids, real.ids) >= 0).any():
        found.append(real.roles.id)
    for name in real.nodes.columns.intersection(synthetic.nodes.columns).difference(
        [real.roles.id]
    ):
        if kind_of(real.nodes[name]) == "category":
            known = levels(real.nodes[name])
            codes = codes_among(synthetic.nodes[name], known.values)
            found += [name] * bool((known.counts[codes[codes >= 0]] == 1).any())
    return found


def _near_misses(edges: Ints, rows: Floats, adjacency: sp.csr_array) -> Ints:
    """Pairs as plausible as these edges, but not real: one end is swapped for a row like it."""
    fewer_first = np.argsort(np.diff(adjacency.indptr)[edges], axis=1, kind="stable")
    first, second = np.take_along_axis(edges, fewer_first, axis=1).T
    barred = adjacency[first] + sp.eye_array(len(rows), format="csr")[first]
    return np.column_stack([first, _nearest(rows[second], rows, barred=barred.tocsc())[0]])


def _nearest(
    queries: Floats, rows: Floats, own: Ints | None = None, barred: sp.csc_array | None = None
) -> tuple[Ints, Floats]:
    """Each query's nearest row and its distance, other than its `own` row or a `barred` one."""
    if own is not None:
        marks = np.ones(len(own)), (np.arange(len(own)), own)
        barred = sp.csc_array(marks, shape=(len(own), len(rows)))
    found, least = np.zeros(len(queries), int), np.full(len(queries), np.inf)
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        excess = queries @ (-2 * block.T)
        excess += (block**2).sum(axis=1)
        if barred is not None:
            excess[barred[:, start : start + _BLOCK].nonzero()] = np.inf
        best = excess.argmin(axis=1)
        value = excess[np.arange(len(queries)), best]
        found, least = np.where(value < least, start + best, found), np.minimum(value, least)
    return found, np.linalg.norm(queries - rows[found], axis=1).round(4)


def _hashes(rows: Floats) -> Ints:
    return pd.util.hash_pandas_object(pd.DataFrame(rows), index=False).to_numpy()


def _membership(members: int, scores: Floats) -> tuple[float, bool]:
    """The AUC of the first `members` scores against the rest, and whether it is beyond chance."""
    found = auc(np.arange(len(scores)) < members, scores.astype(float))
    error = np.sqrt((1 / max(members, 1) + 1 / max(len(scores) - members, 1)) / 12)
    return found, bool(found > max(_SAFE_AUC, 0.5 + 3 * error))
