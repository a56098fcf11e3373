from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import evengraph as eg
from evengraph.methods.catalogue import PLAIN
from evengraph.methods.inputs import Reader
from evengraph.methods.network import Network


def selection_gap(decisions, groups):
    return np.ptp((decisions == "yes").groupby(groups).mean().to_numpy())


@pytest.fixture(scope="module")
def large():
    return eg.demo_graph(8000)


def test_the_default_trades_little_accuracy_for_most_of_the_gap(large):
    trained = eg.train(large)
    fair, plain = trained.held_out, trained.plain
    assert fair.gap("true_positive").value < plain.gap("true_positive").value / 2
    assert fair.accuracy.value > max(plain.accuracy.value - 0.03, fair.majority_rate + 0.1)


@pytest.mark.parametrize("aware", [False, True])
def test_parity_holds_on_the_nodes_to_decide(loans, aware):
    said = eg.train(loans, criterion="parity", max_gap=0.02, aware=aware).predictions
    undecided = said[~said["labelled"]]
    assert selection_gap(undecided["decision"], loans.nodes["gender"]) <= 0.02


def test_reported_accuracy_agrees_with_hidden_labels(remake):
    graph = eg.demo_graph(4000, seed=1)
    hidden = graph.labels.known & (np.arange(4000) % 3 > 0)
    model = eg.train(remake(graph, graph.nodes.assign(repaid=graph.nodes["repaid"].mask(hidden))))
    accuracy = (model.predictions["decision"] == graph.nodes["repaid"])[hidden].mean()
    assert model.held_out.accuracy.low <= accuracy <= model.held_out.accuracy.high


def test_random_labels_are_not_learnt_through_any_path(loans, remake):
    labels = np.random.default_rng(0).integers(2, size=len(loans))
    model = eg.train(remake(loans, loans.nodes.assign(repaid=labels)), method="plain")
    assert model.held_out.auc < 0.54


def test_a_nodes_own_label_is_not_among_its_inputs(loans):
    _, inputs = Reader.fit(loans, aware=False)
    codes, prior, rows = loans.labels.codes, np.array([0.4, 0.6]), np.arange(len(loans))
    before = inputs.with_labels(rows, codes, prior)
    for node in np.flatnonzero(codes >= 0)[:20]:
        after = inputs.with_labels(rows, np.where(rows == node, 1 - codes, codes), prior)
        assert (after[node] == before[node]).all()
        assert (after != before).any()


def test_flipped_test_labels_change_nothing(loans, remake, tmp_path):
    nodes = loans.nodes.assign(part=np.resize(["Train", "train", "val", "test"], len(loans)))
    flipped = nodes["repaid"].map({"yes": "no", "no": "yes"})
    other = nodes.assign(repaid=nodes["repaid"].mask(nodes["part"] == "test", flipped))
    models = [eg.train(remake(loans, table), split="part") for table in (nodes, other)]
    for name, model in zip("ab", models, strict=True):
        model.save(tmp_path / name)
    for path in (tmp_path / "a").iterdir():
        assert path.read_bytes() == (tmp_path / "b" / path.name).read_bytes()
    assert sum(model.held_out.accuracy.value for model in models) == pytest.approx(1)
    assert not np.isin(models[0].fit.tested, models[0].fit.batch_rows).any()
    assert "part" not in models[0].model.reader.encoder.columns


def test_a_saved_model_repeats_its_decisions(trained, loans, tmp_path):
    trained.save(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors", ".txt", ".csv"}
    again, undecided = eg.load(tmp_path).predict(loans), ~loans.labels.known
    expected = trained.predictions.drop(columns="labelled")
    pd.testing.assert_frame_equal(again[undecided], expected[undecided])


def test_a_blind_model_needs_no_group_and_its_rule_carries_over(large, remake):
    model, new = eg.train(large, criterion="parity"), eg.demo_graph(6000, seed=5)
    bare = remake(new, new.nodes.drop(columns=["gender", "repaid"]), sensitive=(), label=None)
    said = model.predict(bare)
    assert selection_gap(said["decision"], new.nodes["gender"]) < 0.06  # 0.3 with no rule
    assert (said["decision"] == new.nodes["repaid"])[new.labels.known].mean() > 0.72
    swapped = new.nodes.assign(gender=new.nodes["gender"].to_numpy()[::-1]).drop(columns="repaid")
    pd.testing.assert_frame_equal(model.predict(remake(new, swapped, label=None)), said)


def test_an_aware_model_asks_for_the_group(loans, remake):
    bare = remake(loans, loans.nodes.drop(columns="gender"), sensitive=())
    model = eg.train(loans, aware=True)
    with pytest.raises(eg.InputError, match="--aware, so it needs 'gender'"):
        model.predict(bare)
    with pytest.raises(eg.InputError, match="and not 'f', 'm'"):
        model.predict(remake(loans, loans.nodes.assign(gender=loans.nodes["gender"].str[0])))


def test_a_model_that_leans_on_neighbours_labels_holds_up_without_them(make):
    rng = np.random.default_rng(0)
    label = (np.arange(1500) % 5 < 2).astype(int)
    ends = rng.integers(1500, size=(40_000, 2))
    ends = ends[label[ends[:, 0]] == label[ends[:, 1]]]
    columns = {"g": rng.integers(2, size=1500), "x": label + 2 * rng.normal(size=1500)}
    model = eg.train(make(ends, y=label, **columns), method="plain")
    assert model.held_out.accuracy.value > 0.98
    assert (model.predict(make(ends, **columns))["decision"] == label).mean() > 0.88


def test_awkward_nodes_get_finite_scores(loans, remake):
    nodes = loans.nodes.assign(
        same=1, empty=None, age=loans.nodes["age"].mask(lambda age: age < 30)
    )
    graph = remake(loans, nodes).with_pairs(loans.pairs[:300])
    later = remake(loans, nodes.assign(sector="new", income=None, debt_ratio=1e300))
    assert eg.train(graph).predict(later)["score"].between(0, 1).all()


@pytest.mark.parametrize("edges", [0, 5000])
def test_a_graph_without_features(loans, remake, edges):
    graph = remake(loans, loans.nodes[["id", "gender", "repaid"]]).with_pairs(loans.pairs[:edges])
    model = eg.train(graph, method="plain")
    assert model.held_out.constant == (edges == 0)
    assert model.predictions["score"].between(0, 1).all()


@pytest.mark.parametrize("positive", [None, "high"])
def test_three_classes(loans, remake, positive):
    bands = pd.qcut(loans.nodes["income"], 3, ["low", "mid", "high"]).astype(str)
    nodes = loans.nodes.assign(repaid=bands.where(loans.labels.known))
    model = eg.train(remake(loans, nodes, positive=positive), criterion="parity", max_gap=0.05)
    said = model.predictions["decision"][~loans.labels.known]
    gaps = np.ptp(pd.crosstab(loans.nodes["gender"], said, normalize="index").to_numpy(), axis=0)
    assert sorted(set(said)) == ["high", "low", "mid"]
    assert gaps[: 1 if positive else 3].max() <= 0.05
    assert (said == bands[said.index]).mean() > 0.7


def test_a_small_group_is_left_out_of_the_bound_and_named(loans, remake):
    gender = loans.nodes["gender"].mask(np.arange(len(loans)) < 20, "other")
    model = eg.train(remake(loans, loans.nodes.assign(gender=gender.mask(gender.index > 1490))))
    assert model.to_dict()["unbounded_groups"] == ["other"]
    assert model.to_dict()["unknown_group"] == 9
    assert "leaves out 'other'" in str(model)


def test_a_few_nodes_to_decide_still_get_a_rule(loans, remake):
    labels = loans.nodes["repaid"].fillna("no").mask(np.arange(len(loans)) < 5)
    model = eg.train(remake(loans, loans.nodes.assign(repaid=labels)), criterion="parity")
    assert selection_gap(model.predictions["decision"], loans.nodes["gender"]) <= 0.01


@pytest.mark.parametrize("count", [3, 10])
def test_a_gap_that_is_only_chance_costs_little_and_is_stated(loans, remake, count):
    groups = np.random.default_rng(0).integers(count, size=len(loans))
    model = eg.train(remake(loans, loans.nodes.assign(gender=groups)))
    assert model.held_out.accuracy.value > model.plain.accuracy.value - 0.025
    solution = model.fit.solution
    assert solution.within_bound == (solution.gaps["true_positive"] <= 0.01)
    assert solution.within_bound != ("above the bound" in " ".join(str(model).split()))


def test_if_only_a_constant_is_fair_the_tightest_useful_bound_is_given(loans, remake):
    graph = remake(loans, loans.nodes.assign(repaid=loans.nodes["gender"] == "male"))
    with pytest.raises(eg.InputError, match=r"tightest useful bound is --max-gap 0\.\d"):
        eg.train(graph, criterion="parity", aware=True)


def test_a_recipe_runs_its_transforms_and_penalties(loans):
    def drop_half(graph, rng):
        return graph.with_pairs(rng.permutation(graph.pairs)[::2])

    def equal_means(logits, problem):
        assert problem.inputs.adjacency.nnz <= loans.edge_count + 1
        margin, first = logits[:, 1] - logits[:, 0], torch.as_tensor(problem.groups == 0)
        return (margin[first].mean() - margin[~first].mean()) ** 2

    network = replace(PLAIN, learners=(Network(),))
    penalised = replace(network, transforms=(drop_half,), penalties=(equal_means,))
    before, after = (eg.train(loans, method=one).held_out for one in (network, penalised))
    assert after.gap("selection").value < before.gap("selection").value / 3
    assert after.accuracy.value > 0.7


def test_training_leaves_the_callers_random_state_alone(loans):
    state = torch.get_rng_state()
    eg.train(loans, method="plain")
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_model_from_the_gpu_decides_alike_on_the_cpu(loans):
    model = eg.train(loans, device="cuda")
    scores = [model.predict(loans, device=device)["score"] for device in ("cuda", "cpu")]
    assert np.allclose(*scores, atol=1e-4)
