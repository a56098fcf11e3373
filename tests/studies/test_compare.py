import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_difference

import evengraph as eg
from evengraph.studies import compare_trials
from evengraph.studies.compare_plan import entrants

QUICK = {"epochs": 20}
FLAGS = "--sensitive", "gender", "--label", "repaid", "--set", "epochs=20", "--no-frontier"


def steady(runs):
    return runs.drop(columns="seconds")


@pytest.fixture(scope="module")
def marked(loans, remake):
    parts = np.resize(["train", "validation", "test"], len(loans))
    return remake(loans, loans.nodes.assign(part=parts))


@pytest.fixture(scope="module")
def compared(marked):
    return eg.compare(marked, "gcn,fairaug", seeds=2, settings=QUICK, split="part")


@pytest.fixture
def trainings(monkeypatch):
    """Records each call to `train`. An error put into `faults` is raised for that method."""

    class Calls(list):
        def __call__(self, graph, **options):
            if options["method"] in self.faults:
                raise self.faults[options["method"]]
            self.append((options["method"], options["seed"], graph.nodes[options["split"]]))
            return eg.train(graph, **options)

    calls = Calls()
    calls.faults = {}
    monkeypatch.setattr(compare_trials, "train", calls)
    return calls


def test_figures_are_those_of_the_test_nodes(marked, compared):
    said = eg.train(marked, method="gcn", settings=QUICK, split="part", seed=1).predictions
    test = marked.nodes["part"].eq("test") & said["labelled"]
    truth, decided = marked.nodes["repaid"][test] == "yes", said["decision"][test] == "yes"
    runs = compared.runs.set_index(["method", "seed"]).sort_index()
    assert runs.loc[("gcn", 1), "accuracy"].item() == pytest.approx((truth == decided).mean())
    groups = marked.nodes["gender"][test]
    gap = demographic_parity_difference(truth, decided, sensitive_features=groups)
    assert runs.loc[("gcn", 1), "parity_gap"].item() == pytest.approx(gap)
    assert runs.loc["constant", "accuracy"].tolist() == pytest.approx([truth.mean()] * 2)
    figures = compared.to_dict()["methods"]
    assert list(figures) == ["constant", "mlp", "gcn", "fairaug"]
    spread = np.std(runs.loc["gcn", "accuracy"].to_numpy(), ddof=1)
    assert figures["gcn"]["accuracy"]["std"] == pytest.approx(spread)
    assert len(figures["fairaug"]["frontier"]) == 4


def test_validation_chooses_the_strength_and_test_labels_choose_nothing(marked, compared, remake):
    for _, runs in compared.runs.query("method == 'fairaug'").groupby("seed"):
        merit = runs["validation_accuracy"] - runs["validation_opportunity_gap"]
        assert runs.index[runs["chosen"]].tolist() == [merit.idxmax()]
    labels = marked.nodes["repaid"]
    flipped = labels.mask(marked.nodes["part"] == "test", labels.map({"yes": "no", "no": "yes"}))
    other = remake(marked, marked.nodes.assign(repaid=flipped))
    again = eg.compare(other, "gcn,fairaug", seeds=2, settings=QUICK, split="part").runs
    assert again["chosen"].equals(compared.runs["chosen"])
    assert again["accuracy"].tolist() == pytest.approx((1 - compared.runs["accuracy"]).tolist())


def test_links_are_compared_on_the_edges_that_train_holds_out():
    graph = eg.demo_graph(300)
    runs = eg.compare(graph, "plain", task="link", seeds=1, seed=4).runs.set_index("method")
    trained = eg.train(graph, task="link", method="plain", seed=4).to_dict()
    assert runs.loc["plain", "auc"] == trained["decisions"]["auc"]
    assert runs.loc["plain", "top_half_gap"] == trained["scores"]["top_half_gap"]["value"]
    assert runs.loc["plain", "validation_accuracy"] > 0.7
    assert runs.loc["constant", ["accuracy", "validation_accuracy"]].tolist() == [0.5, 0.5]


def test_methods_share_a_seeds_split(loans, trainings):
    eg.compare(loans, ["gcn"], seeds=2, settings={"epochs": 2})
    splits = {(method, seed): parts for method, seed, parts in trainings}
    assert splits["gcn", 0].equals(splits["mlp", 0])
    assert not splits["gcn", 0].equals(splits["gcn", 1])
    shares = splits["gcn", 0][loans.labels.known].value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({"train": 0.5, "validation": 0.25, "test": 0.25}, abs=0.001)


def test_it_resumes_after_a_stop_and_refuses_to_mix(run, loans_folder, trainings, tmp_path):
    words = "compare", loans_folder, *FLAGS, "--methods", "gcn,sage", "--seeds", 1, "--out"
    trainings.faults["sage"] = KeyboardInterrupt
    assert run(*words, tmp_path).status == 130
    assert not (tmp_path / "results.csv").exists()
    trainings.faults.clear()
    assert run(*words, tmp_path, "--json").json["resumed"] == 3
    assert [method for method, *_ in trainings] == ["mlp", "gcn", "sage"]
    resumed = pd.read_csv(tmp_path / "results.csv")
    assert "<svg" in (tmp_path / "report.html").read_text()
    for other, name in ((("--set", "width=8"), "'settings'"), (("--drop", "age"), "'roles'")):
        refused = run(*words, tmp_path, *other)
        assert (refused.status, name in refused.err) == (2, True)
    earlier = (tmp_path / "results.csv").read_bytes()
    trainings.faults["mlp"] = KeyboardInterrupt
    assert run(*words, tmp_path, "--force").status == 130
    assert (tmp_path / "results.csv").read_bytes() == earlier
    trainings.faults.clear()
    assert run(*words, tmp_path, "--force", "--json").json["resumed"] == 0
    pd.testing.assert_frame_equal(steady(pd.read_csv(tmp_path / "results.csv")), steady(resumed))


def test_another_graph_or_a_strangers_folder_is_refused(loans, tmp_path):
    quick = {"seeds": 1, "settings": {"epochs": 2}}
    eg.compare(loans, "gcn", out=tmp_path / "runs", **quick)
    with pytest.raises(eg.InputError, match="differ from these in 'graph'"):
        eg.compare(loans.with_pairs(loans.pairs[1:]), "gcn", out=tmp_path / "runs", **quick)
    with pytest.raises(eg.InputError, match="already exists"):
        eg.compare(loans, "gcn", out=tmp_path, **quick)


def test_a_failing_method_costs_only_its_own_runs(loans, trainings):
    trainings.faults["sage"] = RuntimeError("out of memory")
    result = eg.compare(loans, "sage,gcn", seeds=1, settings=QUICK)
    assert list(result.to_dict()["methods"]) == ["constant", "mlp", "gcn"]
    assert "'sage' failed in 1 of 1 run: RuntimeError: out of memory" in str(result)
    with pytest.raises(eg.InputError, match=r"No method could be trained.*out of memory"):
        eg.compare(loans, "sage", seeds=1, settings=QUICK)


def test_a_setting_goes_to_the_methods_that_have_it_and_pins_a_strength():
    found = entrants("node", ["auto", "fairaug", "GCN", "gcn"], {"kappa": 0.3}, frontier=True)
    assert [one.method for one in found] == ["constant", "mlp", *["auto"] * 3, "fairaug", "gcn"]
    assert [dict(one.settings) for one in found[-2:]] == [{"fairaug.kappa": 0.3}, {}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "gcn,fairnrom"}, "Did you mean 'fairnorm'"),
        ({"methods": "fairwire"}, "only for links"),
        ({"methods": ","}, "names no method"),
        ({"settings": {"epoch": 3}}, "Did you mean 'epochs'"),
        ({"task": "nod"}, "Did you mean 'node'"),
        ({"split": "sector"}, "must be train"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(loans, tmp_path, options, message):
    with pytest.raises(eg.InputError, match=message):
        eg.compare(loans, out=tmp_path / "runs", **options)
    assert not (tmp_path / "runs").exists()
