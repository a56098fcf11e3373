import os
import secrets
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

import evengraph as eg
from evengraph.studies.workers import Workers

GENERATOR = Path(__file__).parents[1] / "saved" / "generator-1"
needs_ray = pytest.mark.skipif(not find_spec("ray"), reason="the extra `ray` is not installed")


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_processes_give_what_one_process_gives(run, loans, tmp_path):
    for workers in (1, 2):
        out = tmp_path / str(workers)
        assert (
            run("sample", GENERATOR, "--samples", 3, "--workers", workers, "--out", out).status == 0
        )
    assert len(files_in(tmp_path / "1")) == 12
    assert files_in(tmp_path / "1") == files_in(tmp_path / "2")
    alone, spread = (
        eg.compare(loans, "gcn", seeds=2, settings={"epochs": 10}, workers=workers).runs
        for workers in (1, 2)
    )
    pd.testing.assert_frame_equal(alone.drop(columns="seconds"), spread.drop(columns="seconds"))


def test_a_worker_that_dies_is_reported():
    with pytest.raises(eg.InputError, match="A worker was killed"):
        list(Workers(2).run(os._exit, [1, 1], "Leaving"))


def test_without_ray_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(eg.InputError, match=r"pip install '\.\[ray\]'"):
        Workers(ray="auto")


@needs_ray
def test_a_wrong_address_is_refused_before_ray_sees_it():
    with pytest.raises(eg.InputError, match="not an address"):
        Workers(ray="local")
    with socket.socket() as ours:  # bound, so that the port is nobody else's, and not listening
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(eg.InputError, match="Nothing answers"):
            Workers(ray=f"127.0.0.1:{ours.getsockname()[1]}")


@needs_ray
def test_ray_gives_the_same_even_when_it_loses_a_worker(tmp_path):
    isolated = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"], check=False).returncode:
        pytest.skip("Ray is started only in a network namespace, and none can be made here")
    # Without this file, a head asks cloud metadata addresses, even with usage statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}\n")
    environment = os.environ | {"HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0"}
    environment["RAY_AUTH_TOKEN"] = secrets.token_hex()  # a cluster admits only those who have it
    script = Path(__file__).with_name("on_ray.py")
    command = [*isolated, sys.executable, script, GENERATOR]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    assert len(files_in(tmp_path / "samples-here")) == 12
    assert files_in(tmp_path / "samples-ray") == files_in(tmp_path / "samples-here")
    here, there = (pd.read_csv(tmp_path / f"runs-{place}.csv") for place in ("here", "ray"))
    pd.testing.assert_frame_equal(here.drop(columns="seconds"), there.drop(columns="seconds"))
    assert sorted((tmp_path / "attempts").read_text().split()) == ["0", "1"]
