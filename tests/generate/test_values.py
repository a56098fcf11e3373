import datetime
import json
import re
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

from evengraph.generate.kinds import Kinds, Nodes
from evengraph.generate.schedule import Schedule
from evengraph.generate.schema import Ids
from evengraph.generate.values import Values

RNG = np.random.default_rng(0)
DAYS = pd.Series(pd.Timestamp(2020, 1, 1) + pd.to_timedelta(RNG.integers(900, size=1000), "D"))
SOME = RNG.random(1000) < 0.9


def through(column):
    rng = np.random.default_rng(1)
    values, codes = Values.fit(pd.Series(column, name="x"), rng)
    return values, values.decode(codes, rng)


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(RNG.integers(1, 13, 1000), dtype="uint8"),
        pd.Series(RNG.integers(18, 90, 1000), dtype="Int64").where(SOME),
        pd.Series(RNG.integers(18, 90, 1000)).where(SOME),
        pd.Series(RNG.lognormal(size=1000), dtype="float32"),
        pd.Series(np.where(SOME, 0, RNG.lognormal(5, size=1000)).round(2)),
        pd.Series([7] * 1000),
        pd.Series(SOME),
        DAYS.where(SOME),
        DAYS.dt.tz_localize("Asia/Tokyo"),
        DAYS - DAYS.min(),
    ],
)
def test_ordered_columns_keep_their_type_range_blanks_and_shape(column):
    _, made = through(column)
    assert made.dtype == column.dtype
    assert (made.isna() == column.isna()).all()
    assert column.min() <= made.min() <= made.max() <= column.max()
    ranks = pd.concat([column, made]).dropna().rank().to_numpy(float).reshape(2, -1)
    assert ks_2samp(*ranks).statistic < 0.04


def test_a_whole_number_that_one_row_holds_does_not_come_back():
    assert set(through([0] * 500 + [1] * 400 + [2] + [3] * 9 + [4])[1]) == {0, 1}


def test_local_midnights_far_dates_and_long_codes_survive():
    assert (through(DAYS.dt.tz_localize("Europe/Berlin"))[1].dt.hour == 0).all()
    assert through(DAYS.where(SOME, pd.Timestamp("9999-12-31")))[1].max().year == 9999
    assert set(through([2**60 + 1, 2**60 + 3] * 20)[1]) == {2**60 + 1, 2**60 + 3}


def test_precision_is_kept():
    assert (through(RNG.integers(18, 90, 1000).astype(float))[1] % 1 == 0).all()
    cents = through(RNG.lognormal(3, size=1000).round(2))[1]
    assert (cents == cents.round(2)).all()
    assert (cents != cents.round(1)).any()
    assert type(through(DAYS.dt.date)[1][0]) is datetime.date


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_a_rare_category_is_gone(dtype):
    values, made = through(pd.Series(["a"] * 60 + ["b"] * 30 + ["only me", None], dtype=dtype))
    assert str(made.dtype) == str(pd.Series([], dtype=dtype).dtype)
    assert (set(made.dropna()), made.isna().sum(), values.pooled) == ({"a", "b"}, 1, 1)
    assert "only me" not in json.dumps(asdict(values))


@pytest.mark.parametrize(
    "column",
    [
        [f"user{n}@example.org" for n in range(500)],
        np.arange(500) + 4100,
        np.arange(500) // 2 + 4100,
        np.where(SOME, np.arange(1000) + 50_000, 0),
        RNG.choice(9 * 10**9, 500, replace=False) + 10**9,
    ],
)
def test_identifiers_are_left_out(column):
    values, made = through(column)
    assert values.form == "left out"
    assert made.isna().all()


@pytest.mark.parametrize(
    ("low", "high"), [(18, 90), (10**3, 10**5), (10**6, 10**7), (1.6e9, 1.7e9)]
)
def test_measurements_are_not_taken_for_identifiers(low, high):
    assert through(RNG.integers(low, high, 300))[0].form == "number"


def test_ranked_categories_keep_their_order():
    column = pd.Series(pd.Categorical(["lo", "mid", "hi"] * 10, ["lo", "mid", "hi"], ordered=True))
    assert through(column)[1].dtype == column.dtype


@given(seed=st.integers(0, 10**6), spike=st.floats(0, 0.99), size=st.integers(30, 2000))
def test_no_rare_number_is_stored_or_comes_back(seed, spike, size):
    rng = np.random.default_rng(seed)
    column = pd.Series(np.where(rng.random(size) < spike, 1, rng.lognormal(size=size)))
    column[0] = 9_876_543.21
    counts = column.value_counts()
    rare = set(counts.index[counts < 10])
    values, made = through(column)
    stored = {float(text) for text in re.findall(r"[\d.]+\d", json.dumps(values.low + values.high))}
    assert not rare & (stored | set(made))
    assert not made.max() > column.nlargest(10).min()
    assert min(values.counts, default=10) >= 10


@pytest.mark.parametrize(
    "ids", [[1, 2, 3], [5, 0, 99], [7, 2**63 - 1], ["a", "synthetic-0", "synthetic-s1"]]
)
def test_ids_are_new(ids):
    made = Ids.unlike(pd.Index(ids)).draw(200)
    assert made.is_unique
    assert not set(map(str, made)) & set(map(str, ids))


def test_a_hubs_degree_is_not_stored_and_the_total_is_kept():
    degrees = np.append(RNG.poisson(6, 2000), [731, 402])
    none = np.zeros(len(degrees), int)
    kinds = Kinds.fit(Nodes(none, none, none, degrees))
    other = Kinds.fit(Nodes(none, none, none, np.where(degrees == 731, 729, degrees)))
    assert all((vars(other)[name] == stored).all() for name, stored in vars(kinds).items())
    assert kinds.sample(len(degrees), RNG).degrees.sum() == pytest.approx(degrees.sum(), rel=0.01)


def test_the_published_schedule():
    assert Schedule(3).keep == pytest.approx([0.8470, 0.4938, 0.1443, 1.4e-5], abs=5e-5)
