"""Each job beside its peer, in one run. Times are the best of a few, where a few are affordable."""

import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import torch
from fairlearn import metrics
from fairlearn.postprocessing import ThresholdOptimizer
from shared import as_graph, command, labelled_quarter, tables, timed
from sklearn.base import BaseEstimator
from torch.nn.functional import cross_entropy

import evengraph as eg
from evengraph import nn
from evengraph.decide.fitting import Batch, fit_rule
from evengraph.graph.arrays import one_hot
from evengraph.graph.edges import normalised_matrix
from evengraph.measure.decisions import measure_decisions
from evengraph.measure.gaps import DRAWS
from evengraph.measure.structure import known_part, measure_structure
from evengraph.transforms.filters import design_filter

WIDTH = 64
LEAST_DENSE_EPOCHS = 21  # that the published patience allows
TIMED_DRAWS = 3  # of Fairlearn's bootstrap, whose draws all cost the same


def best(work, repeats):
    return min(timed(work)[1] for _ in range(repeats))


class TwoLayers(torch.nn.Module):
    def __init__(self, first, second, *context):
        super().__init__()
        self.first, self.second, self.context = first, second, context

    def forward(self, x):
        return self.second(self.first(x, *self.context).relu_(), *self.context)


def epoch_seconds(model, data, epochs):
    """The median of some epochs, after one that fills the caches."""
    optimiser, rows = torch.optim.Adam(model.parameters(), 0.01), (data.y >= 0).nonzero()[:, 0]

    def epoch():
        optimiser.zero_grad()
        cross_entropy(model(data.x)[rows], data.y[rows]).backward()
        optimiser.step()

    return float(np.median([timed(epoch)[1] for _ in range(1 + epochs)][1:]))


@cache
def bail():
    graph = labelled_quarter(tables.load("bail"), 0)
    return graph, graph.to_pyg()


def pyg_gcn(edges, **options):
    from torch_geometric.nn import GCNConv

    layers = GCNConv(bail()[1].num_features, WIDTH, **options), GCNConv(WIDTH, 2, **options)
    return TwoLayers(*layers, edges)


def gcn():
    from torch_geometric.utils import to_torch_csr_tensor

    data = bail()[1]
    layers = nn.GCNLayer(data.num_features, WIDTH, fixed_input=True), nn.GCNLayer(WIDTH, 2)
    ours, tutorial = TwoLayers(*layers, data.edge_index), pyg_gcn(data.edge_index)
    for own, theirs in zip(layers, (tutorial.first, tutorial.second), strict=True):
        own.linear.weight.data.copy_(theirs.lin.weight)
    torch.testing.assert_close(ours(data.x), tutorial(data.x), atol=1e-4, rtol=1e-4)
    cached = pyg_gcn(to_torch_csr_tensor(data.edge_index), cached=True)
    seconds = epoch_seconds(ours, data, 100)
    yield "GCN epoch, bail", "PyG's tutorial", seconds, epoch_seconds(tutorial, data, 10)
    yield "GCN epoch, bail", "PyG, cached CSR", seconds, epoch_seconds(cached, data, 10)


def fairgat():
    from torch_geometric.nn import GATConv

    data = bail()[1]
    ours, theirs = (
        epoch_seconds(TwoLayers(kind(data.num_features, WIDTH), kind(WIDTH, 2), *context), data, 8)
        for kind, *context in [
            (nn.FairGATLayer, data.edge_index, data.group),
            (GATConv, data.edge_index),
        ]
    )
    yield "FairGAT epoch, bail", "GATConv", ours, theirs


def train():
    graph, data = bail()
    theirs = 200 * epoch_seconds(pyg_gcn(data.edge_index), data, 10)
    peer = "200 tutorial epochs"
    yield "train, bail, API", peer, best(lambda: eg.train(graph), 2), theirs
    with tempfile.TemporaryDirectory() as folder:
        graph.write(Path(folder, "bail"))
        words = "train bail --sensitive WHITE --label RECID --out model"
        yield "train, bail, command", peer, command(words, folder).seconds, theirs


def filters():
    graph = as_graph(tables.load("pokec_z"))
    design = partial(design_filter, graph.adjacency, graph.groups.codes, np.random.default_rng(0))
    dense = normalised_matrix(graph.adjacency).toarray()
    yield (
        "filter design, pokec_z",
        "dense eigh",
        best(design, 5),
        best(partial(np.linalg.eigh, dense), 1),
    )


def structure():
    graph = as_graph(tables.planted(200_000, 1_000_000, 0))
    network = nx.Graph(graph.pairs.tolist())
    nx.set_node_attributes(network, dict(enumerate(graph.groups.codes.tolist())), "group")

    def theirs():
        """Fewer figures than ours: the mixing matrix, and each node's edges across."""
        group = nx.get_node_attributes(network, "group")
        across = [sum(group[other] != group[node] for other in network[node]) for node in network]
        return nx.attribute_mixing_matrix(network, "group"), across

    ours = best(lambda: measure_structure(*known_part(graph)), 3)
    yield "structure, 1M edges", "networkx", ours, best(theirs, 1)


def scored(size):
    rng = np.random.default_rng(0)
    groups = (rng.random(size) < 0.35).astype(int)
    scores = rng.beta(2 + groups, 3)
    return groups, scores, (rng.random(size) < scores).astype(int)


def gaps():
    groups, scores, truth = scored(100_000)
    graph = eg.Graph.from_pandas(pd.DataFrame({"g": groups, "y": truth}), sensitive="g", label="y")
    said = (scores > 0.5).astype(int)
    ours = partial(measure_decisions, graph.groups, graph.labels, np.arange(len(graph)), said)
    rates = metrics.selection_rate, metrics.true_positive_rate, metrics.false_positive_rate
    frame = partial(
        metrics.MetricFrame,
        metrics={rate.__name__: rate for rate in rates},
        y_true=truth,
        y_pred=said,
        sensitive_features=groups,
    )
    plain = best(frame, 1)
    drawn = best(partial(frame, n_boot=TIMED_DRAWS, ci_quantiles=[0.025, 0.975]), 1)
    theirs = plain + (drawn - plain) * DRAWS / TIMED_DRAWS
    yield "gaps with intervals, 100k rows", "Fairlearn's bootstrap", best(ours, 3), theirs


class GivenScores(BaseEstimator):
    def fit(self, x, y):
        self.fitted_ = True
        return self

    def predict(self, x):
        return x[:, 0]


def rule():
    groups, scores, truth = scored(1_000_000)
    ids, column = pd.RangeIndex(len(groups)), scores[:, None]

    def ours():
        worth, membership = np.column_stack([1 - scores, scores]), one_hot(groups, 2)
        found = fit_rule(Batch(ids, worth, worth, membership, groups, 1, 0), "opportunity", 0.01)
        return found.rule.decide(worth, membership, ids)

    def theirs():
        optimiser = ThresholdOptimizer(
            estimator=GivenScores(),
            constraints="true_positive_rate_parity",
            predict_method="predict",
        )
        optimiser.fit(column, truth, sensitive_features=groups)
        return optimiser.predict(column, sensitive_features=groups, random_state=0)

    yield "rule, 1M rows", "ThresholdOptimizer", best(ours, 2), best(theirs, 1)


def generate():
    from evengraph.generate.dense import DenseFairWire

    graph = as_graph(tables.load("cora"))
    dense, epoch = timed(lambda: DenseFairWire(epochs=1).fit(graph))
    theirs = LEAST_DENSE_EPOCHS * epoch + timed(dense.sample)[1]
    ours = best(lambda: eg.FairWire().fit(graph).sample(), 1)
    yield "generate, cora, API", "fairwire-dense", ours, theirs
    with tempfile.TemporaryDirectory() as folder:
        words = f"generate {tables.GRAPHS / 'cora'} --sensitive topic --out synthetic"
        yield "generate, cora, command", "fairwire-dense", command(words, folder).seconds, theirs


def start():
    torch_import = partial(subprocess.run, [sys.executable, "-c", "import torch"], check=True)
    theirs = best(torch_import, 3)
    for job, words in {
        "--help": "--help",
        "audit, german, command": "audit german --sensitive Gender --label GoodCustomer",
    }.items():
        ours = min(command(words, tables.GRAPHS).seconds for _ in range(3))
        yield job, "import torch", ours, theirs


JOBS = {
    job.__name__: job
    for job in (gcn, fairgat, train, filters, structure, gaps, rule, generate, start)
}
