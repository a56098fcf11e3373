from dataclasses import replace

import pandas as pd
import pytest

import evengraph as eg
from evengraph.io.tables import read_edge_table

EDGES = """source;target;Since;weight;kind;vague;gappy
3;2;25.03.2024;0,5;work;01/02/2024;1
1;1;;9;self;01/02/2024;1
2;1;02.01.1970;1,5;kin;01/02/2024;
2;3;03.01.1970;0,25;club;01/02/2024;1
"""


@pytest.fixture
def graph(tmp_path):
    (tmp_path / "nodes.csv").write_text("id,g\n1,a\n2,b\n3,a\n")
    (tmp_path / "edges.csv").write_text(EDGES)
    return eg.read_graph(tmp_path, sensitive="g")


def test_edge_columns_line_up_with_the_pairs(graph, tmp_path):
    assert graph.pairs.tolist() == [[0, 1], [1, 2]]
    assert graph.edge_values[["Since", "weight", "kind"]].to_numpy().tolist() == [
        [pd.Timestamp(1970, 1, 2), 1.5, "kin"],
        [pd.Timestamp(1970, 1, 3), 0.5, "work"],
    ]
    assert graph.edge_times("since ").tolist() == [86400, 2 * 86400]
    assert graph.edge_times("weight").tolist() == [1.5, 0.25]
    assert graph.without("g").sources == (tmp_path / "nodes.csv", tmp_path / "edges.csv")


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("sinse", "Did you mean 'Since'"),
        ("kind", "row 2: 'work' in column 'kind' is text"),
        ("vague", "row 2: .* which is the day"),
        ("gappy", "row 4: column 'gappy' is empty"),
    ],
)
def test_a_column_that_gives_no_times_is_refused_when_asked_for(graph, column, message):
    with pytest.raises(eg.InputError, match=message):
        graph.edge_times(column)


def test_other_edges_have_no_columns(graph):
    for other in (graph.with_pairs(graph.pairs), replace(graph, adjacency=graph.adjacency.copy())):
        assert other.edge_values.shape == (2, 0)
        with pytest.raises(eg.InputError, match="no column 'Since'"):
            other.edge_times("Since")


def test_a_pairs_file_has_typed_columns_and_ends_that_stay_ids(tmp_path):
    (tmp_path / "pairs.csv").write_text("score;source;target;rank\n0,25;1,5;007;1\n")
    table = read_edge_table(tmp_path / "pairs.csv", ("source", "target"), pd.Index(["1,5", "007"]))
    assert table.frame.to_numpy().tolist() == [[0.25, "1,5", "007", 1]]
