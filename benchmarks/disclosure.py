"""What the generator discloses, for docs/results.md.

python benchmarks/disclosure.py
"""

import numpy as np
from shared import as_graph, tables

import evengraph as eg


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
    disclosure()
