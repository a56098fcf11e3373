import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evengraph as eg
from evengraph.graph.edges import adjacency_of, pairs_of
from evengraph.measure.structure import measure_structure
from evengraph.methods.joining import Method
from evengraph.methods.view import View
from evengraph.transforms import FairAug, FairDrop, MaskColumns, SampleNodes, fairaug, fairdrop


def rng(seed=0):
    return np.random.default_rng(seed)


def planted(size=600, count=3, unknown=0.1, seed=0):
    """Nodes in a line by group, mostly linked to those nearby."""
    draw = rng(seed)
    groups = np.sort(draw.integers(count, size=size))
    first = draw.integers(size, size=4 * size)
    second = np.where(
        draw.random(len(first)) < 0.95, first + draw.integers(1, 9, len(first)), 7 * first
    )
    groups[draw.random(size) < unknown] = -1
    return adjacency_of(np.column_stack([first, second % size]), size), groups


def structure(adjacency, groups):
    known = groups >= 0
    return measure_structure(adjacency[known][:, known], groups[known])


def edge_set(adjacency):
    return set(map(tuple, pairs_of(adjacency).tolist()))


def test_sampling_keeps_the_boundary_the_unknown_and_a_quota_of_the_rest():
    # Group 0 has 2 boundary nodes and 12 others; group 1 has 2 and 1; node 17 has no group.
    groups = np.array([0] * 14 + [1] * 3 + [-1])
    adjacency = adjacency_of(np.array([[0, 14], [1, 15], [2, 17]]), 18)
    seen = set()
    for seed in range(30):
        kept = fairaug.sample_nodes(adjacency, groups, rng(seed))
        assert {0, 1, 14, 15, 16, 17} <= set(kept)
        assert (groups[kept] == 0).sum() == 2 + 3
        seen |= set(kept)
    assert len(seen) == 18
    assert (groups[fairaug.sample_nodes(adjacency, groups, rng(), 0)] == 0).sum() == 2 + 2


def test_deletion_thins_each_group_at_its_own_rate():
    adjacency, groups = planted(6000, count=2)
    found = structure(adjacency, groups).mixing
    thinned = fairaug.delete_edges(adjacency, groups, rng(), keep_edges=0)
    after = structure(thinned, groups).mixing
    assert after[0, 1] == found[0, 1]
    assert 2 * after.diagonal() == pytest.approx([found[0, 1]] * 2, rel=0.25)
    assert np.array_equal(thinned.sum(axis=1)[groups < 0], adjacency.sum(axis=1)[groups < 0])
    halved = structure(fairaug.delete_edges(adjacency, groups, rng()), groups).mixing
    assert halved.diagonal() == pytest.approx(found.diagonal() / 2, rel=0.05)


@pytest.mark.parametrize(("count", "target"), [(2, 0.0), (2, 0.4), (3, 0.3), (5, 0.5)])
def test_addition_stops_at_the_first_edge_that_reaches_the_target(count, target):
    adjacency, groups = planted(count=count)
    grown = fairaug.add_edges(adjacency, groups, rng(), target, most=5000)
    new = np.array(sorted(edge_set(grown) - edge_set(adjacency)))
    assert edge_set(adjacency) <= edge_set(grown)
    assert (groups[new] >= 0).all()
    assert (groups[new[:, 0]] != groups[new[:, 1]]).all()
    assert structure(grown, groups).kappa_mean <= target + 1e-9
    one_fewer = (grown - adjacency_of(pair[None], len(groups)) for pair in new)
    assert any(structure(edges, groups).kappa_mean > target for edges in one_fewer)


def test_added_edges_are_uniform_over_crossing_non_edges():
    groups = np.array([0, 1, 1, 2, 2, 2, -1])
    adjacency, draw = adjacency_of(np.array([[0, 1]]), 7), rng()
    counts = sum(fairaug.add_edges(adjacency, groups, draw, -1) for _ in range(1000)).toarray()
    free = np.triu((groups[:, None] != groups) & (groups >= 0)) & (adjacency.toarray() == 0)
    assert counts[free] == pytest.approx([100] * 10, abs=35)


def test_masking_follows_the_standardised_gap():
    groups = np.array([0, 0, 1, 1, -1])
    features = np.array([[0, 0, 1, 1, 9], [0, 0, 500, 500, 0], [0, 1, 0, 1, 0], [0.1] * 5]).T
    gaps = fairaug.column_gaps(features, groups)
    assert gaps == pytest.approx([2, 2, 0, 0])
    assert fairaug.mask_chances(gaps) == pytest.approx([0.4, 0.4, 0, 0])
    assert fairaug.mask_chances(np.array([1.0] + [0] * 9))[0] == 0.9
    assert fairaug.mask_chances(np.zeros(2)) == pytest.approx([0.2, 0.2])


@given(st.data())
def test_a_view_of_any_small_graph_is_a_graph(data):
    groups = np.array(data.draw(st.lists(st.integers(-1, 4), min_size=1, max_size=8)))
    node = st.integers(0, len(groups) - 1)
    pairs = np.array(data.draw(st.lists(st.tuples(node, node), max_size=30)), int).reshape(-1, 2)
    features = rng().normal(size=(len(groups), data.draw(st.integers(1, 2))))
    whole = View.of(features, adjacency_of(pairs, len(groups)), groups, pd.RangeIndex(len(groups)))
    view = Method.named("fairaug").parts[0].redraw(whole, rng())
    dense = view.adjacency.toarray()
    assert set(groups[view.rows]) == set(groups)
    assert dense.shape == (len(view),) * 2
    assert np.array_equal(dense, dense.T)
    assert set(dense.ravel()) <= {0, 1}
    assert not dense.diagonal().any()
    assert view.features.shape == (len(view), features.shape[1])


def test_the_steps_on_pokec(real):
    graph = real("pokec_z")
    adjacency, groups = graph.adjacency, graph.groups.codes

    def sampled(keep):
        kept = fairaug.sample_nodes(adjacency, groups, rng(), keep)
        return adjacency[kept][:, kept], groups[kept]

    assert structure(*sampled(0)).gamma1 == pytest.approx(0)
    edges, codes = sampled(0.25)
    assert structure(edges, codes).kappa == pytest.approx(0.72, abs=0.02)
    edges = fairaug.delete_edges(edges, codes, rng())
    assert structure(edges, codes).kappa == pytest.approx(0.65, abs=0.02)
    assert structure(fairaug.add_edges(edges, codes, rng(), most=20550), codes).kappa < 0.001
    alone = fairaug.add_edges(adjacency, groups, rng())
    after = structure(alone, groups)
    assert (alone.nnz - adjacency.nnz) / 2 == pytest.approx(18900, rel=0.02)
    assert max(after.gamma1, after.gamma2) == pytest.approx(0.98, abs=0.01)


def test_fairdrop_keeps_each_kind_of_edge_at_its_rate():
    groups = rng().integers(-1, 3, 3000)
    adjacency = adjacency_of(rng(1).integers(3000, size=(40000, 2)), 3000)

    def kinds(edges):
        first, second = groups[pairs_of(edges)].T
        return np.bincount(np.where(np.minimum(first, second) < 0, 2, first == second))

    kept = fairdrop.drop_edges(adjacency, groups, rng(2))
    assert edge_set(kept) <= edge_set(adjacency)
    assert kinds(kept) / kinds(adjacency) == pytest.approx([0.66, 0.34, 0.5], abs=0.015)


def test_a_sampled_graph_keeps_its_ids_even_when_they_were_row_numbers(make):
    graph = make([(0, 9), (8, 9)], g=["a"] * 9 + ["b"], x=range(10), y=[0, 1] * 5)
    sampled = SampleNodes()(graph, rng())
    assert len(sampled) == 5
    assert sampled.nodes["id"].tolist() == sampled.nodes["x"].tolist() == sampled.ids.tolist()
    assert sampled.labels.codes.tolist() == sampled.nodes["y"].tolist()
    assert sampled.edges.to_numpy().tolist() == [[0, 9], [8, 9]]
    assert sampled.feature_columns == ["x"]


def test_masked_columns_keep_their_names_and_types(loans):
    before = loans.nodes.copy()
    masked = MaskColumns(mask=1)(loans, rng())
    assert masked.nodes["sector"].unique().tolist() == [before["sector"].mode()[0]]
    assert masked.nodes["income"].unique().tolist() == [before["income"].median()]
    assert masked.nodes.dtypes.equals(before.dtypes)
    pd.testing.assert_frame_equal(loans.nodes, before)
    roles = ["id", "gender", "repaid"]
    pd.testing.assert_frame_equal(masked.nodes[roles], before[roles])


def test_the_whole_of_fairaug_mixes_the_groups(loans):
    view = FairAug(keep_nodes=1, mask=0)(loans, rng())
    assert view.nodes.equals(loans.nodes)
    assert structure(loans.adjacency, loans.groups.codes).kappa > 0.7
    assert structure(view.adjacency, view.groups.codes).kappa < 0.001
    assert len(FairAug()(loans, rng())) <= len(loans)


def test_settings_out_of_range_are_refused():
    with pytest.raises(eg.InputError, match=r"'delta' must be from 0 to 0\.5, not 0\.7"):
        FairDrop(delta=0.7)
