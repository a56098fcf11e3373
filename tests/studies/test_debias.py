import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import evengraph as eg
from evengraph.studies.debias_methods import TRANSFORMS

ROLES = {"sensitive": "gender", "label": "repaid"}
FLAGS = "--sensitive", "gender", "--label", "repaid"


def edge_set(graph):
    return set(map(frozenset, graph.edges.to_numpy().tolist()))


def test_the_default_loses_nothing_and_needs_no_torch(loans, loans_folder, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from evengraph.cli import main; main()"
    command = [sys.executable, "-c", script, "debias", loans_folder, *FLAGS, "--out", tmp_path]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert (tmp_path / "nodes.csv").read_bytes() == (loans_folder / "nodes.csv").read_bytes()
    written = eg.read_graph(tmp_path, **ROLES)
    assert edge_set(loans) < edge_set(written)
    assert f"Made up and added: {written.edge_count - loans.edge_count:,} edges" in said
    assert eg.audit(written).structure.kappa < 0.001


@pytest.mark.parametrize("method", [*list(TRANSFORMS)[:7], "FairDrop + fairfilter"])
def test_the_report_agrees_with_an_audit_of_what_was_written(method, run, loans, tmp_path):
    old = loans.with_pairs(loans.pairs[::3])
    old.write(tmp_path / "old")
    words = "debias", tmp_path / "old", *FLAGS, "--method", method, "--out", tmp_path / "new"
    report = run(*words, "--json").json
    assert (tmp_path / "new" / "nodes.parquet").is_file()
    new = eg.read_graph(tmp_path / "new", **ROLES)
    for graph, figures in ((old, report["before"]), (new, report["after"])):
        audit = eg.audit(graph).to_dict()
        assert figures["kappa"] == pytest.approx(audit["structure"]["kappa"])
        assert figures["rho"] == pytest.approx(audit["aggregation"]["totals"]["rho"])
    assert report["after"]["rho"] < report["before"]["rho"]
    changes = report["changes"]
    assert changes["edges_added"] == len(edge_set(new) - edge_set(old))
    assert changes["edges_dropped"] == len(edge_set(old) - edge_set(new))
    assert changes["nodes_dropped"] == len(old) - len(new)
    assert changes["labels_dropped"] == old.nodes["repaid"].count() - new.nodes["repaid"].count()
    kept, roles = old.nodes.set_index("id").loc[new.ids], list(ROLES.values())
    assert new.nodes[roles].equals(kept[roles].reset_index(drop=True))
    constant = [name for name in new.nodes if new.nodes[name].nunique() == 1]
    assert changes["columns_masked"] == constant


def test_it_says_what_was_dropped_or_rewritten(loans):
    sparse = loans.with_pairs(loans.pairs[::5])
    said = " ".join(str(eg.debias(sparse, "fairaug-sample+fairfilter")).split())
    assert "of 1,500 nodes were dropped" in said
    assert "no longer true values: 'age', 'income', 'debt_ratio'." in said
    assert len(eg.debias(sparse, "fairaug", {"keep-nodes": "1"}).graph) == 1500


def test_kept_edges_keep_their_other_columns(run, tmp_path):
    ids, codes = [f"00{number}" for number in range(40)], 2**60 + np.arange(39)
    pd.DataFrame({"id": ids, "g": np.repeat(["a", "b"], 20)}).to_csv(tmp_path / "nodes.csv")
    edges = pd.DataFrame({"from": ids[:-1], "to": ids[1:], "code": codes.astype(str)})
    edges.to_csv(tmp_path / "edges.csv", index=False)
    words = "--sensitive", "g", "--method", "fairdrop+fairaug-add", "--out", tmp_path / "new"
    changes = run("debias", tmp_path, *words, "--json").json["changes"]
    written = pd.read_csv(tmp_path / "new" / "edges.csv", dtype=str)
    assert written["code"].isna().sum() == changes["edges_added"] > 0
    assert len(written.merge(edges)) == 39 - changes["edges_dropped"] > 0


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("fairaug-ad", {}, "Did you mean 'fairaug-add'"),
        ("fairdrop", {"delt": 0.1}, "Did you mean 'delta'"),
        ("fairdrop", {"delta": "0.7"}, "from 0 to 0.5"),
        ("fairfilter", {"aggregation": "mean"}, "design=projection"),
    ],
)
def test_refusals(loans, method, settings, message):
    with pytest.raises(eg.InputError, match=message):
        eg.debias(loans, method, settings)


def test_it_never_writes_over_its_input(run, loans_folder):
    done = run("debias", loans_folder, *FLAGS, "--out", loans_folder, "--force")
    assert (done.status, "holds this command's input" in done.err) == (2, True)
