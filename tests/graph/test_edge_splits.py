from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import evengraph as eg
from evengraph.graph.edge_splits import EdgeSplit, asked, visible


def split_of(graph, **columns):
    return EdgeSplit.of(graph, np.random.default_rng(0), **columns)


def with_edge_column(graph, **columns):
    return eg.Graph.from_pandas(graph.nodes, graph.edges.assign(**columns), sensitive="gender")


def test_no_pair_is_in_two_parts_and_a_hidden_edge_is_gone_both_ways(loans):
    edges = loans.edges
    twice = pd.concat([edges, edges.set_axis(["target", "source"], axis=1), edges[:1]])
    graph = eg.Graph.from_pandas(loans.nodes, twice, sensitive="gender")
    split, whole, seen = split_of(graph), graph.adjacency.toarray(), []
    tested = graph.pairs[split.test.edges]
    for held in (split.test, *split.folds):
        pairs, truth = asked(graph, held)
        assert (whole[*pairs.T] == truth).all()
        shown = visible(graph, held).adjacency.toarray()
        for first, second in (pairs.T, tested.T):
            assert not (shown[first, second] + shown[second, first]).any()
        seen += map(frozenset, pairs.tolist())
    assert len(seen) == len(set(seen))
    assert len(tested) == len(split.test.non_edges) == np.ceil(loans.edge_count / 10)


@pytest.mark.parametrize("moments", [3, 10, 5000])
def test_by_time_a_model_reads_only_what_came_before(loans, moments):
    times = np.random.default_rng(0).integers(moments, size=loans.edge_count)
    graph = with_edge_column(loans, when=pd.Timestamp("2020") + pd.to_timedelta(times, "D"))
    split = split_of(graph, time="When")
    assert times[split.test.edges].min() > np.delete(times, split.test.edges).max()
    for held in split.folds:
        assert times[held.edges].min() > np.delete(times, held.hidden).max()


def test_the_users_own_split(loans):
    parts = np.resize(["train"] * 8 + ["Validation", "test"], loans.edge_count)
    split = split_of(with_edge_column(loans, part=parts), own="part")
    assert split.test.edges.tolist() == np.flatnonzero(parts == "test").tolist()
    first, *others = (set(parts[fold.edges]) for fold in split.folds)
    assert (first, set.union(*others)) == ({"Validation"}, {"train"})
    turned = loans.edges[:1].set_axis(["target", "source"], axis=1).assign(part="test")
    edges = pd.concat([loans.edges.assign(part=parts), turned])
    with pytest.raises(eg.InputError, match="row 1: another row puts this edge"):
        split_of(eg.Graph.from_pandas(loans.nodes, edges, sensitive="gender"), own="part")


def test_what_cannot_be_split_is_refused(make, loans):
    with pytest.raises(eg.InputError, match="3 distinct edges, too few"):
        split_of(make([(0, 1), (1, 2), (2, 3)], g=list("aabb")))
    nearly_full = make(list(combinations(range(20), 2))[2:], g=list("ab") * 10)
    with pytest.raises(eg.InputError, match="the graph has only 2:"):
        split_of(nearly_full)
    with pytest.raises(eg.InputError, match="three or more distinct times"):
        split_of(with_edge_column(loans, year=2020), time="year")
    with pytest.raises(eg.InputError, match="share the latest time"):
        split_of(with_edge_column(loans, year=np.arange(loans.edge_count).clip(0, 9)), time="year")
