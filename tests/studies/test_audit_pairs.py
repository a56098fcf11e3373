import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_difference, true_positive_rate_difference
from scipy.special import expit

import evengraph as eg


@pytest.fixture(scope="module")
def answers(loans):
    rng = np.random.default_rng(0)
    pairs = np.unique(rng.integers(len(loans), size=(3000, 2)), axis=0)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    inside = np.equal(*loans.nodes["gender"].to_numpy()[pairs].T)
    label = rng.random(len(pairs)) < 0.3 + 0.4 * inside
    logit = 2 * label + 1.5 * inside + rng.normal(size=len(pairs)) - 1.7
    table = pd.DataFrame({"source": loans.ids[pairs[:, 0]], "target": loans.ids[pairs[:, 1]]})
    return (
        table.assign(decision=1 * (logit > 0), score=expit(logit), label=1 * label),
        inside,
        logit,
    )


def test_link_decisions_against_fairlearn(loans, answers):
    table, inside, _ = answers
    found = eg.audit(loans, pairs=table).to_dict()
    both = {"y_true": table["label"], "y_pred": table["decision"], "sensitive_features": inside}
    decisions, scores = found["decisions"], found["scores"]
    assert decisions["parity_gap"]["value"] == pytest.approx(demographic_parity_difference(**both))
    opportunity = true_positive_rate_difference(**both)
    assert decisions["opportunity_gap"]["value"] == pytest.approx(opportunity)
    means = table["score"].groupby(inside).mean()
    gap = scores["score_parity_gap"]
    assert gap["low"] < gap["value"] == pytest.approx(means[True] - means[False])
    assert not scores["flattened"]


def test_flattened_scores_are_called_out(loans, answers):
    table, _, logit = answers
    sharp, flat = (eg.audit(loans, pairs=table.assign(score=expit(logit / by))) for by in (1, 10))
    before, after = sharp.to_dict()["scores"], flat.to_dict()["scores"]
    assert after["score_parity_gap"]["value"] < before["score_parity_gap"]["value"] / 4
    assert after["top_half_gap"] == before["top_half_gap"]
    assert "flattened" in str(flat)
    assert "flattened" not in str(sharp)


@pytest.mark.parametrize("first", [0, 1])
def test_exposure_by_hand(make, first):
    graph = make([(0, 1)], g=list("aaba"))
    lists = pd.DataFrame({"source": 0, "target": [1, 2, 3], "rank": first + np.arange(3)})
    found = eg.audit(graph, pairs=lists).to_dict()["lists"]
    assert found["exposure"]["a"]["value"] == pytest.approx(0.7039, abs=1e-4)
    assert found["exposure"]["b"]["ratio"] == pytest.approx(0.2961 / 0.25, abs=1e-3)
    assert found["cross_share"]["value"] == found["cross_by_chance"] == pytest.approx(1 / 3)


def test_exposure_intervals_cover_the_truth_when_lists_are_all_alike_inside(make):
    rng, graph, covered = np.random.default_rng(0), make([(0, 1)], g=list("ab") * 150), 0
    who, ranks = np.repeat(np.arange(10, 300), 5), np.tile(np.arange(5), 290)
    for _ in range(40):
        whom = 2 * ranks + np.repeat(rng.integers(2, size=290), 5)
        lists = pd.DataFrame({"source": who, "target": whom, "rank": ranks + 1})
        exposure = eg.audit(graph, pairs=lists).links.lists.exposure[0]
        covered += exposure.low <= 0.5 <= exposure.high
    assert covered >= 35


def test_the_guard_and_files_as_saved(run, loans_folder, answers, tmp_path):
    table = answers[0].assign(decision=lambda one: one["decision"].map({0: "Hide", 1: "Show"}))
    table.to_csv(file := tmp_path / "pairs.csv", sep=";", decimal=",", index=False)
    words = "audit", loans_folder, "--sensitive", "gender", "--pairs", file
    assert "row 2" in run(*words).err
    words += "--positive-decision", "show"
    assert run(*words, "--max-gap", 0.05).status == 1
    assert run(*words, "--max-gap", 0.9).status == 0


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"source": [0, 0], "target": [1, 9], "decision": 1}, "row 2: '9' in column 'target'"),
        ({"source": [0, 2], "target": [1, 2], "decision": 1}, "row 2: '2' is paired with itself"),
        ({"source": [0, 0], "target": [1, 1], "decision": 1}, "row 2: the pair '0', '1'"),
        ({"source": [0], "target": [1], "score": 0.5}, "neither decisions nor ranks"),
        ({"source": [0], "target": [1], "rank": 0.5}, "rank 0.5 is not a place"),
    ],
)
def test_bad_pairs(make, columns, message):
    with pytest.raises(eg.InputError, match=message):
        eg.audit(make([(0, 1)], g=list("aabb")), pairs=pd.DataFrame(columns))


def test_node_decisions_in_other_words(make):
    graph = make(g=list("aabb"), y=["no", "yes", "yes", "yes"])
    said = pd.DataFrame({"id": range(4), "Outcome": ["Declined", "approved", "Approved", "Refer"]})
    with pytest.raises(eg.InputError, match="--decision"):
        eg.audit(graph, said)
    found = eg.audit(graph, said, decision="outcome", positive_decision="Approved").to_dict()
    assert found["decisions"]["accuracy"] == 0.75
    assert found["decisions"]["opportunity_gap"]["value"] == 0.5
