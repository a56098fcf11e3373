import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evengraph as eg
from evengraph.io.cells import escaped, unescaped
from evengraph.studies.predictions import Predictions

CLEAN = "id,gender,income,town\n1,f,1200.5,Köln\n2,m,80.25,Zürich\n3,f,,Köln\n4,m,7.0,Évry\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EDGES = "source,target\n1,2\n2,3\n"


@pytest.fixture
def read(tmp_path):
    def graph(nodes=CLEAN, edges=EDGES, **roles):
        for name, content in (("nodes.csv", nodes), ("edges.csv", edges)):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return eg.read_graph(tmp_path, **{"sensitive": "Gender"} | roles)

    return graph


@pytest.mark.parametrize(
    "nodes",
    [
        SEMICOLONS,
        SEMICOLONS.replace("1200,5", "1.200,5"),
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n").replace("\n\n3", "\n,,,\n3"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("1200.5", '"1,200.5"').replace(",,", ",n/a,"),
        CLEAN.replace("80.25", "80.25".translate({at: at + 0xFEE0 for at in range(46, 58)})),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        "Loans by gender,,,\n,,,\n" + CLEAN,
        "Loans by gender\n" + CLEAN,
        "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_a_node_table_as_people_save_it(read, nodes):
    expected = {
        "id": [1, 2, 3, 4],
        "gender": list("fmfm"),
        "income": [1200.5, 80.25, None, 7],
        "town": ["Köln", "Zürich", "Köln", "Évry"],
    }
    pd.testing.assert_frame_equal(read(nodes).nodes, pd.DataFrame(expected))


@pytest.mark.parametrize(
    "edges",
    [
        "1 2\n2  3\n",
        "# from a crawl\n# from to\n1\t2\n2\t3\n",
        "from,to\n1,2\n2,3\n",
        "weight,Target,Source\n0.5,2,1\n0.25,3,2\n",
        "1.000e+00 2.000e+00\n2.000e+00 3.000e+00\n",
        "1,2,0.5\n2,3,0.1",
        "Edge list\nsource target\n1 2\n2 3\n",
    ],
)
def test_an_edge_list_as_people_save_it(read, edges):
    assert read(edges=edges).pairs.tolist() == [[0, 1], [1, 2]]


@pytest.mark.parametrize(
    "ids",
    [
        ["007", "7", "7.0"],
        ["ann", "NA", "#3"],
        ["1234567890123456789", "1234567890123456788", "18446744073709551615"],
    ],
)
def test_ids_come_back_digit_for_digit(read, tmp_path, ids):
    nodes = "id,gender\n" + "".join(f"{one},f\n" for one in ids)
    graph = read(nodes, f"{ids[0]},{ids[1]},0.5\n{ids[2]},{ids[1]},1.5\n")
    assert graph.pairs.tolist() == [[0, 1], [1, 2]]
    graph.write(tmp_path / "again")
    assert (tmp_path / "again" / "nodes.csv").read_text() == nodes


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-25", "2024-04-02"],
        ["25/03/2024", "02/04/2024"],
        ["3/25/2024", "4/2/2024"],
        ["25.03.2024", "2024-04-02"],
        ["25 Mar 2024", "April 2, 2024"],
    ],
)
def test_dates_in_several_spellings(read, cells):
    graph = read(f'id,gender,day\n1,f,"{cells[0]}"\n2,m,"{cells[1]}"\n3,m,?\n')
    assert graph.nodes["day"].tolist() == [
        pd.Timestamp(2024, 3, 25),
        pd.Timestamp(2024, 4, 2),
        pd.NaT,
    ]


@pytest.mark.parametrize(
    ("nodes", "edges", "message"),
    [
        (CLEAN, EDGES + "\n3,9\n", r"edges.csv, row 5: '9' in column 'target' is not a node's id"),
        (CLEAN, "8,9\n1,2\n", r"edges.csv, row 1: '8'"),
        (CLEAN, EDGES + "3,\n", r"edges.csv, row 4: column 'target' is empty"),
        (CLEAN + "2,f,1,x\n", EDGES, r"nodes.csv, row 6: id '2' is also on row 3"),
        (CLEAN.replace("town", "income"), EDGES, r"nodes.csv: .* two columns 'income'"),
        (CLEAN + "Total,,1287.75,\n", EDGES, r"row 6: 'Total' looks like a row of totals"),
        ("", EDGES, r"nodes.csv is empty"),
        ("id,gender\n", EDGES, r"nodes.csv has no rows"),
        ("Title\n" + CLEAN + "5,f\n", EDGES, r"nodes.csv, row 7: '5,f' has 2 cells"),
        ("id,gender,d\n1,f,01/02/2024\n", "1,1", r"row 2: .* which is the day"),
        ("id;gender;x\n1;f;1,200\n", "1,1", r"row 2: in '1,200' .* which mark"),
        (b"\x00\x01\xff\xfe\x81" * 9, EDGES, r"nodes.csv is not text"),
        (
            "id,gender,x\n" + "".join(f"{n},f,{n}.5\n" for n in range(12)) + "30,m,12 kg\n",
            EDGES,
            r"row 14: '12 kg' in column 'x' is not a number",
        ),
    ],
)
def test_bad_files_name_the_file_and_row(read, nodes, edges, message):
    with pytest.raises(eg.InputError, match=message):
        read(nodes, edges)


def test_ids_saved_with_a_decimal_point_and_a_value_with_a_full_stop(read):
    graph = read("id,gender\n1.0,male\n2.0,Male.\n3.0,male\n")
    assert (graph.pairs.tolist(), graph.groups.names) == ([[0, 1], [1, 2]], ("male",))


def test_predictions_as_people_save_them(read, tmp_path):
    text = "Decisions;;;\nID;Decision ;score;on\n3;yes;0,75;01/02/2024\n1;no;0,5;03/02/2024\n"
    (tmp_path / "decided.csv").write_text(text, encoding="utf-16")
    found = Predictions.of(tmp_path / "decided.csv", read())
    assert (found.rows.tolist(), found.scores.tolist()) == ([2, 0], [0.75, 0.5])


def test_gzip_and_a_single_column(tmp_path):
    (tmp_path / "nodes.csv.gz").write_bytes(gzip.compress(b"gender\nf\nm\n"))
    assert eg.read_graph(tmp_path, sensitive="gender").groups.names == ("f", "m")


def test_parquet_keeps_whole_numbers_with_blanks(make, tmp_path):
    graph = make([(0, 1)], g=["a", "b"], n=pd.array([2**60 + 1, None], "Int64"))
    graph.write(tmp_path / "graph")
    pd.testing.assert_frame_equal(eg.read_graph(tmp_path / "graph").nodes, graph.nodes)


def test_a_formula_is_written_as_text_and_read_back(read, tmp_path):
    graph = read("id,gender\n=1+1,@f\n-5,m\n", "=1+1,-5\n")
    graph.write(tmp_path / "again")
    assert (tmp_path / "again" / "nodes.csv").read_text() == "id,gender\n'=1+1,'@f\n-5,m\n"
    assert eg.read_graph(tmp_path / "again").edges.to_numpy().tolist() == [["=1+1", "-5"]]


@given(st.lists(st.text("'=+-@1a", min_size=1), min_size=1))
def test_escaping_is_undone(texts):
    assert unescaped(escaped(pd.Series(texts, dtype="str"))).tolist() == texts


@pytest.mark.parametrize(
    ("name", "edges", "roles"),
    [
        ("german", "german_edges.txt", {"sensitive": "Gender"}),
        ("nba", "nba_relationship.txt", {"sensitive": "country", "id": "user_id"}),
    ],
)
def test_published_files_equal_their_parquet_copies(data, real, name, edges, roles):
    folder = data / "published" / name
    graph = eg.read_graph(nodes=folder / f"{name}.csv", edges=folder / edges, **roles)
    pd.testing.assert_frame_equal(graph.edges, real(name).edges)
