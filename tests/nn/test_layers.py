import copy
import weakref

import numpy as np
import pytest
import scipy.sparse as sp
import torch

from evengraph import nn as fair
from evengraph.measure.structure import measure_structure
from evengraph.nn.entries import Entries
from evengraph.nn.learnt_matrix import logit_gap, onto_simplex
from evengraph.nn.neighbourhood import neighbourhood

SIZE = 40


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def directed():
    """With repeats, self-loops and two nodes that have no edge, as a loader's batch may have."""
    return torch.randint(SIZE - 2, (2, 200))


def twins(kind, inputs, outputs):
    geometric = pytest.importorskip("torch_geometric.nn")
    theirs = getattr(geometric, f"{kind}Conv")(inputs, outputs)
    ours = getattr(fair, f"{kind}Layer")(inputs, outputs)
    for parameter in ours.parameters():
        torch.nn.init.normal_(parameter)
    if kind == "SAGE":
        theirs.lin_l.load_state_dict(ours.linear.state_dict())
        theirs.lin_r.load_state_dict(ours.own.state_dict())
        return ours, theirs, theirs.lin_l.weight
    theirs.lin.weight.data = ours.linear.weight.data.clone()
    theirs.bias.data = (ours.linear.bias if kind == "GCN" else ours.bias).data
    if kind == "GAT":
        theirs.att_src.data, theirs.att_dst.data = ours.scoring.data[:, None, None]
    return ours, theirs, theirs.lin.weight


@pytest.mark.parametrize("outputs", [3, 9])
@pytest.mark.parametrize("kind", ["GCN", "SAGE", "GAT"])
@pytest.mark.parametrize("symmetric", [False, True])
def test_layers_and_their_gradients_against_pytorch_geometric(directed, kind, outputs, symmetric):
    edges = torch.cat([directed, directed.flip(0)], dim=1) if symmetric else directed
    ours, theirs, their_weight = twins(kind, 5, outputs)
    x, probe = torch.randn(SIZE, 5, requires_grad=True), torch.randn(SIZE, outputs)
    results = []
    for layer, weight in (ours, ours.linear.weight), (theirs, their_weight):
        found = layer(x, edges)
        results.append((found, *torch.autograd.grad((found * probe).sum(), [x, weight])))
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("kind", [fair.GCNLayer, fair.SAGELayer, fair.GATLayer, fair.DenseLayer])
def test_sparse_features_and_a_prepared_neighbourhood_change_nothing(directed, kind):
    x, layer = (torch.rand(SIZE, 6) < 0.2).float(), kind(6, 8)
    sparse = fair.Aggregation(sp.csr_array(x.numpy()))
    found = layer(sparse, fair.Neighbourhood(directed, SIZE))
    torch.testing.assert_close(found, layer(x, directed))


def test_a_fixed_input_is_aggregated_once_and_another_afresh(directed):
    calls = []
    edges = fair.Neighbourhood(directed, SIZE, before=lambda x: calls.append(x) or x)
    layer, (first, second) = fair.GCNLayer(6, 2, fixed_input=True), torch.randn(2, SIZE, 6)
    for x in first, first, second:
        torch.testing.assert_close(layer(x, edges), layer(x.clone().requires_grad_(), directed))
    assert len(calls) == 2


def test_what_is_remembered_follows_changes_in_place_and_goes_with_the_edges():
    layer, x = fair.GCNLayer(6, 2, fixed_input=True), torch.randn(SIZE, 6)
    edges = torch.randint(SIZE, (2, 100))
    with torch.inference_mode():
        layer(x, edges)
    layer(x, edges).sum().backward()
    for change in (lambda: x.mul_(2), lambda: edges[0].fill_(3)):
        change()
        torch.testing.assert_close(layer(x, edges), layer(x.clone(), edges.clone()))
    prepared = weakref.ref(neighbourhood(edges, SIZE, torch.float32))
    assert prepared() is not None
    edges = None
    assert prepared() is None


@pytest.mark.parametrize("edges", [[[0], [SIZE]], [[-1], [0]], [[0, 1], [1, 2], [2, 3]]])
def test_an_edge_index_that_does_not_fit_is_refused(edges):
    with pytest.raises(ValueError, match="edge_index must"):
        fair.GCNLayer(2, 2)(torch.zeros(SIZE, 2), torch.tensor(edges))


@pytest.mark.parametrize(("count", "most"), [(2, 0.3), (2, 1.0), (3, 0.75)])
def test_fair_attention_has_the_mean_kappa_that_its_share_implies(loans, count, most):
    groups = np.where(np.arange(len(loans)) % 10 == 0, count - 1, loans.groups.codes)
    layer, edges = (
        fair.FairGATLayer(4, 3, most_across=most),
        fair.Neighbourhood.of(loans.adjacency, "cpu"),
    )
    matrix = layer.attention(10 * torch.randn(len(loans), 4), edges, torch.tensor(groups))
    matrix = matrix.to_dense().numpy()
    assert matrix.sum(axis=1) == pytest.approx(1, abs=1e-5)
    trace = sum(matrix[groups == k][:, groups == k].sum(axis=1).mean() for k in range(count))
    boundary = measure_structure(loans.adjacency, groups).boundary_share.sum()
    expected = max(0, 1 - most * boundary / (count - 1))
    assert (trace - 1) / (count - 1) == pytest.approx(expected, abs=1e-5)


def test_fair_attention_bounds_its_weights_and_its_outputs(directed):
    layer, groups = fair.FairGATLayer(4, 6), torch.arange(SIZE) % 3 - 1
    x = torch.randn(SIZE, 4)
    assert layer(100 * x, directed, groups).std(dim=0, correction=0).tolist() == pytest.approx(
        [1] * 6
    )
    assert layer(x / 100, directed, groups).std(dim=0).max() < 0.1
    assert torch.linalg.matrix_norm(layer.linear.weight, 2).item() == pytest.approx(1, abs=0.02)
    with pytest.warns(UserWarning, match="plain attention"):
        layer(x, directed, torch.zeros(SIZE, dtype=torch.long))


def test_fairnorm_on_the_worked_example():
    norm = fair.FairNorm(1, 2)
    norm.alpha.data[1], norm.gamma.data[1], norm.beta.data[1] = 0.5, 2, 1
    found = norm(torch.tensor([[1.0], [10], [3], [14]]), torch.tensor([0, 1, 0, 1]))
    assert found.flatten().tolist() == pytest.approx([-1, 5, 1, 9], abs=1e-4)
    assert [norm.penalty(1, 0).item(), norm.penalty(0, 1).item()] == pytest.approx(
        [49, 1], abs=1e-3
    )
    assert norm.means[:2, 0].tolist() == pytest.approx([0.2, 1.2])
    assert norm.variances[:2, 0].tolist() == pytest.approx([1, 1.3])
    assert torch.equal(copy.deepcopy(norm).means, norm.means)


def test_fairnorms_penalty_is_the_mean_over_pairs_of_groups():
    norm, groups = fair.FairNorm(3, 4), torch.arange(SIZE) % 4
    for parameter in norm.parameters():
        torch.nn.init.normal_(parameter)
    found = norm(torch.randn(SIZE, 3) + groups[:, None], groups)
    moments = [torch.std_mean(found[groups == k], dim=0, correction=0) for k in range(4)]
    expected = sum(
        torch.pdist(torch.stack(one)).square().mean() / 3 for one in zip(*moments, strict=True)
    )
    assert norm.penalty().item() == pytest.approx(expected.item(), rel=1e-3)


def test_fairnorm_with_lone_absent_and_unknown_groups():
    norm, x = fair.FairNorm(1, 3), torch.tensor([[1.0], [3], [10], [14]])
    with fair.recording_statistics(norm.eval()):
        recorded = norm(x, torch.tensor([0, 0, 1, 1]))
    assert (norm.training, norm.momentum) == (False, 0.1)
    torch.testing.assert_close(norm(x[2:3], torch.tensor([1])), recorded[2:3])
    strangers = norm(x[:3], torch.tensor([-1, 2, 7]))
    torch.testing.assert_close(strangers, (x[:3] - 7) / x.std(correction=0))

    found = norm.train()(x[:3] + 1, torch.tensor([0, 0, 1]))
    assert found.flatten().tolist() == pytest.approx([-1, 1, -0.5], abs=1e-4)
    assert norm.means[:3, 0].tolist() == pytest.approx([2.1, 12, 0])
    assert norm.penalty().item() == 0


def test_graphnorm_against_pytorch_geometric():
    geometric, x = pytest.importorskip("torch_geometric.nn"), 3 * torch.randn(SIZE, 4) + 2
    torch.testing.assert_close(fair.GraphNorm(4)(x), geometric.GraphNorm(4)(x))


def test_projection_on_the_simplex_of_each_row():
    entries = Entries(torch.tensor([0, 0, 0, 1, 2, 2]), torch.tensor([0, 1, 2, 1, 0, 2]), 3)
    found = onto_simplex(torch.tensor([1.0, 0.6, -3, 1e9, 0, 0.2]), entries)
    assert found.tolist() == pytest.approx([0.7, 0.3, 0, 1, 0.4, 0.6])


def test_the_logit_gap_against_all_pairs():
    vectors, groups = torch.randn(SIZE, 3), torch.arange(SIZE) % 4 - 1
    known, same = groups >= 0, groups[:, None] == groups
    counted, dots = known[:, None] & known & ~torch.eye(SIZE, dtype=bool), vectors @ vectors.T
    expected = dots[counted & same].mean() - dots[counted & ~same].mean()
    torch.testing.assert_close(logit_gap(vectors, groups), expected)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_layers_and_losses_train_on_the_batches_of_a_loader(device):
    data = pytest.importorskip("torch_geometric.data")
    loader = pytest.importorskip("torch_geometric.loader")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    whole = data.Data(
        torch.randn(300, 4), torch.randint(300, (2, 3000)), group=torch.arange(300) % 3
    )
    attend, norm = fair.FairGATLayer(4, 8).to(device), fair.FairNorm(8, 3).to(device)
    for batch in loader.RandomNodeLoader(whole, num_parts=3):
        batch = batch.to(device)
        vectors = norm(attend(batch.x, batch.edge_index, batch.group), batch.group)
        (fair.fairwire_loss(vectors, batch.group) + norm.penalty()).backward()
    gradients = [one.grad for one in (*attend.parameters(), *norm.parameters())]
    assert all(one.isfinite().all() and one.any() for one in gradients)
