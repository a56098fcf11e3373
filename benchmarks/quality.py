"""The quality tables of docs/results.md, scored by the referee on data that it hides.

python benchmarks/quality.py nodes pairs lists methods links controls labels
"""

import argparse
from itertools import product

from shared import referee, tables

DECISIONS = ["accuracy", "balanced", "auc", "parity_gap", "opportunity_gap"]
NOISE = ["parity_noise", "opportunity_noise"]
LINKS = ["auc", "parity_gap", "opportunity_gap", "score_parity_gap", "score_opportunity_gap"]
LIKENESS = ["edge_ratio", "degree_error", "triangle_ratio", "affinity_ratio"]
RECALL = ["recall", "adamic_adar_recall", "recall_gap", "recall_noise"]
LINKED = ["cora", "citeseer", "photo", "computers"]
NAMED = ["gcn", "fairaug", "faircl", "fairnorm", "fairfilter", "fairgat"]
LABELLED = ["credit", "german", "planted"]

# Each table's columns, and its rows as (trial, graph, flags). "bail -TIME" drops that column.
TABLES = {
    "nodes": (
        [*DECISIONS, *NOISE, "majority", "seconds"],
        [
            *(("node", name, "") for name in [*LABELLED, "nba", "bail -TIME"]),
            *(("node", name, "--criterion parity") for name in ("credit", "planted")),
            ("node", "bail", "--criterion both --max-gap 0.005"),
            ("node", "bail", "--criterion both --max-gap 0.005 --aware"),
        ],
    ),
    "pairs": (
        ["auc", "accuracy", "opportunity_gap", "opportunity_noise"],
        [("link", name, "") for name in [*LINKED, "pokec_z"]],
    ),
    "lists": (
        [*RECALL, "cross_share", "least_exposure"],
        list(product(["top"], ["cora", "photo", "pokec_z"], ["--method plain", ""])),
    ),
    "methods": (
        DECISIONS + NOISE,
        list(product(["node"], [*LABELLED, "bail -TIME"], [f"--method {one}" for one in NAMED])),
    ),
    "links": (
        LINKS + LIKENESS,
        [
            (trial, name, flags)
            for name in LINKED
            for trial, flags in [("real", ""), ("generate", "--fairness 0"), ("generate", "")]
        ],
    ),
    "controls": (
        LINKS,
        [(trial, name, "") for name in LINKED[:2] for trial in ("shuffled", "untrained")],
    ),
    "labels": (
        DECISIONS + NOISE + LIKENESS,
        [
            *(("real", name, "") for name in [*LABELLED, "bail -TIME"]),
            *(("generate", name, "--fairness 0") for name in [*LABELLED, "bail -TIME", "bail"]),
            *(
                ("generate", name, flags)
                for name in LABELLED
                for flags in ("", "--criterion parity")
            ),
        ],
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=TABLES)
    parser.add_argument("--graphs", nargs="+", help="only the rows of these graphs")
    parser.add_argument("--seeds", type=int, default=5, help="for 5,000 nodes or more; else 10")
    asked = parser.parse_args()
    for columns, rows in map(TABLES.get, asked.tables):
        print("| graph | run | " + " | ".join(columns) + " |")
        for trial, name, flags in rows:
            base, *dropped = name.split(" -")
            if asked.graphs and base not in asked.graphs:
                continue
            graph = tables.load(base, drop=tuple(dropped))
            seeds = range(10 if len(graph.nodes) < 5000 else asked.seeds)
            means = referee.run(trial, graph, seeds, flags.split()).mean()
            figures = " | ".join(f"{means[column]:.2f}" for column in columns)
            print(f"| {name} | {trial} {flags} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
