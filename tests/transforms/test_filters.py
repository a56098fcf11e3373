import numpy as np
import pandas as pd
import pytest
import torch
from numpy.polynomial.chebyshev import chebval

import evengraph as eg
from evengraph.graph.edges import adjacency_of, mean_matrix, normalised_matrix
from evengraph.measure.bases import group_basis
from evengraph.transforms import FairFilter, filters


def rng(seed=0):
    return np.random.default_rng(seed)


def clustered(count, size=240):
    """With lone nodes, nodes of unknown group, and a group number that nobody has."""
    groups = 2 * (np.arange(size) * count // size)
    groups[::11] = -1
    first = rng().integers(size - 5, size=3 * size)
    second = (first + rng(1).geometric(0.1, len(first))) % (size - 5)
    return adjacency_of(np.column_stack([first, second]), size), groups


def dense(adjacency, make=normalised_matrix):
    return make(adjacency.astype(float)).toarray()


def test_the_worked_responses():
    bias = np.array([4.0, 2, 1, 0])
    assert filters.lp_response(bias, 1.5) == pytest.approx([0, 0.5, 1, 1])
    assert filters.direct_response(bias, 1.5) == pytest.approx([0.1, 0.4, 1, 1])
    for respond in (filters.lp_response, filters.direct_response):
        assert respond(bias, 0) == pytest.approx([1, 1, 1, 1])
        assert respond(bias[::-1], 7) == pytest.approx([1, 0, 0, 0])


def test_the_basis_spans_the_centred_indicators():
    groups = np.array([0, 0, 3, 3, 3, -1, 4])
    basis = group_basis(groups)
    assert basis.T @ basis == pytest.approx(np.eye(2))
    centred = np.where(groups < 0, 0, (groups == 3) - 0.5)
    assert basis @ (basis.T @ centred) == pytest.approx(centred)


@pytest.mark.parametrize("design", filters.DESIGNS)
@pytest.mark.parametrize("count", [2, 5])
def test_rho_is_that_of_the_dense_filter(design, count):
    adjacency, groups = clustered(count)
    made = filters.design_filter(adjacency, groups, rng(), design)
    whole, leaning = made.apply(np.eye(len(groups))), group_basis(groups).T @ dense(adjacency)
    assert made.rho_before == pytest.approx(np.linalg.norm(leaning))
    assert made.rho == pytest.approx(np.linalg.norm(leaning @ whole), abs=1e-9)
    assert made.rho < 0.7 * made.rho_before
    response = np.linalg.eigvalsh(whole)
    assert response.min() > -1e-3
    assert response.max() < 1 + 1e-3
    if design in ("direct", "lp"):
        assert (1 - response).sum() == pytest.approx(5 * (count - 1))
    if design == "polynomial":
        assert response.mean() == pytest.approx(0.9, abs=0.02)


def test_the_polynomial_is_its_series_at_each_eigenvalue():
    adjacency, groups = clustered(2)
    made = filters.design_filter(adjacency, groups, rng(), "polynomial")
    values, vectors = np.linalg.eigh(dense(adjacency))
    assert made.apply(vectors) == pytest.approx(vectors * chebval(values, made.coefficients))


@pytest.mark.parametrize(
    ("name", "make"), [("symmetric", normalised_matrix), ("mean", mean_matrix)]
)
def test_the_projection_leaves_equal_group_means(name, make):
    adjacency, groups = clustered(3)
    made = filters.design_filter(adjacency, groups, rng(), "projection", aggregation=name)
    mixed = dense(adjacency, make) @ made.apply(rng().normal(size=(240, 4)) + groups[:, None])
    means = [mixed[groups == group].mean(axis=0) for group in (0, 2, 4)]
    assert np.ptp(means, axis=0).max() < 1e-13


@pytest.mark.parametrize("design", filters.DESIGNS)
@pytest.mark.parametrize("pairs", [[], [[0, 1]], [[0, 2], [1, 2]]])
def test_tiny_graphs_have_finite_filters(design, pairs):
    adjacency = adjacency_of(np.array(pairs, int).reshape(-1, 2), 3)
    made = filters.design_filter(adjacency, np.array([0, 1, -1]), rng(), design)
    assert np.isfinite(made.apply(np.eye(3))).all()
    assert made.rho <= made.rho_before + 1e-9


def test_filters_apply_to_tensors():
    adjacency, groups = clustered(2)
    features = rng().normal(size=(240, 3))
    tensor, matrix = torch.tensor(features), torch.tensor(dense(adjacency))
    direct = filters.design_filter(adjacency, groups, rng())
    got = filters.without_directions(tensor, *map(torch.tensor, (direct.basis, direct.removed)))
    assert got.numpy() == pytest.approx(direct.apply(features))
    series = filters.design_filter(adjacency, groups, rng(), "polynomial")
    got = filters.through_polynomial(tensor, torch.tensor(series.coefficients), matrix.matmul)
    assert got.numpy() == pytest.approx(series.apply(features))


def test_the_figures_on_pokec(real):
    graph = real("pokec_z")
    few, many = (FairFilter(budget=budget).designed_for(graph, rng()) for budget in (5, 50))
    assert few.rho_before == pytest.approx(0.904215, abs=1e-6)
    assert (few.rho, many.rho) == pytest.approx((0.286, 0.047), abs=1e-3)


def test_filtered_columns_come_back_in_their_own_units(loans, remake):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(len(loans)), unit="D")
    graph = remake(loans, loans.nodes.assign(joined=days))
    same = FairFilter(budget=0)(graph, rng()).nodes
    assert same["income"].to_numpy() == pytest.approx(graph.nodes["income"], rel=1e-5)
    assert (same["joined"] - days).abs().max() < pd.Timedelta(minutes=1)
    assert same["sector = care"].round().eq(graph.nodes["sector"] == "care").all()
    filtered = FairFilter(design="projection", aggregation="mean")(graph, rng()).nodes
    mixed = pd.Series(mean_matrix(graph.adjacency) @ filtered["income"]).groupby(filtered["gender"])
    assert mixed.mean()["female"] == pytest.approx(mixed.mean()["male"])
    assert filtered["repaid"].equals(graph.nodes["repaid"])


def test_an_unknown_design_lists_the_nearest():
    with pytest.raises(eg.InputError, match="Did you mean 'polynomial'"):
        FairFilter(design="polynom")
