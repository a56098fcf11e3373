import copy

import pytest
import torch

from evengraph.graph.edges import mean_matrix, normalised_matrix
from evengraph.nn import Aggregation, GraphLayer, Training, fit


@pytest.mark.parametrize(
    ("matrix_of", "symmetric"), [(mean_matrix, False), (normalised_matrix, True)]
)
def test_aggregation_and_its_gradient_against_dense(loans, matrix_of, symmetric):
    matrix = matrix_of(loans.adjacency)
    dense = torch.tensor(matrix.toarray(), dtype=torch.float32)
    vectors, weights = torch.randn(len(loans), 3, requires_grad=True), torch.randn(len(loans), 3)
    found = Aggregation(matrix, symmetric=symmetric)(vectors)
    (found * weights).sum().backward()
    torch.testing.assert_close(found, dense @ vectors)
    torch.testing.assert_close(vectors.grad, dense.T @ weights)


@pytest.mark.parametrize("outputs", [2, 9])
def test_a_graph_layer_against_pytorch_geometric(loans, outputs):
    geometric = pytest.importorskip("torch_geometric.nn")
    data = loans.to_pyg()
    ours, theirs = (
        GraphLayer(data.num_features, outputs),
        geometric.GCNConv(-1, outputs, bias=False),
    )
    theirs(data.x, data.edge_index)
    theirs.lin.weight.data = ours.around.weight.data
    found = ours(data.x, Aggregation(normalised_matrix(loans.adjacency), symmetric=True))
    torch.testing.assert_close(found, ours.own(data.x) + theirs(data.x, data.edge_index))


def test_the_loop_takes_the_steps_of_pytorchs_adamw():
    ours, inputs = torch.nn.Linear(3, 1), torch.randn(8, 3)
    theirs = copy.deepcopy(ours)
    fit(ours, lambda: ours(inputs).square().mean(), None, Training(steps=20, rate=0.1, decay=0.2))
    optimiser = torch.optim.AdamW(theirs.parameters(), 0.1, weight_decay=0.2)
    for _ in range(20):
        optimiser.zero_grad()
        theirs(inputs).square().mean().backward()
        optimiser.step()
    torch.testing.assert_close(ours.weight, theirs.weight)


@pytest.mark.parametrize("averaged", [0, 5])
def test_the_loop_keeps_the_best_weights_and_stops(averaged):
    module = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(module.weight)
    training = Training(steps=500, rate=0.1, patience=4, averaged=averaged)
    history = fit(
        module, lambda: -module.weight.sum(), lambda: abs(module.weight.item() - 1), training
    )
    assert module.weight.item() == pytest.approx(1, abs=0.05)
    assert len(history.losses) == history.best_step + 4
