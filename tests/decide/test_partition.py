import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evengraph as eg
from evengraph.decide.partition import cut_edges, fair_parts
from evengraph.graph.edges import adjacency_of


def rng():
    return np.random.default_rng(0)


def crossed(communities):
    """Communities that cut across two groups, which hold together more strongly."""
    community, groups = np.divmod(np.arange(2 * communities).repeat(100), 2)
    same = [np.equal.outer(one, one) for one in (community, groups)]
    chances = 0.002 + 0.03 * same[0] + 0.04 * same[1] + 0.05 * (same[0] & same[1])
    pairs = np.argwhere(np.triu(rng().random(chances.shape) < chances))
    return adjacency_of(pairs, len(groups)), groups, community


def agreement(found, planted):
    return pd.crosstab(found, planted).max(axis=1).sum() / len(found)


def test_balance_finds_the_communities_where_a_plain_cut_finds_the_groups():
    adjacency, groups, community = crossed(2)
    assert agreement(fair_parts(adjacency, groups, 2, rng()), community) > 0.97
    assert agreement(fair_parts(adjacency, 0 * groups, 2, rng()), groups) > 0.97


def test_three_communities():
    adjacency, groups, community = crossed(3)
    assert agreement(fair_parts(adjacency, groups, 3, rng()), community) > 0.95


def test_separate_pieces_and_lone_nodes_need_no_cut():
    network = nx.disjoint_union_all([*[nx.cycle_graph(30)] * 4, nx.empty_graph(30)])
    order = rng().permutation(150)
    adjacency = adjacency_of(order[np.array(network.edges)], 150)
    assert cut_edges(adjacency, fair_parts(adjacency, np.argsort(order) % 2, 5, rng())) == 0


@given(st.data())
def test_any_graph_is_split_evenly_to_within_a_node(data):
    size = data.draw(st.integers(2, 40))
    groups = np.array(data.draw(st.lists(st.integers(-1, 3), min_size=size, max_size=size)))
    node = st.integers(0, size - 1)
    pairs = np.array(data.draw(st.lists(st.tuples(node, node), max_size=60)), int).reshape(-1, 2)
    count = data.draw(st.integers(2, min(size, 5)))
    members = pd.crosstab(fair_parts(adjacency_of(pairs, size), groups, count, rng()), groups)
    assert members.index.tolist() == list(range(count))
    assert np.ptp(members.to_numpy(), axis=0).max() <= 1
    assert np.ptp(members.sum(axis=1)) <= 1


def test_the_command_reports_what_it_wrote(run, loans, loans_folder, tmp_path):
    words = "partition", loans_folder, "--sensitive", "gender", "--out", tmp_path / "parts.csv"
    report = run(*words, "--parts", 3, "--json").json
    parts = pd.read_csv(tmp_path / "parts.csv")
    assert parts["id"].tolist() == loans.ids.tolist()
    network = nx.from_pandas_edgelist(loans.edges)
    inside = sum(network.subgraph(ids).size() for _, ids in parts.groupby("part")["id"])
    assert report["cut_edges"] == network.size() - inside
    women = (loans.nodes["gender"] == "female").groupby(parts["part"]).sum()
    assert report["members"]["female"] == women[[1, 2, 3]].tolist()
    assert report["imbalance"] < 0.003 < report["unconstrained"]["imbalance"]
    assert report["unconstrained"]["cut_edges"] < report["cut_edges"] < network.size() / 2
    assert "already exists" in run(*words).err
    assert "Random parts would cut about 50%" in run(*words, "--force").out


def test_a_graph_without_edges_and_too_many_parts(make):
    graph = make(g=["a", "b", "a", None])
    assert eg.partition(graph).to_dict()["cut_share"] is None
    assert "cut 0 edges," in str(eg.partition(graph, 4))
    with pytest.raises(eg.InputError, match="graph's 4 nodes"):
        eg.partition(graph, 5)
