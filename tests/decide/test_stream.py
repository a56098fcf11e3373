import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import evengraph as eg


def arrivals(shares, shifts, seed, size=20_000):
    rng = np.random.default_rng(seed)
    groups = rng.choice(len(shares), size, p=shares)
    return expit(1.3 * rng.normal(size=size) + np.array(shifts)[groups]), groups


def best_offline(scores, groups, bound):
    """Tries each band of acceptance rates; in a band, each group accepts its best scores."""
    lows, total = np.linspace(0, 1 - bound, 2001), (1 - scores).sum()
    for group in np.unique(groups):
        gains = 2 * np.sort(scores[groups == group])[::-1] - 1
        least, most = np.ceil(lows * len(gains)), np.floor((lows + bound) * len(gains))
        taken = np.clip((gains > 0).sum(), least, most).astype(int)
        total = total + np.append(0, gains.cumsum())[taken]
    return total.max() / len(scores)


def test_the_worked_case():
    stream = eg.FairStream(max_gap=0, step=0.1)
    assert list(map(stream.decide, (0.9, 0.4, 0.6, 0.4), "0101", strict=True)) == [
        True,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("shares", "shifts", "seed"),
    [
        ((0.5, 0.5), (-1, 1), 0),
        ((0.95, 0.05), (0.3, -0.7), 1),
        ((0.5, 0.3, 0.2), (0.6, 0, -0.6), 2),
        ((0.4, 0.3, 0.15, 0.1, 0.05), (0.8, -0.8, 0, 0.4, -0.4), 3),
    ],
)
def test_it_ends_near_its_bound_and_the_best_offline_accuracy(shares, shifts, seed):
    scores, groups = arrivals(shares, shifts, seed)
    stream = eg.FairStream(0.02)
    accepted = np.array(list(map(stream.decide, scores.tolist(), groups.tolist(), strict=True)))
    rates = np.bincount(groups, accepted) / np.bincount(groups)
    assert stream.gap == pytest.approx(np.ptp(rates))
    assert np.ptp(rates) < 0.03
    assert (
        np.where(accepted, scores, 1 - scores).mean() > best_offline(scores, groups, 0.02) - 0.005
    )
    assert len(pickle.dumps(stream)) < 2000


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from("abc")), min_size=1, max_size=60))
def test_the_queues_bound_the_gap_at_every_arrival(rows):
    stream, decided = eg.FairStream(0.05, step=0.1), {}
    for time, (score, group) in enumerate(rows, start=1):
        decided.setdefault(group, []).append(stream.decide(score, group))
        rates = np.array([np.mean(decided[name]) for name in stream.groups])
        assert (rates[:, None] - rates <= 0.05 + stream.queues / (0.1 * time) + 1e-9).all()


def test_a_stray_group_does_not_turn_the_others_decisions():
    scores, groups = arrivals((0.5, 0.5), (0, 0), 0, size=4000)
    usual, upset = eg.FairStream(), eg.FairStream()
    differences = 0
    for time, row in enumerate(zip(scores, groups, strict=True)):
        if time == 2000:
            upset.decide(0.01, "a typing slip")
        differences += usual.decide(*row) != upset.decide(*row)
    assert differences < 20


def test_spellings_are_one_group_and_a_blank_is_none():
    stream = eg.FairStream()
    for group in ("Female", " female", "NA", None, np.nan, " ", 1, "1.0"):
        stream.decide(0.7, group)
    assert (stream.arrivals, stream.rows) == ({"Female": 2, "NA": 1, "1": 2}, 8)
    with pytest.raises(eg.InputError, match="not a chance"):
        stream.decide(np.nan, "other")
    assert "other" not in stream.groups
