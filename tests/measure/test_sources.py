import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evengraph as eg
from evengraph.graph.edges import adjacency_of
from evengraph.measure.aggregation import measure_aggregation
from evengraph.measure.structure import measure_structure

PATH = adjacency_of(np.array([[0, 1], [1, 2], [2, 3]]), 4), np.array([0, 0, 1, 1])


def on_path(values):
    column = np.array(values, float)[:, None]
    return measure_aggregation(*PATH, column, measure_structure(*PATH), standardise=False)


def test_the_path_by_hand():
    found = measure_structure(*PATH)
    assert (found.intra_share, found.kappa) == pytest.approx((2 / 3, 2 / 3))
    assert (found.gamma1, found.gamma2, found.gamma2_printed) == pytest.approx((0, 2 / 3, 1 / 2))
    assert [*found.alpha1, *found.alpha2] == [0.5] * 4
    assert found.mixing.tolist() == [[1, 1], [1, 1]]


def test_the_decomposition_by_hand():
    found = on_path([4, 2, 1, 1])
    parts = np.concatenate([found.gap, found.delta, found.mixing, found.linking])
    assert parts == pytest.approx([3 / 2, 2, -2 / 3, 1 / 6])


def test_the_bound_is_tight_on_the_path():
    found = on_path([0, 0, 1, 1])
    assert (found.rho[0], found.bound) == pytest.approx((0.8944, 0.8944), abs=1e-4)


@given(seed=st.integers(0, 10**6), count=st.integers(2, 4))
def test_against_dense_algebra_and_networkx(seed, count):
    rng = np.random.default_rng(seed)
    groups, x = np.arange(30) % count, rng.normal(size=(30, 3))
    adjacency = adjacency_of(rng.integers(30, size=(50, 2)), 30)
    structure = measure_structure(adjacency, groups)
    found = measure_aggregation(adjacency, groups, x, structure, standardise=False)

    average = adjacency.toarray() + np.eye(30)
    average /= average.sum(axis=1, keepdims=True)
    means = np.array([x[groups == k].mean(axis=0) for k in range(count)])
    a, b = (groups == k for k in found.pair)
    rest = average @ (x - means[groups])
    assert found.gap == pytest.approx((average @ x)[a].mean(0) - (average @ x)[b].mean(0))
    assert found.linking == pytest.approx(rest[a].mean(0) - rest[b].mean(0))
    network = nx.from_scipy_sparse_array(adjacency)
    parts = [np.flatnonzero(groups == k) for k in range(count)]
    excess = structure.intra_share - structure.intra_share_by_chance
    assert excess == pytest.approx(nx.community.modularity(network, parts), abs=1e-6)
    if count == 2:
        assert found.rho == pytest.approx(np.abs(np.corrcoef((average @ x).T, groups)[-1, :-1]))
        assert found.rho.sum() <= found.bound


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "pokec_z",
            {"gamma1": 0.6645, "gamma2": 0.9343, "gamma2_printed": 0.9048, "kappa": 0.9223},
        ),
        (
            "pokec_n",
            {"gamma1": 0.6720, "gamma2": 0.9411, "gamma2_printed": 0.9157, "kappa": 0.9204},
        ),
        ("cora", {"kappa": 0.9597, "kappa_mean": 0.8380, "gamma1": None}),
    ],
)
def test_structure_of_real_graphs(real, name, expected):
    found = eg.audit(real(name)).to_dict()["structure"]
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-4)


def test_aggregation_on_german(real):
    totals = eg.audit(real("german")).to_dict()["aggregation"]["totals"]
    found = [totals[name] for name in ("delta", "gap", "rho_before", "rho")]
    assert found == pytest.approx([5.61, 4.53, 2.59, 4.06], abs=0.01)


def test_proxies_and_leaks_of_real_graphs(real):
    assert [one.column for one in eg.audit(real("german")).proxies] == ["Single"]
    assert [one.column for one in eg.audit(real("bail")).leaks] == ["TIME"]
    assert eg.audit(real("credit")).leaks == []


def test_proxies_and_leaks_of_any_shape_and_none_by_luck(make):
    rng = np.random.default_rng(0)
    group, label = rng.integers(2, size=(2, 400))
    graph = make(
        g=group,
        y=label,
        middle=np.where(group, 0, rng.choice([-2, 2], 400)) + rng.normal(size=400) / 3,
        club=np.where(group, "chess", rng.choice(["art", "film"], 400)),
        closed=np.where(label, rng.normal(size=400), np.nan),
        name=[f"person {n}" for n in range(400)],
        street=rng.integers(150, size=400).astype(str),
        **{f"noise{n}": rng.normal(size=400) for n in range(20)},
    )
    found = eg.audit(graph)
    assert {one.column for one in found.proxies} == {"middle", "club"}
    assert [(one.column, one.strength) for one in found.leaks] == [("closed", 1)]
