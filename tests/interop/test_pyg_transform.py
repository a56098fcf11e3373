import numpy as np
import pytest
import torch

import evengraph as eg
from evengraph import transforms
from evengraph.interop.pyg import as_transform
from evengraph.transforms.tables import among

T = pytest.importorskip("torch_geometric.transforms")


@pytest.fixture
def data():
    data = eg.demo_graph(300).to_pyg()
    data.train_mask = data.id % 3 == 0
    data.edge_weight = data.id[data.edge_index].sum(dim=0) + 2.0  # tells which edge it is
    return data


@pytest.mark.parametrize(
    "transform",
    [
        transforms.FairAug(keep_nodes=0.1),
        transforms.FairDrop(),
        transforms.FairFilter(),
        transforms.AddEdges(),
    ],
)
def test_attributes_follow_their_nodes_and_edges_inside_compose(data, transform):
    before = data.clone()
    after = T.Compose([T.AddSelfLoops(), as_transform(transform), T.ToDevice("cpu")])(data)
    assert after.validate()
    assert after.is_undirected()
    rows = torch.searchsorted(data.id, after.id)
    for name in ("y", "group", "train_mask"):
        assert after[name].equal(data[name][rows])
    old = {tuple(pair) for pair in data.id[data.edge_index].T.tolist()}
    ends = after.id[after.edge_index].T.tolist()
    assert after.edge_weight.tolist() == [a + b + 2 if (a, b) in old else 1 for a, b in ends]
    assert sum(a == b for a, b in ends) == after.num_nodes
    assert (after.x.dtype, after.x.shape[1]) == (data.x.dtype, data.x.shape[1])
    assert not after.x.equal(data.x) or after.num_edges != data.num_edges + data.num_nodes
    assert all(data[name].equal(before[name]) for name in ("x", "edge_index", "edge_weight", "y"))


def test_it_draws_what_the_transform_draws_and_afresh_each_time(data):
    graph, wrapped = eg.demo_graph(300), as_transform(transforms.FairDrop(), seed=3)
    expected = transforms.FairDrop()(graph, np.random.default_rng(3))
    assert wrapped(data).edge_index.equal(expected.to_pyg().edge_index)
    assert not wrapped(data).edge_index.equal(expected.to_pyg().edge_index)


@pytest.mark.filterwarnings("ignore:Sparse CSR")
@pytest.mark.parametrize("sparse", [False, True])
def test_features_and_pairs_to_predict_follow_dropped_nodes(data, sparse):
    x, data.x = data.x, data.x.to_sparse_csr() if sparse else data.x
    data.edge_label_index = torch.stack([torch.arange(100), torch.arange(100, 200)])
    data.edge_label = data.id[data.edge_label_index].sum(dim=0)
    after = as_transform(lambda graph, rng: among(graph, np.sort(rng.choice(300, 150, False))))(
        data
    )
    assert 0 < len(after.edge_label) < 100
    assert after.edge_label.equal(after.id[after.edge_label_index].sum(dim=0))
    assert after.x.layout == data.x.layout
    assert after.x.to_dense().equal(x[torch.searchsorted(data.id, after.id)])


def test_a_missing_group_attribute_is_named(data):
    with pytest.raises(eg.InputError, match="Did you mean 'group'"):
        as_transform(transforms.FairDrop(), sensitive="groups")(data)
