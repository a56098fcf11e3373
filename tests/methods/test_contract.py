"""What holds for every method. A new part is tested here as soon as it exists."""

import copy

import numpy as np
import pandas as pd
import pytest
import torch

import evengraph as eg
from evengraph.methods.joining import Method, methods

CASES = [
    *((name, {}) for name in methods()),
    *(("fairfilter", {"design": design}) for design in ("lp", "polynomial", "projection")),
    ("fairwire", {"form": "talk"}),
    ("fairaug+fairnorm+fairfilter+individual", {}),
    ("faircl+fairgat+fairnorm", {}),
    ("sage+sample-nodes+fairgnn", {"dropout": 0.3, "activation": "sigmoid", "layers": 3}),
    ("sage+fairwire+fairaug", {}),
    ("plain+fairdrop", {}),
]
QUICK = {"epochs": 5, "steps": 4, "redraw": 3, "walks": 1, "length": 6}


def cases(task):
    for name, settings in CASES:
        method = Method.named(name, settings)
        if task in method.tasks:
            quick = {
                full: QUICK[key] for full in method.settings if (key := full.split(".")[1]) in QUICK
            }
            label = "-".join([name, *map(str, settings.values())])
            yield pytest.param(method, {"method": name, "settings": quick | settings}, id=label)


@pytest.fixture(scope="module")
def awkward(remake):
    """Three groups and one of a single node, unknown groups, lone nodes and a split."""
    graph = eg.demo_graph(300)
    rows = np.arange(300)
    gender = graph.nodes["gender"].mask(rows % 5 == 0, "other").mask(rows == 7, "lone")
    nodes = graph.nodes.assign(
        gender=gender.mask(rows % 11 == 3), part=np.resize(["train", "train", "val", "test"], 300)
    )
    return remake(graph, nodes).with_pairs(graph.pairs[(graph.pairs >= 6).all(axis=1)])


def train_untouched(graph, **options):
    before, state = (
        copy.deepcopy((graph.nodes, graph.adjacency, graph.groups.codes)),
        torch.get_rng_state(),
    )
    trained = eg.train(graph, seed=3, **options)
    pd.testing.assert_frame_equal(graph.nodes, before[0])
    assert (graph.adjacency != before[1]).nnz == 0
    assert np.array_equal(graph.groups.codes, before[2])
    assert torch.equal(state, torch.get_rng_state())
    return trained


@pytest.mark.parametrize(("method", "options"), list(cases("node")))
def test_nodes(method, options, awkward, remake, tmp_path):
    trained = train_untouched(awkward, split="part", **options)
    said, nodes = trained.predictions.drop(columns="labelled"), awkward.nodes
    assert said["score"].between(0, 1).all()
    assert said["score"].nunique() > 100

    flipped = nodes["repaid"].mask(
        nodes["part"] == "test", nodes["repaid"].map({"yes": "no", "no": "yes"})
    )
    other = eg.train(remake(awkward, nodes.assign(repaid=flipped)), split="part", seed=3, **options)
    pd.testing.assert_frame_equal(other.predictions, trained.predictions, check_exact=True)

    trained.save(tmp_path)
    model, outside = eg.load(tmp_path), nodes["part"] != "val"
    pd.testing.assert_frame_equal(model.predict(awkward)[outside], said[outside])

    bare = remake(awkward, nodes.drop(columns="gender"), sensitive=())
    assert ("The model is aware" in " ".join(str(trained).split())) == method.needs_groups
    if method.needs_groups:
        with pytest.raises(eg.InputError, match="so it needs 'gender'"):
            model.predict(bare)
    else:
        pd.testing.assert_frame_equal(model.predict(bare)[outside], said[outside])


@pytest.fixture(scope="module")
def with_test_edges(awkward):
    """The same graph twice, each with other edges marked as the test."""
    edges = awkward.edges
    parts = np.resize(["train"] * 7 + ["validation", "test", "unused"], len(edges))
    marked = edges.assign(part=np.where(parts == "unused", "test", parts))
    nodes = awkward.nodes.drop(columns="part")
    return [
        eg.Graph.from_pandas(nodes, marked[parts != left_out], sensitive="gender", label="repaid")
        for left_out in ("unused", "test")
    ]


@pytest.mark.parametrize(
    ("method", "options"), [case for case in cases("link") if case.values[0].shape is not None]
)
def test_links(method, options, awkward, with_test_edges, tmp_path):
    first, second = with_test_edges
    asked = pd.DataFrame({"source": awkward.ids[:150], "target": awkward.ids[150:]})
    trained = train_untouched(first, task="link", split="part", **options)
    said = trained.predict(awkward, asked)
    assert said["score"].between(0, 1).all()
    assert said["score"].nunique() > 50

    other = eg.train(second, task="link", split="part", seed=3, **options)
    assert other.predict(awkward, asked)["score"].equals(said["score"])

    trained.save(tmp_path)
    turned = asked.rename(columns={"source": "target", "target": "source"})
    again = eg.load(tmp_path).predict(awkward, turned)
    assert again[["score", "decision"]].equals(said[["score", "decision"]])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_every_model_from_the_gpu_decides_alike_on_the_cpu(awkward):
    asked = pd.DataFrame({"source": awkward.ids[:150], "target": awkward.ids[150:]})
    for task, question in ("node", [awkward]), ("link", [awkward, asked]):
        for case in cases(task):
            model = eg.train(awkward, task=task, device="cuda", **case.values[1])
            scores = [model.predict(*question, device=one)["score"] for one in ("cuda", "cpu")]
            assert np.allclose(*scores, atol=1e-3), (task, case.id)


@pytest.mark.parametrize("name", methods())
def test_what_a_method_declares(name):
    method = Method.named(name)
    (part,) = method.parts
    assert part.summary
    assert part.source
    assert Method.named(name, method.settings) == method
    stronger = [Method.named(name, settings) for settings in method.strengths]
    assert len(set(stronger)) == len(stronger) != 1
