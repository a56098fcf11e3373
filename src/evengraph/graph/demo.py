"""A made-up lending network with a planted proxy, for the first run."""

import numpy as np
import pandas as pd

from evengraph.graph.graph import Graph


def demo_graph(size: int = 4000, seed: int = 0) -> Graph:
    """Borrowers who mostly know their own gender, and whose sector gives their gender away.

    Women earn less at equal reliability, so a model that trusts income underrates them.
    A quarter of the nodes are applicants: their `repaid` is empty.
    """
    rng = np.random.default_rng(seed)
    woman = rng.random(size) < 0.45
    reliability = rng.normal(size=size)

    def hint(noise: float) -> np.ndarray:
        return reliability + noise * rng.normal(size=size)

    sectors = ["care", "retail", "office", "transport", "building"]
    sector = np.where(
        woman,
        rng.choice(sectors, size, p=[0.55, 0.27, 0.13, 0.04, 0.01]),
        rng.choice(sectors, size, p=[0.02, 0.06, 0.17, 0.33, 0.42]),
    )
    repaid = np.where(hint(0.6) + 0.5 * ~woman > 0, "yes", "no")
    nodes = pd.DataFrame(
        {
            "id": [f"c{number:05}" for number in range(size)],
            "gender": np.where(woman, "female", "male"),
            "age": np.clip(42 + 4 * hint(2.5), 18, 80).astype(int),
            "income": np.exp(10.5 + 0.25 * hint(0.9) - 0.2 * woman).round(-2).astype(int),
            "debt_ratio": np.clip(0.35 - 0.08 * hint(1.2), 0, 1).round(2),
            "sector": sector,
            "repaid": pd.Series(repaid).where(rng.random(size) < 0.75),
        }
    )
    # Nodes stand in a line by gender and circumstances; most links are to someone close by.
    line = np.lexsort([hint(1.0), woman])
    place = rng.integers(size, size=5 * size)
    close = (place + rng.geometric(0.08, len(place))) % size
    other = np.where(rng.random(len(place)) < 0.8, close, rng.integers(size, size=len(place)))
    graph = Graph.from_pandas(nodes, sensitive="gender", label="repaid")
    return graph.with_pairs(line[np.column_stack([place, other])])
