"""The generator's speed, growth and disclosure, for docs/results.md.

python benchmarks/generator.py speed growth disclosure
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

import evengraph as eg
from evengraph.generate.dense import DenseFairWire

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "shared" / "referee"))

import referee
import tables

LEAST_EPOCHS = 21  # that the published patience allows


def as_graph(given):
    edges = given.pair_table(given.pairs)
    return eg.Graph.from_pandas(given.nodes, edges, sensitive=given.sensitive, label=given.label)


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def speed():
    graph = as_graph(tables.load("cora"))
    linear = eg.FairWire()
    _, ours = timed(lambda: linear.fit(graph).sample())
    dense, fitting = timed(lambda: DenseFairWire(epochs=2).fit(graph))
    _, sampling = timed(dense.sample)
    theirs = fitting / 2 * LEAST_EPOCHS + sampling
    print(f"fairwire: {ours:.1f} s to fit and sample")
    print(f"fairwire-dense: {fitting / 2:.0f} s an epoch, {sampling:.0f} s to sample")
    print(f"ratio at {LEAST_EPOCHS} epochs: {theirs / ours:.0f}")


def grown(size):
    costs = {}

    def teacher(given):
        graph, generator = as_graph(given), eg.FairWire()
        made, costs["seconds"] = timed(lambda: generator.fit(graph).sample())
        costs["peak GiB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        return replace(given, nodes=made.nodes, pairs=made.pairs)

    figures = referee.teach(tables.planted(size, 5 * size, 0), 0, teacher)
    shown = ["accuracy", "auc", "opportunity_gap", "edge_ratio", "degree_error"]
    return costs | {name: figures[name] for name in shown}


def growth():
    for size in (20_000, 200_000):
        with ProcessPoolExecutor(1) as fresh:  # so that each has its own peak
            figures = fresh.submit(grown, size).result()
        print(size, ", ".join(f"{name} {value:.2f}" for name, value in figures.items()), flush=True)


def disclosure():
    """The generator sees 80% of the nodes, and 90% of the edges among them."""
    for name in ("german", "credit", "bail", "cora", "planted"):
        real, rng = as_graph(tables.load(name)), np.random.default_rng(0)
        nodes = real.nodes[rng.random(len(real)) < 0.8]
        among = real.edges[real.edges.isin(set(nodes["id"])).all(axis=1)]
        edges = among[rng.random(len(among)) < 0.9]
        roles = {"sensitive": real.roles.sensitive, "label": real.roles.label}
        seen = eg.Graph.from_pandas(nodes, edges, **roles)
        numbers = nodes[real.feature_columns].astype(float)
        jitter = 0.01 * numbers.std().to_numpy() * rng.normal(size=numbers.shape)
        copy = eg.Graph.from_pandas(nodes.assign(**(numbers + jitter)), edges, **roles)
        for maker, made in (("fairwire", eg.FairWire().fit(seen).sample()), ("jitter", copy)):
            found = eg.evaluate(made, real, seen=seen, brief=True).to_dict()["disclosure"]
            shown = (f"{key} {value:.3f}" for key, value in found.items() if type(value) is float)
            print(name, maker, ", ".join(shown), flush=True)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (speed, growth, disclosure)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs)
    for job in parser.parse_args().jobs:
        jobs[job]()
