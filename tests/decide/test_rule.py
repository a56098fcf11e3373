import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import expit, softmax

from evengraph.decide.fitting import Batch, fit_rule, tightest_useful
from evengraph.decide.recalibrate import recalibrated
from evengraph.measure.criteria import CRITERIA


def batch_of(chance, groups, membership=None):
    worth = chance if chance.ndim == 2 else np.column_stack([1 - chance, chance])
    membership = np.eye(groups.max() + 1)[groups] if membership is None else membership
    positive = None if chance.ndim == 2 else 1
    return Batch(pd.RangeIndex(len(groups)), worth, worth, membership, groups, positive, 0)


def population(count=2, size=3000, sharpness=2):
    rng = np.random.default_rng(0)
    groups = rng.integers(count, size=size)
    return expit(sharpness * (rng.normal(size=size) + 0.8 * groups / (count - 1) - 0.3)), groups


def rate_rows(rate, chance, groups):
    """Multiplying decisions by these rows gives each group's expected rate."""
    weight = {"selection": chance * 0 + 1, "true_positive": chance, "false_positive": 1 - chance}
    rows = weight[rate] * (groups == np.arange(groups.max() + 1)[:, None])
    return rows / rows.sum(axis=1, keepdims=True)


def decide(batch, solution):
    return solution.rule.decide(batch.worth, batch.membership, batch.ids)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("criterion", CRITERIA)
def test_it_meets_the_bound_at_the_accuracy_of_the_linear_program(criterion, count):
    chance, groups = population(count)
    batch = batch_of(chance, groups)
    said = decide(batch, fit_rule(batch, criterion, 0.02))
    rates = [rate_rows(rate, chance, groups) for rate in CRITERIA[criterion]]
    assert max(np.ptp(rows @ said) for rows in rates) <= 0.02

    pairs = [rows[a] - rows[b] for rows in rates for a in range(count) for b in range(count)]
    best = linprog(1 - 2 * chance, pairs, [0.02] * len(pairs), bounds=(0, 1))
    assert ((2 * chance - 1) @ said + best.fun) / len(chance) > -0.008


def test_a_blind_rule_meets_parity_in_the_true_groups():
    chance, groups = population()
    guess = expit(2 * groups - 1 + np.random.default_rng(1).normal(size=len(groups)))
    batch = batch_of(chance, groups, np.column_stack([1 - guess, guess]))
    said = decide(batch, fit_rule(batch, "parity", 0.01))
    assert np.ptp(rate_rows("selection", chance, groups) @ said) <= 0.01
    assert batch.accuracy(said) > 0.7


def test_it_changes_nothing_that_is_already_within_the_bound():
    batch = batch_of(*population())
    assert (decide(batch, fit_rule(batch, "parity", 0.9)) == batch.worth.argmax(axis=1)).all()


def test_tied_scores_are_split_the_same_way_in_any_batch():
    groups = np.arange(2000) % 2
    chance = np.where(np.arange(2000) < np.where(groups, 1400, 600), 0.9, 0.2)
    batch = batch_of(chance, groups)
    solution = fit_rule(batch, "parity", 0.02)
    said = decide(batch, solution)
    assert abs(said[groups == 0].mean() - said[groups == 1].mean()) <= 0.02
    rows = np.arange(1999, 0, -7)
    assert (decide(batch.among(rows), solution) == said[rows]).all()


def test_every_class_is_bounded():
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=3000)
    batch = batch_of(softmax(2 * rng.normal(size=(3000, 3)) + np.eye(3)[groups], axis=1), groups)
    shares = pd.crosstab(groups, decide(batch, fit_rule(batch, "parity", 0.01)), normalize="index")
    assert np.ptp(shares.to_numpy(), axis=0).max() <= 0.01
    assert shares.to_numpy().min() > 0.2


def test_only_a_constant_meets_parity_when_the_score_is_the_group():
    groups = np.arange(1000) % 2
    batch = batch_of(np.where(groups, 0.9, 0.1), groups)
    assert fit_rule(batch, "parity", 0.01) is None
    tightest = tightest_useful(batch, "parity", 0.01)
    assert 0.04 < tightest < 0.1
    assert fit_rule(batch, "parity", tightest) is not None


def test_recalibration_finds_a_groups_hidden_offset():
    rng = np.random.default_rng(0)
    odds, groups = rng.normal(size=20_000), rng.integers(2, size=20_000)
    truth = expit(odds + groups)
    worth = np.column_stack([expit(-odds), expit(odds)])
    found = recalibrated(worth, groups, (rng.random(20_000) < truth).astype(int))
    assert np.abs(found[:, 1] - truth).mean() < 0.01
