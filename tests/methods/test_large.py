"""What changes on large graphs, brought about on small ones."""

import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp
import torch

import evengraph as eg
from evengraph.graph.neighbours import sampled_surroundings
from evengraph.methods.inputs import Reader
from evengraph.methods.network import Network
from evengraph.methods.recipe import Recipe
from evengraph.methods.trees import Trees

TIGHT = "0.004"  # GiB: room for the test graphs, but not for training on them whole
ON_TWO = """
import sys
import numpy as np
import evengraph as eg
from evengraph.generate import columns
from evengraph.methods import network
from evengraph.methods.recipe import Recipe
from evengraph.nn.sharing import across_processes
from dataclasses import replace

# A few steps, since rounding differences grow with each.
network._SAMPLED = replace(network._SAMPLED, steps=20)
columns._TRAINING = replace(columns._TRAINING, steps=20)
graph = eg.demo_graph(1500)
with across_processes() as writes:
    scores = eg.train(graph, method=Recipe("alone", (network.Network(),))).predictions["score"]
    weights = eg.FairWire().fit(graph.without("income"))._stages.state()["denoiser"]
if writes:
    np.savez(sys.argv[1], scores=scores, **weights)
"""


def test_sampled_surroundings_are_whole_where_degrees_are_small(loans):
    rng, step = np.random.default_rng(0), loans.adjacency + sp.eye_array(len(loans))
    within_two = (step @ step)[[3, 9]].sum(axis=0).nonzero()[0]
    whole = sampled_surroundings(loans.adjacency, np.array([3, 9]), 2, loans.degrees.max(), rng)
    assert whole.tolist() == within_two.tolist()
    few = sampled_surroundings(loans.adjacency, np.array([3, 9]), 2, 2, rng)
    assert {3, 9} < set(few) < set(whole)
    assert len(few) <= 2 * (1 + 2 + 4)


@pytest.mark.parametrize("method", [Recipe("alone", (Network(),)), "gcn"])
def test_a_network_that_does_not_fit_learns_as_well_from_samples(loans, method, monkeypatch):
    settings = {"epochs": 60} if isinstance(method, str) else None
    whole = eg.train(loans, method=method, settings=settings)
    monkeypatch.setenv("EVENGRAPH_MEMORY", TIGHT)
    monkeypatch.setattr("evengraph.methods.teaching._SEEDS", 128)
    sampled = eg.train(loans, method=method, settings=settings)
    assert not np.allclose(whole.predictions["score"], sampled.predictions["score"], atol=1e-3)
    assert sampled.held_out.auc == pytest.approx(whole.held_out.auc, abs=0.015)


def test_a_wide_table_of_flags_stays_sparse(make, tmp_path):
    rng, size = np.random.default_rng(0), 500
    flags, label = rng.random((size, 300)) < 0.02, rng.integers(2, size=size)
    flags[np.arange(size), 10 * label + rng.integers(10, size=size)] = True
    columns = {f"w{at}": column for at, column in enumerate(flags.T)}
    edges = rng.integers(size, size=(600, 2))
    graph = make(edges, g=rng.integers(2, size=size), y=label, **columns)
    reader, inputs = Reader.fit(graph, aware=False)
    own, around, _ = np.split(inputs.matrix.toarray(), [300, 600], axis=1)
    assert ((own > 0) == reader.encoder.encode(graph.nodes)).all()
    means = graph.adjacency @ own / graph.degrees.clip(1)[:, None]
    assert around == pytest.approx(means, abs=1e-5)
    trained = eg.train(graph)
    assert trained.held_out.accuracy.value > 0.85
    trained.save(tmp_path)
    assert eg.load(tmp_path).predict(graph).equals(trained.predict(graph))


def test_trees_find_a_flag_and_an_uncorrelated_number_among_many_flags(make):
    rng, size = np.random.default_rng(0), 1000
    flags, number = rng.random((size, 600)) < 0.02, rng.normal(size=size)
    flags[:, -1] = rng.random(size) < 0.2
    columns = {f"w{at}": column for at, column in enumerate(flags.T)}
    label, edges = flags[:, -1] | (np.abs(number) > 1), rng.integers(size, size=(2000, 2))
    graph = make(edges, g=rng.integers(2, size=size), y=label, **columns, number=number)
    trained = eg.train(graph, method=Recipe("alone", (Trees(),)))
    assert trained.held_out.accuracy.value > 0.95


def test_work_that_cannot_fit_is_refused_with_its_need(loans, generator, monkeypatch):
    monkeypatch.setenv("EVENGRAPH_MEMORY", "1")
    with pytest.raises(eg.InputError, match=r"needs at least [\d,.]+ GiB"):
        generator.sample(size=10**7)
    monkeypatch.setenv("EVENGRAPH_MEMORY", "0.0001")
    for work in (eg.audit, eg.train, eg.FairWire().fit, lambda one: eg.evaluate(one, one)):
        with pytest.raises(eg.InputError, match="needs at least"):
            work(loans)
    monkeypatch.setenv("EVENGRAPH_MEMORY", "plenty")
    with pytest.raises(eg.InputError, match="number of GiB"):
        eg.audit(loans)


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_under_torchrun_match_one(tmp_path):
    (script := tmp_path / "fit.py").write_text(ON_TWO)
    settings = {"EVENGRAPH_MEMORY": TIGHT, "GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""}
    torchrun = "-m torch.distributed.run --nproc-per-node 2 --rdzv-backend c10d"
    torchrun += " --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1"
    for name, launcher in {"one": "", "two": torchrun}.items():
        command = [sys.executable, *launcher.split(), script, tmp_path / name]
        subprocess.run(command, env=os.environ | settings, check=True, timeout=240)
    one, two = (np.load(tmp_path / f"{name}.npz") for name in ("one", "two"))
    for name, values in one.items():
        np.testing.assert_allclose(two[name], values, atol=2e-4, err_msg=name)
    assert (one["scores"] != two["scores"]).any()  # the work really was split


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize(("fitted_on", "used_on"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_what_is_saved_on_one_device_opens_on_the_other(loans, fitted_on, used_on, tmp_path):
    trained = eg.train(loans, device=fitted_on)
    trained.save(tmp_path / "model")
    there, here = trained.predict(loans, device=fitted_on), eg.load(tmp_path / "model")
    assert here.predict(loans, device=used_on)["score"].tolist() == pytest.approx(
        there["score"].tolist(), abs=1e-4
    )
    eg.FairWire(device=fitted_on).fit(loans).save(tmp_path / "generator")
    generator = eg.load(tmp_path / "generator")
    generator.device = used_on
    assert generator.sample().edge_count == pytest.approx(loans.edge_count, rel=0.05)
