import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import evengraph as eg


def test_networkx_both_ways(loans):
    network = loans.to_networkx()
    assert (len(network), network.number_of_edges()) == (len(loans), loans.edge_count)
    again = eg.Graph.from_networkx(network, sensitive="gender", label="repaid")
    pd.testing.assert_frame_equal(again.nodes, loans.nodes)
    assert (again.pairs == loans.pairs).all()


@pytest.fixture
def typed():
    ids = ["007", "7", "ann"]
    nodes = pd.DataFrame(
        {
            "g": pd.Categorical(["f", "m", None], ["m", "f", "x"], ordered=True),
            "key": ids,
            "y": ["good", "bad", None],
            "big": pd.array([2**60 + 1, None, 3]),
            "small": np.array([1, 0, 1], np.uint8),
            "day": pd.to_datetime(["2020-01-01", None, "2021-01-01"], utc=True),
            "empty": np.nan,
        }
    )
    edges = pd.DataFrame(
        {
            "a": ["ann", "7"],
            "b": ["7", "007"],
            "weight": [0.5, 2.0],
            "source": ["web", None],
            "since": pd.to_datetime(["2020-01-02", "2020-01-03"]),
        }
    )
    roles = {"sensitive": "g", "label": "y", "positive": "good", "id": "key", "drop": "big"}
    return eg.Graph.from_pandas(nodes, edges, **roles)


@pytest.mark.parametrize(
    "round_trip",
    [
        lambda graph: eg.Graph.from_pandas(*graph.to_pandas()),
        lambda graph: eg.Graph.from_networkx(graph.to_networkx()),
    ],
)
def test_ids_types_edge_columns_and_roles_come_back(typed, make, round_trip):
    for graph in (typed, make([(0, 1)], g=["a", "b"])):
        again = round_trip(graph)
        assert again.roles == graph.roles
        for ours, theirs in zip(graph.to_pandas(), again.to_pandas(), strict=True):
            pd.testing.assert_frame_equal(ours, theirs)


def test_changes_made_elsewhere_are_kept(typed):
    network = typed.to_networkx()
    assert network.edges["007", "7"] == {"weight": 2, "since": pd.Timestamp("2020-01-03")}
    network.nodes["7"].update(small=0.5, g="new")
    changed = eg.Graph.from_networkx(network).nodes
    assert changed.loc[1, ["small", "g"]].tolist() == [0.5, "new"]
    nodes, edges = typed.to_pandas()
    assert eg.Graph.from_pandas(nodes.drop(columns=["y", "big"]), edges).labels is None


def test_networkx_keys_of_any_kind_come_back():
    grid = nx.grid_2d_graph(2, 3)
    nx.set_node_attributes(grid, "mine", "id")
    again = eg.Graph.from_networkx(grid).to_networkx()
    assert nx.utils.edges_equal(again.edges, grid.edges)
    assert again.nodes[1, 2] == {"id attribute": "mine"}


def test_scipy_both_ways(typed):
    matrix = typed.to_scipy("weight")
    assert matrix.toarray().tolist() == [[0, 2, 0], [2, 0, 0.5], [0, 0.5, 0]]
    again = eg.Graph.from_scipy(matrix, typed.to_pandas()[0], sp.eye_array(3))
    assert (again.roles, again.edges.to_numpy().tolist()) == (
        typed.roles,
        [["007", "7"], ["7", "ann"]],
    )
    assert again.edge_values["weight"].tolist() == [2, 0.5]
    assert again.nodes.dtypes[["x0", "x2"]].tolist() == [np.uint8] * 2
    with pytest.raises(eg.InputError, match="`nodes` has 2 rows"):
        eg.Graph.from_scipy(matrix, typed.nodes[:2])


def test_pytorch_geometric_carries_ids_names_and_edge_columns(typed):
    loader = pytest.importorskip("torch_geometric.loader")
    data = typed.to_pyg()
    assert data.edge_index.T.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]
    assert data.edge_weight.tolist() == [2, 2, 0.5, 0.5]
    again = eg.Graph.from_pyg(data)
    assert again.nodes[["key", "g", "y"]].equals(typed.nodes[["key", "g", "y"]].astype("str"))
    assert again.labels.classes[again.labels.positive] == "good"
    assert again.feature_columns == ["small", "day", "day is blank"]
    pd.testing.assert_frame_equal(again.edge_values[list(typed.edge_values)], typed.edge_values)
    assert next(iter(loader.DataLoader([data, data], batch_size=2))).num_edges == 8


def test_tensors_come_back_as_they_were():
    torch, data = pytest.importorskip("torch"), pytest.importorskip("torch_geometric.data")
    given = data.Data(
        x=torch.tensor([[1.5, 7], [2.5, 7], [4, 7]]),
        edge_index=torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]]),
        edge_attr=torch.tensor([[1.0, 2], [1, 2], [3, 4], [3, 4]]),
        y=torch.tensor([0, 1, 1]),
        group=torch.tensor([1, 0, 1]),
        train_mask=torch.tensor([True, False, True]),
    )
    again = eg.Graph.from_pyg(given, sensitive="group", label="y").to_pyg(raw=True)
    for name, tensor in given:
        torch.testing.assert_close(again[name], tensor, rtol=0, atol=0)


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
