"""What the benchmarks share: the referee, which lives beside the checkout, and timing."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import evengraph as eg

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "shared" / "referee"))

import referee
import scores
import tables

__all__ = ["as_graph", "command", "labelled_quarter", "referee", "scores", "tables", "timed"]

# The child's own figure: the one that a parent is given starts from the parent's size.
_WITH_PEAK = """
import atexit, sys
from evengraph.cli import main
atexit.register(lambda: print(*open("/proc/self/status"), file=sys.stderr))
main(sys.argv[1:])
"""


def as_graph(given):
    roles = {"sensitive": given.sensitive, "label": given.label, "positive": given.positive}
    return eg.Graph.from_pandas(given.nodes, given.pair_table(given.pairs), **roles)


def labelled_quarter(whole, seed):
    """The graph that the referee gives for that seed."""
    return as_graph(tables.hide_labels(whole, 0.75, np.random.default_rng(seed))[0])


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


class Ran(NamedTuple):
    seconds: float
    peak_gib: float
    figures: dict


def command(words, folder):
    """Runs evengraph in a fresh process."""
    words = [sys.executable, "-c", _WITH_PEAK, *shlex.split(words)]
    done, seconds = timed(lambda: subprocess.run(words, capture_output=True, text=True, cwd=folder))
    if done.returncode:
        sys.exit(f"evengraph {shlex.join(words[3:])}: exit {done.returncode}\n{done.stderr}")
    peak = int(done.stderr.rpartition("VmHWM:")[2].split()[0]) / 2**20
    return Ran(seconds, peak, json.loads(done.stdout) if "--json" in words else {})
