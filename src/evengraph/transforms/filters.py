"""Fair graph filters (Kose, Mateos and Shen, 2024), reconstructed.

A fixed matrix H goes before aggregation, as in ÂHXW, and lowers ρ = ‖SᵀÂH‖: how much of any signal
can still tell the groups apart afterwards. Â is never diagonalised and H is never formed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import Any, Literal, get_args

import numpy as np
import scipy.sparse as sp
from numpy.polynomial.chebyshev import chebpts2, chebvander
from scipy.optimize import LinearConstraint, minimize

from evengraph.errors import InputError, suggestion
from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.edges import mean_matrix, normalised_matrix
from evengraph.measure.bases import group_basis

type Design = Literal["direct", "lp", "polynomial", "projection"]
type Aggregation = Literal["symmetric", "mean"]

DESIGNS: tuple[Design, ...] = get_args(Design.__value__)
AGGREGATIONS: tuple[Aggregation, ...] = get_args(Aggregation.__value__)
BUDGET = 5.0  # directions' worth of signal removed, for each group beyond the first
ORDER = 10
PASSED = 0.9  # τ: the polynomial's least mean response

_MOST_BLOCKS, _MOST_DIRECTIONS = 100, 300
_NEGLIGIBLE = 1e-10
_BOUND_POINTS, _PROBES = 512, 16
_COLUMNS = 32  # at a time through the recurrence, so that many groups need no more memory
_NODES = 2**14  # at a time through a change of basis


def without_directions(features: Any, basis: Any, removed: Any) -> Any:
    """X − Y·diag(removed)·YᵀX, for NumPy arrays or torch tensors."""
    return features - basis @ (removed[:, None] * (basis.T @ features))


def through_polynomial(features: Any, coefficients: Any, aggregate: Callable[[Any], Any]) -> Any:
    """Σ a_l·T_l(Â)X, for NumPy arrays or torch tensors. `aggregate` multiplies by Â."""
    terms = _chebyshev_terms(features, aggregate)
    return sum(weight * term for weight, term in zip(coefficients, terms, strict=False))


def _chebyshev_terms(features: Any, aggregate: Callable[[Any], Any]) -> Iterator[Any]:
    yield features
    before, term = features, aggregate(features)
    while True:
        yield term
        before, term = term, 2 * aggregate(term) - before


@dataclass(frozen=True, eq=False)
class LowRankFilter:
    """Weakens a few directions, and passes all others unchanged."""

    basis: Floats  # Y: a row a node, and orthonormal columns
    removed: Floats  # 1 − h for each column
    rho_before: float
    rho: float

    def apply(self, features: Floats) -> Floats:
        return without_directions(features, self.basis, self.removed)


@dataclass(frozen=True, eq=False)
class PolynomialFilter:
    """A Chebyshev series in Â. Its coefficients carry over to another graph, without groups."""

    coefficients: Floats
    matrix: sp.csr_array
    rho_before: float
    rho: float

    def apply(self, features: Floats) -> Floats:
        return through_polynomial(features, self.coefficients, self.matrix.dot)


type Filter = LowRankFilter | PolynomialFilter


def design_filter(
    adjacency: sp.csr_array,
    groups: Ints,
    rng: np.random.Generator,
    design: Design = "direct",
    *,
    budget: float = BUDGET,
    order: int = ORDER,
    passed: float = PASSED,
    aggregation: Aggregation = "symmetric",
) -> Filter:
    """`budget` serves the direct and LP designs, `order` and `passed` the polynomial one.

    Only the projection can be designed for the `mean` of neighbours, in place of Â.
    """
    check_design(design, aggregation)
    make = mean_matrix if aggregation == "mean" else normalised_matrix
    matrix, basis = make(adjacency.astype(np.float64)), group_basis(groups)
    if not basis.shape[1]:
        raise InputError("A fair filter needs two or more groups. Name them with --sensitive.")
    if design == "projection":
        leaning = matrix.T @ basis
        kept = _orthonormal(leaning)
        return LowRankFilter(kept, np.ones(kept.shape[1]), float(np.linalg.norm(leaning)), 0.0)
    if design == "polynomial":
        return _polynomial(matrix, basis, order, passed, rng)
    values, vectors = _ritz_pairs(matrix, basis)
    bias = np.abs(values) * np.linalg.norm(vectors @ basis, axis=1)
    respond = direct_response if design == "direct" else lp_response
    response = respond(bias, budget * basis.shape[1])
    weakened = response < 1
    return LowRankFilter(
        (vectors if weakened.all() else vectors[weakened]).T,
        1 - response[weakened],
        float(np.linalg.norm(bias)),
        float(np.linalg.norm(bias * response)),
    )


def check_design(design: str, aggregation: str) -> None:
    if design not in DESIGNS:
        raise InputError(f"There is no filter design '{design}'. {suggestion(design, DESIGNS)}")
    if aggregation not in AGGREGATIONS:
        hint = suggestion(aggregation, AGGREGATIONS)
        raise InputError(f"There is no aggregation '{aggregation}'. {hint}")
    if aggregation == "mean" and design != "projection":
        raise InputError("Only the projection suits aggregation=mean. Add --set design=projection.")


def direct_response(bias: Floats, budget: float) -> Floats:
    """The h in [0, 1] with Σ(1 − h) ≤ budget that minimises ‖bias·h‖₂: min(1, c / bias²)."""
    biased = bias > _NEGLIGIBLE
    inverse = 1 / bias[biased] ** 2
    # Weakening the k most biased spends k − c·Σ 1/bias², and no k may overspend.
    levels = (np.arange(1, len(inverse) + 1) - budget) / np.sort(inverse).cumsum()
    response = np.ones(len(bias))
    response[biased] = np.minimum(1, levels.max(initial=0) * inverse)
    return response


def lp_response(bias: Floats, budget: float) -> Floats:
    """The same for ‖bias·h‖₁: the budget goes to the most biased directions, one after another."""
    place = np.argsort(np.argsort(-bias, kind="stable"))
    return np.where(bias > _NEGLIGIBLE, (place + 1.0 - budget).clip(0, 1), 1)


def _orthonormal(columns: Floats) -> Floats:
    directions, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, lengths > _NEGLIGIBLE]


def _ritz_pairs(matrix: sp.csr_array, start: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues and, as rows, eigenvectors of Â within the span of S, ÂS, Â²S…"""
    size, width = start.shape
    # ρ is exact only if the span holds ÂS, which takes two blocks.
    blocks = min(_MOST_BLOCKS, max(2, ceil(_MOST_DIRECTIONS / width)))
    rows, inner = np.empty((blocks * width, size)), np.zeros((blocks * width,) * 2)
    block, end = start, 0
    for number in range(1, blocks + 1):
        begin, end = end, end + block.shape[1]
        rows[begin:end] = block.T
        block = matrix @ block
        inner[:end, begin:end] = rows[:end] @ block
        if number == blocks:
            break
        block -= rows[:end].T @ inner[:end, begin:end]
        block -= rows[:end].T @ (rows[:end] @ block)
        block = _orthonormal(block)
        if not block.shape[1]:
            break
    values, rotation = np.linalg.eigh(inner[:end, :end], UPLO="U")
    for first in range(0, size, _NODES):
        part = rows[:end, first : first + _NODES]
        part[:] = rotation.T @ part
    return values, rows[:end]


def _moments(matrix: sp.csr_array, columns: Floats, count: int) -> Floats:
    """The trace of XᵀT_l(Â)X, for l below `count`."""
    moments = np.zeros(count)
    for first in range(0, columns.shape[1], _COLUMNS):
        part = np.ascontiguousarray(columns[:, first : first + _COLUMNS])
        terms = islice(_chebyshev_terms(part, matrix.dot), count)
        moments += [np.vdot(part, term) for term in terms]
    return moments


def _polynomial(
    matrix: sp.csr_array, basis: Floats, order: int, passed: float, rng: np.random.Generator
) -> PolynomialFilter:
    # ρ² is a quadratic form in the coefficients, and 2·T_l·T_k = T_(l+k) + T_|l−k| gives it.
    moments, orders = _moments(matrix, matrix @ basis, 2 * order + 1), np.arange(order + 1)
    form = (moments[orders[:, None] + orders] + moments[np.abs(orders[:, None] - orders)]) / 2
    probes = rng.choice([-1.0, 1.0], (len(basis), _PROBES))
    mean_terms = _moments(matrix, probes, order + 1) / probes.size
    scaled = form / max(moments[0], _NEGLIGIBLE)
    coefficients = minimize(
        lambda weights: (weights @ scaled @ weights, 2 * scaled @ weights),
        passed * (orders == 0),
        jac=True,
        method="SLSQP",
        constraints=[
            LinearConstraint(chebvander(chebpts2(_BOUND_POINTS), order), 0, 1),
            LinearConstraint(mean_terms, passed),
        ],
        options={"ftol": 1e-12, "maxiter": 1000},
    ).x
    rho = np.sqrt(max(coefficients @ form @ coefficients, 0))
    return PolynomialFilter(coefficients, matrix, float(np.sqrt(moments[0])), float(rho))
