import sys

import networkx as nx
import pandas as pd
import pytest

import evengraph as eg


def test_networkx_both_ways(loans):
    network = loans.to_networkx()
    assert (len(network), network.number_of_edges()) == (len(loans), loans.edge_count)
    again = eg.Graph.from_networkx(network, sensitive="gender", label="repaid")
    pd.testing.assert_frame_equal(again.nodes, loans.nodes)
    assert (again.pairs == loans.pairs).all()


def test_the_karate_club():
    graph = eg.Graph.from_networkx(nx.karate_club_graph(), sensitive="club")
    assert eg.audit(graph).structure.mixing.tolist() == [[35, 11], [11, 32]]


def test_pytorch_geometric_both_ways(loans):
    pytest.importorskip("torch_geometric")
    data = loans.to_pyg()
    assert data.validate()
    assert data.is_undirected()
    data.train_mask = data.y >= 0
    again = eg.Graph.from_pyg(data, sensitive="group", label="y", unlabelled=-1)
    assert (again.pairs == loans.pairs).all()
    assert (again.labels.codes == loans.labels.codes).all()
    assert again.feature_columns == [f"x{at}" for at in range(data.num_features)]


def test_a_missing_extra_says_what_to_install(loans, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch_geometric.data", None)
    with pytest.raises(ImportError, match=r"pip install '\.\[pyg\]'"):
        loans.to_pyg()
