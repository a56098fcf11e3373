import os
import subprocess
import sys

import pandas as pd
import pytest

import evengraph as eg

ROLES = ("--sensitive", "gender", "--label", "repaid")


def python(*words, **environment):
    command = [sys.executable, *map(str, words)]
    return subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | environment
    )


def test_train_predict_and_audit(run, loans, loans_folder, trained, tmp_path):
    model, said = tmp_path / "model", tmp_path / "said.csv"
    report = run("train", loans_folder, *ROLES, "--out", model, "--json").json
    assert report["decisions"] == trained.to_dict()["decisions"]
    assert list(pd.read_csv(model / "predictions.csv")) == ["id", "score", "decision", "labelled"]

    audit = ("audit", loans_folder, *ROLES, "--predictions", model / "predictions.csv")
    assert run(*audit, "--json").json["decisions"]["accuracy"] == report["decisions"]["accuracy"]
    assert run(*audit, "--max-gap", 0.1, "--criterion", "opportunity").status == 0
    failed = run(*audit, "--max-gap", 0.01)
    assert (failed.status, "beyond noise" in " ".join(failed.out.split())) == (1, True)

    loans.nodes.drop(columns="gender").to_csv(tmp_path / "new.csv", sep=";", index=False)
    files = ("--nodes", tmp_path / "new.csv", "--edges", loans_folder / "edges.csv")
    assert run("predict", model, *files, "--out", said).status == 0
    pd.testing.assert_frame_equal(pd.read_csv(said), trained.predict(loans))
    assert "parity gap" in run("predict", model, loans_folder, "--out", said, "--force").out
    assert "needs a generator" in run("sample", model, "--out", tmp_path / "no").err


def test_generate_and_sample(run, loans_folder, tmp_path):
    first, saved, several = (tmp_path / name for name in ("first", "saved", "several"))
    assert run("generate", loans_folder, *ROLES, "--out", first, "--save-model", saved).status == 0
    assert sorted(path.name for path in first.iterdir()) == [
        "card.json",
        "card.txt",
        "edges.csv",
        "nodes.csv",
    ]
    cards = run("sample", saved, "--out", several, "--samples", 2, "--json").json["samples"]
    assert [card["nodes"] for card in cards] == [1500, 1500]
    tables = [
        (folder / "nodes.csv").read_text() for folder in (first, several / "1", several / "2")
    ]
    assert tables[0] == tables[1] != tables[2]
    assert run("sample", saved, "--out", several, "--force").status == 0
    assert [path.parent for path in several.rglob("nodes.*")] == [several]
    assert len(eg.read_graph(first, sensitive="gender", label="repaid").groups) == 2


def test_the_demo(run, tmp_path):
    done = run("demo", "--out", tmp_path / "demo", "--json").json
    assert done["audit"]["proxies"][0]["column"] == "sector"
    reports = {"audit.html", "train.html", "evaluate.html"}
    written = {path.name for path in (tmp_path / "demo").iterdir()}
    assert written == {"loans", "model", "synthetic", *reports}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("audit GRAPH --sensitive gendr", "Did you mean 'gender'"),
        ("audit GRAPH --sensitive income", "--bins income="),
        ("audit GRAPH --sensitive age --bins age=old", "as in --bins"),
        ("audit GRAPH --sensitive gender --max-gap 0.1", "--predictions"),
        ("audit GRAPH --sensitive gender --predictions absent.csv", "absent.csv is not a file"),
        ("audit absent --sensitive gender", "absent is not a folder"),
        ("train GRAPH --sensitive gender --out OUT", "--label"),
        ("train GRAPH ROLES --out OUT --max-gap 5", "0.01 is one point"),
        ("train GRAPH ROLES --out OUT --criterion party", "Did you mean 'parity'"),
        ("train GRAPH ROLES --out OUT --method plane", "Did you mean 'plain'"),
        ("train GRAPH ROLES --out OUT --method plain --max-gap 0.1", "has no rule"),
        ("train GRAPH ROLES --out OUT --split sector", "must be train"),
        ("train GRAPH ROLES --out OUT --device abacus", "no device 'abacus'"),
        ("generate GRAPH ROLES --out GRAPH --force", "holds this command's input"),
        ("generate GRAPH ROLES --out OUT --fairness 2", "between 0"),
        ("generate GRAPH ROLES --out OUT --size 3", "--size 3"),
        ("generate GRAPH ROLES --out OUT --save-model OUT", "a folder of its own"),
        ("predict GRAPH GRAPH --out absent.csv", "has no model.json"),
        ("predict GRAPH GRAPH --out model.json", "End its name with .csv"),
    ],
)
def test_bad_input_exits_2_with_one_message(run, loans_folder, tmp_path, words, message):
    filled = {"GRAPH": [loans_folder], "ROLES": ROLES, "OUT": [tmp_path / "out"]}
    done = run(*(part for word in words.split() for part in filled.get(word, [word])))
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert not any(tmp_path.iterdir())


def test_nothing_is_replaced_without_force(run, loans_folder, tmp_path):
    (tmp_path / "predictions.csv").write_text("mine")
    done = run("train", loans_folder, *ROLES, "--out", tmp_path)
    assert (done.status, "--force" in done.err) == (2, True)
    assert (tmp_path / "predictions.csv").read_text() == "mine"


@pytest.mark.parametrize("command", ["train", "generate"])
def test_fresh_processes_write_identical_files(loans_folder, tmp_path, command):
    for name in "12":
        words = (command, loans_folder, *ROLES, "--out", tmp_path / name)
        python("-m", "evengraph", *words, "--device", "cpu", PYTHONHASHSEED=name)
    for path in (tmp_path / "1").iterdir():
        assert path.read_bytes() == (tmp_path / "2" / path.name).read_bytes()


def test_help_and_audit_import_nothing_heavy(loans_folder):
    def imported(*words):
        lines = python("-X", "importtime", "-m", "evengraph", *words).stderr.splitlines()
        return {line.split("|")[-1].strip() for line in lines}

    assert not imported("--help") & {"numpy", "pandas", "torch"}
    assert imported("audit", loans_folder, *ROLES) & {"pandas", "torch", "sklearn"} == {"pandas"}
