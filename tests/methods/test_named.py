import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from scipy.special import softmax

import evengraph as eg
from evengraph.graph.edges import adjacency_of
from evengraph.measure.structure import measure_structure
from evengraph.methods.catalogue import PLAIN, recipe_named
from evengraph.methods.joining import Method
from evengraph.methods.learner import Stages
from evengraph.methods.part import PARTS, Part
from evengraph.methods.parts.fairgnn import Adversarial
from evengraph.methods.parts.fairwalk import Walker
from evengraph.transforms import SampleNodes

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def biased(make):
    """The label leans on the group, a column gives the group away, and edges mostly stay in it."""
    rng = np.random.default_rng(0)
    group, merit, ends = (
        rng.integers(2, size=2000),
        rng.normal(size=2000),
        rng.integers(2000, size=(9000, 2)),
    )
    ends = ends[np.equal(*group[ends].T) | (rng.random(9000) < 0.25)]
    columns = {f"x{at}": merit + rng.normal(size=2000) for at in range(4)}
    label = (merit + 0.8 * group > 0.4).astype(int)
    return make(ends, g=group, y=label, proxy=2 * group + rng.normal(size=2000), **columns)


def parity_gap(trained, graph):
    return np.ptp(trained.predictions["decision"].groupby(graph.nodes["g"]).mean().to_numpy())


@pytest.fixture(scope="module")
def usual_gap(biased):
    return parity_gap(eg.train(biased, method="gcn"), biased)


def taught(trained):
    return trained.model.scorer.parts[0].taught


@pytest.fixture(scope="module")
def gcn(loans):
    return eg.train(loans, method="gcn")


def test_parts_join_in_any_order_and_take_their_own_settings():
    one = Method.named(
        "FairNorm + fairaug", {"kappa": "0.5", "fairnorm.mean-weight": 3, "width": 8}
    )
    assert one == Method.named("fairaug+fairnorm", one.settings)
    assert (one.name, one.parts[0].kappa, one.parts[1].mean_weight) == ("fairaug+fairnorm", 0.5, 3)
    assert one.shape.width == 8
    joined = recipe_named("fairdrop+auto", {"delta": 0.3})
    assert (joined.name, joined.max_gap, joined.transforms[0].delta) == ("auto+fairdrop", 0.01, 0.3)


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("fairnrom", {}, "Did you mean 'fairnorm'"),
        ("gcn+", {}, "no method ''"),
        ("gcn+gcn", {}, "each part once"),
        ("sage+fairgat", {}, "both set the layers"),
        ("fairaug+add-edges", {}, "both set the edge addition"),
        ("auto+plain", {}, "both set the blend"),
        ("auto+fairnorm", {}, "'auto' has no network that"),
        ("auto+fairaug", {}, "'auto' has no network that"),
        ("auto+covariance", {}, "blends several"),
        ("mlp+fairdrop", {}, "'mlp' reads no edges"),
        ("grace+adversarial", {}, "'grace' has fixed them"),
        ("fairwalk+sage", {}, "'fairwalk' has no network that"),
        ("fairwire+covariance", {}, "No task suits"),
        ("fairwire", {}, "only for links. Use --task link"),
        ("fairaug", {"kapa": 1}, "Did you mean 'kappa'"),
        ("gcn", {"redraw": 1}, "no setting 'redraw'"),
        ("auto", {"width": 1}, "It has none"),
        ("covariance+individual", {"weight": 1}, "'covariance.weight', 'individual.weight'"),
        ("fairdrop", {"delta": 0.7}, "number from 0 to 0.5"),
        ("gcn", {"width": 2.5}, "whole number"),
        ("gcn", {"rate": "nan"}, "number above 0"),
        ("fairfilter", {"design": "polynomal"}, "Did you mean 'polynomial'"),
        (PLAIN, {"width": 2}, "holds its own"),
        (replace(PLAIN, transforms=(SampleNodes(),)), {}, "must keep every node"),
    ],
)
def test_refusals(loans, method, settings, message):
    with pytest.raises(eg.InputError, match=message):
        eg.train(loans.with_pairs(loans.pairs[::4]), method=method, settings=settings)


def test_gcn_is_the_plain_network_on_the_features_alone(gcn, loans):
    geometric = pytest.importorskip("torch_geometric.nn")
    data, weights = loans.to_pyg(), {k: torch.tensor(v) for k, v in taught(gcn).weights.items()}
    x = data.x
    for layer in ("encoder.layers.0.linear", "encoder.layers.1.linear"):
        convolution = geometric.GCNConv(x.shape[1], 32)
        convolution.load_state_dict(
            {"lin.weight": weights[f"{layer}.weight"], "bias": weights[f"{layer}.bias"]}
        )
        x = convolution(x, data.edge_index).relu()
    logits = (x @ weights["head.weight"].T + weights["head.bias"]).detach()
    assert gcn.predict(loans)["score"].to_numpy() == pytest.approx(
        softmax(logits, 1)[:, 1], abs=1e-5
    )


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("fairaug", {}),
        ("faircl", {"steps": 30, "epochs": 100}),
        ("fairnorm", {}),
        ("fairfilter", {}),
        ("fairgat", {}),
        ("covariance", {}),
        ("fairgnn", {"width": 32, "rate": 0.01, "epochs": 100}),
    ],
)
def test_fair_methods_narrow_the_gap_of_gcn_and_still_learn(usual_gap, biased, method, settings):
    trained = eg.train(biased, method=method, settings=settings)
    assert parity_gap(trained, biased) < 0.8 * usual_gap
    assert trained.held_out.accuracy.value > trained.held_out.majority_rate + 0.1


def test_fairgnn_works_from_a_few_known_groups(usual_gap, biased, remake):
    few = remake(biased, biased.nodes.assign(g=biased.nodes["g"].where(biased.nodes.index < 60)))
    trained = eg.train(few, method="fairgnn", settings={"width": 32, "rate": 0.01, "epochs": 100})
    assert parity_gap(trained, biased) < usual_gap / 3


def test_individual_fairness_brings_neighbours_together(loans):
    def unfairness(method):
        scores = eg.train(loans, method=method).predictions["score"].to_numpy()
        return np.mean(np.diff(scores[loans.pairs]) ** 2)

    assert unfairness("mlp+individual") < 0.7 * unfairness("mlp")


def test_fairaug_decides_on_the_graph_with_edges_added(loans):
    trained = eg.train(loans, method="fairaug", settings={"kappa": 0.3, "epochs": 5})
    view = taught(trained).design.deciding(trained.model.reader.view(loans), CPU).view
    assert measure_structure(view.adjacency, view.groups).kappa_mean == pytest.approx(
        0.3, abs=0.001
    )
    assert (view.adjacency.multiply(loans.adjacency) != loans.adjacency).nnz == 0


def test_the_projection_equalises_the_groups_aggregates(loans):
    trained = eg.train(loans, method="fairfilter", settings={"design": "projection", "epochs": 5})
    scene = taught(trained).design.deciding(trained.model.reader.view(loans), CPU)
    aggregates = scene.edges.convolution(scene.edges.before(scene.features))
    means = [aggregates[scene.groups == group].mean(dim=0) for group in (0, 1)]
    torch.testing.assert_close(*means)


@pytest.mark.parametrize("method", ["gcn", "fairgat"])
def test_a_named_method_gains_the_rule(loans, method):
    trained = eg.train(
        loans, method=method, max_gap=0.02, criterion="parity", settings={"epochs": 40}
    )
    said = trained.predict(loans)[~loans.labels.known]
    assert (
        np.ptp((said["decision"] == "yes").groupby(loans.nodes["gender"]).mean().to_numpy()) <= 0.02
    )
    assert (trained.model.guesser is None) == (method == "fairgat")


def test_the_group_is_an_input_only_when_asked(loans):
    runs = (
        eg.train(loans, method="fairnorm", aware=one, settings={"epochs": 5})
        for one in (False, True)
    )
    without, with_group = (taught(one).design.inputs for one in runs)
    assert with_group == without + 2


@pytest.mark.parametrize("method", ["fairaug+fairfilter", "fairgat"])
def test_wide_flags_stay_sparse_and_three_classes_are_learnt(make, method):
    rng, label = np.random.default_rng(0), np.arange(300) % 3
    words = rng.random((300, 150)) < np.where(np.arange(150) % 3 == label[:, None], 0.12, 0.01)
    ends = rng.integers(300, size=(3000, 2))
    columns = {f"w{at}": word.astype(int) for at, word in enumerate(words.T)}
    graph = make(ends[np.equal(*label[ends].T)], g=rng.integers(2, size=300), y=label, **columns)
    trained = eg.train(graph, method=method, settings={"epochs": 30})
    assert sp.issparse(trained.model.reader.view(graph).features)
    assert trained.held_out.accuracy.value > 0.9


def test_a_graph_without_features_is_learnt_from_its_edges(loans, remake):
    graph = remake(loans, loans.nodes[["id", "gender", "repaid"]])
    assert eg.train(graph, method="gcn").held_out.auc > 0.6


def test_a_fair_walk_visits_each_neighbouring_group_equally():
    star = adjacency_of(np.array([[0, other] for other in range(1, 5)]), 6)
    walker, rng = Walker(star, np.array([0, 0, 0, 0, 1, -1])), np.random.default_rng(0)
    shares = np.bincount(walker.step(np.zeros(60_000, int), rng)) / 60_000
    assert shares == pytest.approx([0, 1 / 6, 1 / 6, 1 / 6, 1 / 2], abs=0.01)
    assert walker.step(np.array([5, 2]), rng).tolist() == [5, 0]


def test_fairwalk_finds_its_vectors_by_id_and_refuses_new_nodes(make, remake):
    rng, ids = np.random.default_rng(0), np.arange(300)
    ends = rng.integers(300, size=(3000, 2))
    graph = make(ends[np.equal(*ends.T % 2)], id=ids, g=rng.integers(2, size=300), y=ids % 2)
    settings = {"walks": 5, "length": 10, "size": 16, "steps": 50, "epochs": 50}
    trained = eg.train(graph, method="fairwalk", settings=settings)
    assert trained.held_out.accuracy.value > 0.95
    backward = trained.predict(remake(graph, graph.nodes[::-1]))[::-1].reset_index(drop=True)
    pd.testing.assert_frame_equal(backward, trained.predict(graph))
    with pytest.raises(eg.InputError, match=r"not for '300'.*Train it on this graph"):
        trained.predict(make(id=[0, 300], g=[0, 1]))


def test_the_adversary_keeps_the_fairest_epoch_above_its_floor():
    truth, groups = np.array([1, 1, 1, 0, 1, 0, 0, 0]), np.repeat([0, 1], 4)
    stages = Stages(truth)
    for decisions in truth, [1, 1, 1, 0, 1, 1, 0, 0], [1] * 8:
        stages.add([np.eye(2)[decisions]], None)
    chosen = [
        Adversarial(tolerance=one).choose(stages, groups, 1, truth >= 0) for one in (0, 0.2, 1)
    ]
    assert chosen == [0, 1, 2]


def test_a_subclass_of_part_is_a_method_that_saves_and_loads(gcn, loans, tmp_path):
    @dataclass(frozen=True, kw_only=True)
    class Shy(Part):
        name = "shy"
        weight: float = 1.0

        def term(self, lesson):
            return lambda step: self.weight * step.outputs.square().mean()

    try:
        eg.train(loans, method="shy", settings={"weight": 5}).save(tmp_path)
        assert eg.load(tmp_path).predict(loans)["score"].std() < gcn.predictions["score"].std() / 4
    finally:
        del PARTS["shy"]
    with pytest.raises(eg.InputError, match="no method 'shy'"):
        eg.load(tmp_path)


@pytest.mark.parametrize(
    ("method", "settings", "weak"),
    [
        ("fairwire", {"weight": 10}, {"weight": 0}),
        ("sage+fairwire", {"form": "talk", "samples": 200}, {"weight": 0}),
        ("fairadj", {"step_size": 20, "steps": 5}, {"step_size": 0}),
    ],
)
def test_link_methods_narrow_the_score_gap_and_still_learn(make, method, settings, weak):
    rng, group, circle = np.random.default_rng(0), np.arange(400) % 2, np.arange(400) // 40
    ends = rng.integers(400, size=(50_000, 2))
    ends = ends[np.equal(*circle[ends].T) & (np.equal(*group[ends].T) | (rng.random(50_000) < 0.1))]
    graph = make(ends, g=group, circle=circle.astype(str), proxy=group + rng.normal(size=400) / 4)
    settings = settings | {"epochs": 60}
    before, after = (
        eg.train(graph, task="link", method=method, settings=settings | one) for one in (weak, {})
    )
    # They aim at uniform pairs. Among test pairs, half of them edges, a perfect model has a gap.
    pairs = pd.DataFrame(
        rng.choice(200, (5000, 2)) + np.array([0, 200]), columns=["source", "target"]
    )
    inside = np.equal(*group[pairs.to_numpy()].T)
    scores = (one.predict(graph, pairs)["score"] for one in (before, after))
    usual, narrowed = (abs(one[inside].mean() - one[~inside].mean()) for one in scores)
    assert narrowed < usual / 2
    assert after.held_out.auc > 0.85


def test_the_default_link_scorer_takes_no_other_part(loans):
    with pytest.raises(eg.InputError, match="only for nodes"):
        eg.train(loans, task="link", method="auto+fairdrop")


def test_the_methods_command(run):
    listed = {one["name"]: one for one in run("methods", "--json").json["methods"]}
    assert (listed["fairwire"]["tasks"], listed["fairdrop"]["as_published"]) == (["link"], True)
    assert [listed[name]["needs_groups"] for name in ("fairnorm", "fairgnn")] == [True, False]
    assert "fairaug.kappa = 0.0" in run("methods", "fairaug+fairnorm").out
    assert run("methods", "fairnrom").status == 2


def test_listing_the_methods_imports_no_torch():
    listing = "from evengraph.studies.methods import list_methods; list_methods()"
    code = f"{listing}; import sys; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
