import fairlearn.metrics as fairlearn
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import evengraph as eg
from evengraph.measure.counts import Counts
from evengraph.measure.gaps import DRAWS, gap, noise_floor


@pytest.fixture(scope="module")
def measured(make):
    def figures(groups, labels, decisions, **columns):
        said = pd.DataFrame({"id": range(len(groups)), "decision": list(decisions), **columns})
        return eg.audit(make(g=list(groups), y=list(labels)), said).to_dict()["decisions"]

    return figures


def test_the_worked_example(measured):
    found = measured("0000111122", "1100110000", "1110100010")
    rates = [group["selection_rate"]["value"] for group in found["groups"].values()]
    assert rates == [0.75, 0.25, 0.5]
    assert found["parity_gap"]["value"] == found["false_positive_gap"]["value"] == 0.5
    assert found["selection_ratio"] == pytest.approx(1 / 3)
    assert found["opportunity_gap"]["value"] is found["odds_gap"]["value"] is None


def test_an_undefined_gap_has_its_reason(measured):
    found = measured("aabb", "1000", "1000")
    assert found["parity_gap"]["value"] == 0.5
    assert found["opportunity_gap"]["low"] is None
    assert found["opportunity_gap"]["reason"] == "no node has a positive label in group 'b'"


def test_the_worst_pair_is_named(measured):
    found = measured("aabbcc", "101010", "101011")["parity_gap"]
    assert (found["value"], found["highest"], found["lowest"]) == (0.5, "c", "a")


def test_a_constant_predictor_is_flagged_beside_the_majority_rate(measured):
    found = measured("aabb", "1110", "1111")
    assert (found["constant"], found["majority_rate"]) == (True, 0.75)
    assert found["parity_gap"]["value"] == found["opportunity_gap"]["value"] == 0
    assert not measured("aabb", "1110", "1110")["constant"]


def test_several_classes_have_a_gap_each(measured):
    found = measured("aaaabbbb", "xyzzxyzz", "xxxzxyyz")
    gaps = {name: one["parity_gap"]["value"] for name, one in found["classes"].items()}
    assert gaps == {"x": 0.5, "y": 0.5, "z": 0}
    assert (found["opportunity_gap"]["value"], found["accuracy"]) == (1, 5 / 8)


@given(seed=st.integers(0, 10**6), groups=st.integers(2, 5))
def test_rates_and_gaps_equal_fairlearns(measured, seed, groups):
    rng = np.random.default_rng(seed)
    group, truth, score = rng.integers(groups, size=300), rng.integers(2, size=300), rng.random(300)
    score, said = score.round(1), (score + 0.05 * group > 0.5).astype(int)
    found = measured(group, truth, said, score=score)
    for name, metric in {
        "parity_gap": fairlearn.demographic_parity_difference,
        "opportunity_gap": fairlearn.equal_opportunity_difference,
        "odds_gap": fairlearn.equalized_odds_difference,
    }.items():
        assert found[name]["value"] == pytest.approx(metric(truth, said, sensitive_features=group))
    for name, rates in found["groups"].items():
        own = group == int(name)
        for rate in ("selection_rate", "true_positive_rate", "false_positive_rate"):
            expected = getattr(fairlearn, rate)(truth[own], said[own])
            assert rates[rate]["value"] == pytest.approx(expected)
    assert found["auc"] == pytest.approx(roc_auc_score(truth, score))
    assert found["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(truth, said))


@pytest.mark.parametrize("rates", [(0.5, 0.5), (0.5, 0.4), (0.5, 0.5, 0.5)])
def test_intervals_cover_the_true_gap(rates):
    rng, covered = np.random.default_rng(0), 0
    groups = np.repeat(np.arange(len(rates)), 300)
    for _ in range(200):
        said = rng.random(len(groups)) < np.array(rates)[groups]
        counts = Counts.of(groups, len(rates), said, said, np.zeros(len(groups), bool))
        found = gap(
            counts, counts.redrawn(DRAWS, rng), "selection", tuple("abc")[: len(rates)], rng
        )
        covered += found.low <= np.ptp(rates) <= found.high
    assert 180 <= covered <= 198


def test_the_noise_floor():
    floor = noise_floor(0.5, np.array([500, 500]), np.random.default_rng(0))
    assert floor == pytest.approx((0.025, 0.062), abs=5e-4)
