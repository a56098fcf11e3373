"""How the edges treat the groups. Nodes of unknown group, and their edges, are left out."""

from dataclasses import dataclass
from math import nan

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.graph import Graph
from evengraph.measure.counts import share


@dataclass(frozen=True, eq=False)
class Structure:
    """The figures of docs/audit.md. NaN marks one that this graph does not define."""

    mixing: Ints  # edges between each pair of groups
    intra_share: float
    intra_share_by_chance: float  # with the same degrees, linked at random
    boundary_share: Floats  # of each group, the nodes with an edge to another group
    reach: Floats  # R[k, l]: the weight of group l in what group k's nodes average
    kappa: float
    kappa_mean: float
    gamma1: float
    gamma2: float
    gamma2_printed: float  # without the self-loop, as the talk has it
    alpha1: Floats
    alpha2: Floats


def known_part(graph: Graph) -> tuple[sp.csr_array, Ints]:
    """The adjacency among the nodes whose group is known, and their groups."""
    known = graph.groups.known
    adjacency = graph.adjacency if known.all() else graph.adjacency[known][:, known]
    return adjacency, graph.groups.codes[known]


def membership(groups: Ints) -> sp.csr_array:
    return sp.csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))


def group_means(groups: Ints) -> sp.csr_array:
    """Multiplying by this averages rows by group."""
    return (sp.diags_array(1 / np.bincount(groups)) @ membership(groups).T).tocsr()


def measure_structure(adjacency: sp.csr_array, groups: Ints) -> Structure:
    """Needs two or more groups, none of them empty."""
    members, mean = membership(groups), group_means(groups)
    sizes, degrees = np.bincount(groups), np.diff(adjacency.indptr)
    neighbours = adjacency @ members
    ends = (members.T @ neighbours).toarray()  # an edge inside a group counts twice
    inside, total = ends.diagonal(), ends.sum()
    outward, others = ends.sum(axis=1) - inside, len(groups) - sizes
    crossing = degrees - neighbours.multiply(members).sum(axis=1)
    boundary = mean @ (crossing > 0)
    reach = (mean @ sp.diags_array(1 / (degrees + 1)) @ (neighbours + members)).toarray()

    def gamma2(divisors: Ints) -> float:
        return abs(1 - 2 * (mean @ (crossing / divisors)).min()) if len(sizes) == 2 else nan

    return Structure(
        mixing=(ends - np.diag(inside) / 2).astype(int),
        intra_share=float(share(inside.sum(), total)),
        intra_share_by_chance=float((share(ends.sum(axis=1), total) ** 2).sum()),
        boundary_share=boundary,
        reach=reach,
        kappa=max(np.abs(reach - row).sum(axis=1).max() for row in reach) / 2,
        kappa_mean=(reach.trace() - 1) / (len(sizes) - 1),
        gamma1=abs(1 - boundary.sum()) if len(sizes) == 2 else nan,
        gamma2=gamma2(degrees + 1),
        gamma2_printed=gamma2(degrees.clip(1)),
        alpha1=np.abs(inside / sizes - outward / others),
        alpha2=np.abs((total - inside - 2 * outward) / others - outward / sizes),
    )
