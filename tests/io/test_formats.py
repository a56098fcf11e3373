import gzip
from dataclasses import replace
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from xlsxwriter import Workbook

import evengraph as eg
from evengraph.io import limits, xlsx
from evengraph.io.tables import read_table, write_table
from evengraph.studies.predictions import Predictions

LONG = 1234567890123456789
NODES = [
    ["Loans by gender"],
    [],
    [None, "id", "Gender ", "income", None, "day"],
    [None, "007", "NA", 1.234, None, date(2024, 2, 1)],
    [],
    [None, 7, "f", "n/a", None, "25.03.2024"],
    [None, str(LONG), "f", "1,200", None, None],
]


def workbook(path, **sheets):
    with Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def test_a_workbook_as_people_keep_it(tmp_path):
    path = workbook(
        tmp_path / "loans.xlsx",
        About=[["Exported on Monday"]],
        People=NODES,
        Edges=[["Who knows whom"], [7, "007"], [str(LONG), 7]],
        Model=[["id", "decision"], [7, "yes"], ["007", "no"]],
    )
    graph = eg.read_graph(path, sensitive="gender")
    expected = {
        "id": ["007", "7", str(LONG)],
        "Gender": ["NA", "f", "f"],
        "income": [1.234, None, 1200],
        "day": pd.to_datetime(["2024-02-01", "2024-03-25", None]),
    }
    pd.testing.assert_frame_equal(graph.nodes, pd.DataFrame(expected))
    assert (graph.pairs.tolist(), graph.sources) == ([[0, 1], [1, 2]], (path,))
    assert Predictions.of(path, graph).rows.tolist() == [1, 0]
    graph.write(tmp_path / "again")
    again = eg.read_graph(tmp_path / "again")
    assert [path.name for path in again.sources] == ["nodes.xlsx", "edges.xlsx"]
    pd.testing.assert_frame_equal(again.nodes, graph.nodes)


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"a": [*NODES, [None, 7, "m"]]}, "row 8: id '7' is also on row 6"),
        ({"a": [*NODES, [None, LONG, "m"]]}, "row 8: .* lost digits"),
        ({"y2023": NODES, "y2024": NODES}, "'y2023', 'y2024', and it is unclear"),
        ({"a": []}, "is empty"),
        ({"a": [["id"], *[[]] * 9999, [None] * 16000 + [1]]}, "Cell limit"),
    ],
)
def test_a_bad_workbook_is_refused(tmp_path, sheets, message):
    with pytest.raises(eg.InputError, match=message):
        eg.read_graph(workbook(tmp_path / "a.xlsx", **sheets), sensitive="gender")


def test_a_merged_cell_fills_its_rows(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:B1", "Loans")
        sheet.write_column("A2", ["id", 1, 2, 3])
        sheet.write("B2", "g")
        sheet.merge_range("B3:B4", "f")
    assert eg.read_graph(tmp_path, sensitive="g").groups.codes.tolist() == [0, 0, -1]


def test_a_sheet_has_no_formula_and_keeps_every_value(tmp_path):
    frame = pd.DataFrame(
        {
            "id": [LONG, 5, 6],
            "=name": ["=1+1", "{=A1}", "<r>a & b</r>"],
            "link": ["https://example.com", None, "@a"],
            "count": pd.array([1, None, 3]),
            "old": pd.to_datetime(["1850-01-01", "2020-01-01", None]),
            "zoned": pd.to_datetime(["2020-01-01 10:00"] * 3, utc=True),
        }
    )
    write_table(frame, path := tmp_path / "a.xlsx")
    sheet = ZipFile(path).read("xl/worksheets/sheet1.xml").decode()
    assert ("<f" in sheet, "hyperlink" in sheet) == (False, False)
    pd.testing.assert_frame_equal(read_table(path, ["id"]).frame.reset_index(drop=True), frame)


def test_past_excels_rows_a_graph_gets_csv_and_a_table_is_refused(make, tmp_path, monkeypatch):
    with pytest.raises(eg.InputError, match="1,048,576 rows"):
        write_table(pd.DataFrame({"a": np.arange(2**20)}), tmp_path / "a.xlsx")
    monkeypatch.setattr(xlsx, "_MOST_ROWS", 4)
    graph = make(nx.complete_graph(4).edges, g=list("aabb"))
    replace(graph, table_format="xlsx").write(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edges.csv", "nodes.xlsx"]
    assert eg.read_graph(tmp_path).edge_count == 6


GRAPHML = """<?xml version="1.0"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="g" for="node" attr.name="g" attr.type="string"><default>a</default></key>
<key id="n" for="node" attr.name="n" attr.type="long"/>
<key id="c" for="node" attr.name="code" attr.type="string"/>
<key id="t" for="edge" attr.name="since" attr.type="string"/>
<graph edgedefault="directed">
<node id="1"><data key="n">1234567890123456789</data><data key="c">10</data></node>
<node id="2"><data key="g">b</data><data key="c">20</data></node>
<edge id="e0" source="2" target="1"><data key="t">1970-01-03</data></edge>
<edge id="e1" source="1" target="2"><data key="t">1970-01-02</data></edge>
</graph></graphml>"""


def test_graphml_keeps_types_defaults_and_edge_attributes(tmp_path):
    (path := tmp_path / "a.graphml.gz").write_bytes(gzip.compress(GRAPHML.encode()))
    graph = eg.read_graph(path, sensitive="g")
    expected = {"id": [1, 2], "n": pd.array([LONG, None]), "code": ["10", "20"], "g": ["a", "b"]}
    pd.testing.assert_frame_equal(graph.nodes, pd.DataFrame(expected))
    assert graph.edge_times("since").tolist() == [86400]
    assert eg.read_graph(tmp_path, id="code").edges.to_numpy().tolist() == [[10, 20]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("?>", '?><!DOCTYPE g [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>', "XML entity 'a'"),
        ('target="2"', 'target="9"', "line 11: '9' is not a node's id"),
        ('node id="2"', 'node id="1"', "line 9: id '1' is also on line 8"),
        ("1234567890123456789", "many", "not valid GraphML .*'many'"),
        ("</graphml>", "", "not valid GraphML"),
    ],
)
def test_bad_graphml_is_refused(tmp_path, old, new, message):
    (path := tmp_path / "a.graphml").write_text(GRAPHML.replace(old, new))
    with pytest.raises(eg.InputError, match=message):
        eg.read_graph(path)


def test_bombs_are_refused(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"0,0\n" * 2**20) * 5000)  # 20 GB
    with (
        ZipFile(workbook(tmp_path / "a.xlsx", a=NODES), "a", ZIP_DEFLATED) as archive,
        archive.open("xl/more.xml", "w") as file,
    ):
        file.write(bytes(70 * 2**20))
    for name in ("a.csv.gz", "a.xlsx"):
        with pytest.raises(eg.InputError, match="more than 300 times its size"):
            eg.read_graph(tmp_path / name)


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_table_past_the_limits_is_refused(tmp_path, monkeypatch, name):
    limits.check_shape(tmp_path, 100_000_000, 4)
    monkeypatch.setattr(limits, "MOST_COLUMNS", 2)
    write_table(pd.DataFrame({"a": [1], "b": [1], "c": [1]}), tmp_path / name)
    with pytest.raises(eg.InputError, match="3 columns, and the limit is 2"):
        eg.read_graph(tmp_path / name)


def test_a_folder_with_two_possible_node_tables_is_refused(tmp_path):
    for name in ("people.csv", "loans.csv", "README.txt"):
        (tmp_path / name).write_text("id\n1\n")
    with pytest.raises(eg.InputError, match=r"'loans.csv', 'people.csv'. Pick one with --nodes"):
        eg.read_graph(tmp_path)
