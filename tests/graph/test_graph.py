import numpy as np
import pandas as pd
import pytest

import evengraph as eg
from evengraph.graph.features import Encoder
from evengraph.graph.neighbours import shared_neighbours
from evengraph.graph.non_edges import non_edges


def test_edges_are_distinct_undirected_pairs(make):
    graph = make([(0, 1), (1, 0), (0, 1), (2, 2), (2, 1)], g=list("aab"))
    assert graph.pairs.tolist() == [[0, 1], [1, 2]]
    assert graph.notes[1:] == (
        "Repeated edges merged (edges are undirected): 2.",
        "Self-loops dropped: 1.",
    )


def test_a_blank_is_unknown_and_never_a_group(make):
    groups = make(g=["a", "a", "b", "b", None, " "]).groups
    assert groups.names == ("a", "b")
    assert groups.codes.tolist() == [0, 0, 1, 1, -1, -1]


def test_spellings_of_a_group_merge_and_say_so(make):
    graph = make(g=["Female", "female", " female", "female", "NA", "None"])
    assert graph.groups.names == ("female", "NA", "None")
    assert "one group" in graph.notes[0]


def test_intersections_of_a_category_and_bins(make):
    roles = {"sensitive": ["g", "Age"], "bins": {"age": [60, 25]}}
    graph = make(roles=roles, g=list("aabba"), age=[24, 25, 60, 61, None])
    assert graph.groups.names == ("a & under 25", "a & 25 to under 60", "b & 60 and over")
    assert graph.groups.codes.tolist() == [0, 1, 2, 2, -1]
    assert graph.feature_columns == []


@pytest.mark.parametrize(
    ("values", "positive"),
    [([0, 1], 1), ([-1, 1], 1), (["No", "YES"], "YES"), ([False, True], True), ([0.0, 1.0], 1)],
)
def test_the_positive_value_is_implied(make, values, positive):
    labels = make(g=list("abb"), y=[*values, None]).labels
    assert labels.classes[labels.positive] == positive
    assert labels.codes.tolist() == [0, 1, -1]


def test_minus_one_is_a_class_unless_declared_unlabelled(make):
    columns = {"g": list("aabbb"), "y": [-1, 0, 1, 2, 3]}
    assert make(**columns).labels.classes == (-1, 0, 1, 2, 3)
    assert make(roles={"unlabelled": "-1"}, **columns).labels.codes.tolist() == [-1, 0, 1, 2, 3]


@pytest.mark.parametrize(
    ("columns", "roles", "message"),
    [
        ({"g": range(60)}, {}, "--bins g="),
        ({"gender": ["a"]}, {"sensitive": "gendre"}, "Did you mean 'gender'"),
        ({"g": ["a", "b"], "y": ["good", "bad"]}, {}, "--positive"),
        ({"g": ["a", "b"], "y": [0, 1]}, {"positive": 2}, "has no value '2'"),
        ({"g": ["a", "b"]}, {"label": "g"}, "two roles"),
        ({"g": ["a", "b"], "id": [7, 7]}, {}, "row 2: id '7' is also on row 1"),
        ({"g": ["a", "b"], "id": [1.0, 1.2e18]}, {}, "loses digits"),
        ({"g": ["a", "b"]}, {"bins": {"g": [1]}}, "cuts numbers"),
    ],
)
def test_bad_roles_name_the_remedy(make, columns, roles, message):
    with pytest.raises(eg.InputError, match=message):
        make(roles=roles, **columns)


def test_a_graph_does_not_follow_later_changes_to_its_table():
    nodes = pd.DataFrame({"g": list("ab"), "x": [1, 2]})
    graph = eg.Graph.from_pandas(nodes, sensitive="g")
    nodes.loc[0, "x"] = 9
    assert graph.nodes["x"].tolist() == [1, 2]


def test_every_type_of_column_encodes_to_finite_numbers():
    nodes = pd.DataFrame(
        {
            "number": [1.0, 3.0, None, np.inf, 1.0, 3.0],
            "flag": [True, False] * 3,
            "day": pd.to_datetime(["2020-01-01", "2020-01-03"] * 3),
            "kind": ["a", "A", "a ", "b", "b", "b"],
            "name": list("uvwxyz"),
            "same": 5,
        }
    )
    encoder = Encoder.fit(nodes, list(nodes))
    assert encoder.names == ["number", "number is blank", "flag", "day", "kind = a", "kind = b"]
    assert encoder.encode(nodes)[[0, 3]].tolist() == [[-1, 0, 1, -1, 1, 0], [0, 1, 0, 1, 0, 1]]
    assert encoder.encode(nodes.assign(kind="new"))[:, -2:].sum() == 0
    with pytest.raises(eg.InputError, match="lacks 'day'"):
        encoder.encode(nodes.drop(columns="day"))


def test_shared_neighbours_against_dense_algebra(loans):
    dense, rng = loans.adjacency.toarray(), np.random.default_rng(0)
    expected = (dense @ dense)[*loans.pairs.T]
    assert (shared_neighbours(loans.adjacency, loans.pairs, 100, rng) == expected).all()
    estimate = shared_neighbours(loans.adjacency, loans.pairs, 3, rng)
    assert estimate.sum() == pytest.approx(expected.sum(), rel=0.05)


def test_non_edges_are_all_the_unlinked_pairs_and_no_more(make):
    graph, rng = make([(0, 1), (1, 2), (3, 4), (0, 4)], g=list("aabbb")), np.random.default_rng(0)
    found = non_edges(graph.adjacency, 6, rng).tolist()
    assert sorted(found) == [[0, 2], [0, 3], [1, 3], [1, 4], [2, 3], [2, 4]]
    with pytest.raises(eg.InputError, match="only 6"):
        non_edges(graph.adjacency, 7, rng)
