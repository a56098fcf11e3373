import json

import numpy as np
import pytest

import evengraph as eg
from evengraph.io.output import staged_file, staged_folder
from evengraph.io.store import Text, read_state, write_state


def files(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def interrupted(stage):
    with stage as staged:
        (staged / "a" if staged.is_dir() else staged).write_text("half")
        raise KeyboardInterrupt


def test_a_failure_leaves_the_earlier_output_whole(tmp_path):
    (tmp_path / "a").write_text("old")
    for stage in (
        staged_folder(tmp_path, force=True),
        staged_folder(tmp_path / "new", force=False),
        staged_file(tmp_path / "a", force=True),
    ):
        with pytest.raises(KeyboardInterrupt):
            interrupted(stage)
        assert files(tmp_path) == {"a": "old"}


def test_force_replaces_only_what_it_writes_or_outdates(tmp_path):
    for name in ("a", "stale", "mine"):
        (tmp_path / name).write_text("old")
    with pytest.raises(eg.InputError, match="--force"):
        interrupted(staged_folder(tmp_path, force=False))
    with staged_folder(tmp_path, force=True, outdates=["stale"]) as staged:
        (staged / "a").write_text("new")
    assert files(tmp_path) == {"a": "new", "mine": "old"}


@pytest.fixture
def saved(tmp_path):
    write_state(tmp_path, "thing", {"deep": [{"array": np.eye(2)[::-1]}, Text("tree"), None]})
    return tmp_path


def test_a_state_comes_back(saved):
    kind, state = read_state(saved)
    assert (kind, state["deep"][1:]) == ("thing", ["tree", None])
    assert state["deep"][0]["array"].tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors", "text-1.txt"])
def test_a_cut_file_is_called_damaged(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:-2])
    with pytest.raises(eg.InputError, match="damaged"):
        read_state(saved)


def test_an_edited_or_missing_manifest_is_called_damaged(saved):
    manifest = saved / "model.json"
    manifest.write_text(manifest.read_text().replace("null", "0"))
    with pytest.raises(eg.InputError, match=r"damaged \(model.json has changed"):
        read_state(saved)
    manifest.unlink()
    with pytest.raises(eg.InputError, match="damaged"):
        read_state(saved)


def test_a_later_releases_kind_asks_for_an_upgrade(saved):
    manifest = json.loads((saved / "model.json").read_text()) | {"version": "99.0"}
    (saved / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(eg.InputError, match=r"newer evengraph, 99\.0"):
        eg.load(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    (saved / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(eg.InputError, match="newer evengraph"):
        read_state(saved)
