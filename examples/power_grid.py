"""Fair decisions on a power grid. The grid is SYNTHETIC: this reproduces no published result.

Homes are nodes, lines are edges, and meter readings are features. The operator wants to find the
homes that can shift their load, and offer them a rebate. Low-income homes use less power, so their
flexibility is harder to see.

python examples/power_grid.py
"""

import numpy as np
import pandas as pd

import evengraph as eg
from evengraph.report.figures import percent, points

SIDE = 50  # homes along each side of the town


def synthetic_grid(rng):
    row, column = np.divmod(np.arange(SIDE**2), SIDE)
    low_income = rng.random(SIDE**2) < np.where(column < SIDE / 3, 0.85, 0.1)
    flexibility = rng.normal(size=SIDE**2) + np.sin(row / 4)
    scale = np.where(low_income, 0.5, 1.0)

    def reading(level, share):
        return (scale * (level + share * flexibility) + rng.normal(0, 0.3, SIDE**2)).round(2)

    homes = pd.DataFrame(
        {
            "income": np.where(low_income, "low", "other"),
            "evening_kw": reading(3.0, 0.4),
            "night_kw": reading(1.5, 0.2),
            "flexible": (flexibility - 0.5 * low_income + rng.normal(0, 0.5, SIDE**2) > 0),
        }
    )
    # A line runs along each street, and every fifth column ties the streets together.
    along = np.flatnonzero(column < SIDE - 1)
    across = np.flatnonzero((column % 5 == 0) & (row < SIDE - 1))
    lines = {"source": np.r_[along, across], "target": np.r_[along + 1, across + SIDE]}
    return eg.Graph.from_pandas(homes, pd.DataFrame(lines), sensitive="income", label="flexible")


def main():
    rng = np.random.default_rng(0)
    grid = synthetic_grid(rng)
    print(f"A synthetic grid of {len(grid):,} homes and {grid.edge_count:,} lines.")

    model = eg.train(grid, criterion="parity", max_gap=0.02)
    for name, measured in (("Plain", model.plain), ("Within the bound", model.held_out)):
        gap = points(measured.gap("selection").value)
        print(f"{name}: accuracy {percent(measured.accuracy.value)}, parity gap {gap} points.")

    # Homes ask for the rebate at random times, and each needs its answer at once.
    asking = rng.integers(len(grid), size=20_000)
    stream = eg.FairStream(max_gap=0.02)
    requests = grid.nodes.assign(score=model.predictions["score"]).iloc[asking]
    for home in requests.itertuples():
        stream.decide(home.score, home.income, home.flexible)
    accuracy = percent(stream.fair.right / stream.rows)
    print(f"{stream.rows:,} requests: accuracy {accuracy}, parity gap {points(stream.gap)} points.")

    # Rolling blackouts go zone by zone, so each zone should hold its share of each group.
    zones = eg.partition(grid, parts=4)
    for name, cut in (("Compact zones", zones.unconstrained), ("Fair zones", zones.fair)):
        print(f"{name}: {cut.edges} lines cut, group shares off by {points(cut.imbalance)} points.")
    return model, stream, zones


if __name__ == "__main__":
    main()
