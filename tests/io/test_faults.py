"""Real signals and really failing writes, in processes of their own."""

import signal
import subprocess
import sys
from dataclasses import replace
from itertools import count

import pytest

import evengraph as eg
from evengraph.io.output import staged_file, staged_folder

# Signals itself just before its Nth change to the file system.
WRITER = """
import os, signal, sys
from evengraph.io.output import staged_folder

signal.signal(signal.SIGINT, signal.default_int_handler)
number, left = map(int, sys.argv[1:])

def strike(event, _):
    global left
    if event in ("os.rename", "os.remove", "ctypes.dlopen") or event == "writing":
        left -= 1
        if left == 0:
            os.kill(os.getpid(), number)

with staged_folder("out", force=True, outdates=["stale"]) as staged:
    sys.addaudithook(strike)
    (staged / "1").mkdir()
    for name in ("a", "1/b"):
        (staged / name).write_text("new")
        sys.audit("writing")
"""
OLD = {"a": "old", "1/b": "old", "1/mine": "old", "stale": "old"}
NEW = {"a": "new", "1/b": "new", "1/mine": "old"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("latin1") for path in files}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_at_any_step_leaves_the_old_folder_or_the_new(tmp_path, number):
    seen = []
    for step in count(1):
        (out := tmp_path / str(step) / "out").joinpath("1").mkdir(parents=True)
        for name, text in OLD.items():
            (out / name).write_text(text)
        command = [sys.executable, "-c", WRITER, str(int(number)), str(step)]
        status = subprocess.run(command, cwd=out.parent, capture_output=True).returncode
        assert contents(out) in (OLD, NEW)
        if status == 0:
            break
        assert status in (-number, 128 + number)
        seen.append(contents(out))
        if number == signal.SIGKILL:  # the next write clears what it left
            with staged_folder(out, force=True):
                pass
        assert contents(out.parent) == {f"out/{name}": text for name, text in seen[-1].items()}
    assert (seen[0], seen[-1]) == (OLD, NEW)


def test_output_under_way_is_not_cleared_by_another(tmp_path):
    with staged_file(tmp_path / "a", force=False) as first:
        first.write_text("first")
        with staged_file(tmp_path / "b", force=False) as second:
            second.write_text("second")
    assert contents(tmp_path) == {"a": "first", "b": "second"}


def test_the_working_folder_stays_the_same_folder(tmp_path, monkeypatch):
    (tmp_path / "a").write_text("old")
    monkeypatch.chdir(tmp_path)
    with staged_folder(".", force=True) as staged:
        (staged / "a").write_text("new")
    assert (tmp_path.samefile("."), contents(tmp_path)) == (True, {"a": "new"})


def test_a_folder_in_a_files_place_is_refused_before_anything_moves(tmp_path):
    (tmp_path / "edges.parquet").mkdir()
    with pytest.raises(eg.InputError, match="in the way"):
        eg.demo_graph(100).write(tmp_path, force=True)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("table_format", ["csv", "parquet", "xlsx"])
def test_a_write_that_runs_out_of_room_leaves_the_earlier_graph(tmp_path, loans, table_format):
    resource = pytest.importorskip("resource")
    replace(eg.demo_graph(100), table_format=table_format).write(tmp_path / "out")
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            replace(loans, table_format=table_format).write(tmp_path / "out", force=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before
