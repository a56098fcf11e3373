import subprocess
import sys

import numpy as np
import pytest

SIZE = 200_000
PEAK = """
import atexit, re, sys
from evengraph.cli import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
main(sys.argv[1:])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory_on_a_ring_with_a_hub_follows_nodes_plus_edges(make, tmp_path):
    rng, nodes = np.random.default_rng(0), np.arange(SIZE)
    group, x = nodes // 1000 % 2, rng.normal(size=SIZE)
    label = (x + group / 2 + rng.normal(size=SIZE) > 0).astype(int)
    graph = make(g=group, y=label, x=x + group / 2)
    ring = np.column_stack([nodes, np.roll(nodes, 1)])
    graph.with_pairs(np.vstack([ring, ring[::4] * [1, 0]])).write(tmp_path / "ring")
    for words in (
        "audit ring --sensitive g --label y",
        "train ring --sensitive g --label y --out model",
        "predict model ring --out said.csv",
        "generate ring --sensitive g --label y --out synthetic",
    ):
        command = [sys.executable, "-c", PEAK, *words.split()]
        done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
        # One bit for each pair of nodes would be 5 GB.
        assert int(done.stdout.split()[-1]) < 2.5e6, words
