"""The experiments of Kose and Shen's talk, for docs/experiments.md.

python benchmarks/talk.py trade-off kappa amplification link-table node-table stream filter
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linprog
from scipy.special import expit
from shared import as_graph, tables, timed

import evengraph as eg
from evengraph import transforms
from evengraph.generate.catalogue import generator_named
from evengraph.graph.edges import normalised_matrix
from evengraph.transforms.tables import among

LINK_FIGURES = ["auc", "parity_gap", "opportunity_gap", "score_parity_gap", "score_opportunity_gap"]
NODE_FIGURES = ["accuracy", "balanced_accuracy", "parity_gap", "opportunity_gap"]
AUGMENTATIONS = [
    ("fairaug-sample", {}),
    ("fairaug-delete", {}),
    ("fairaug-mask", {}),
    *(("fairaug-add", {"kappa": kappa}) for kappa in (0.6, 0.4, 0.2, 0)),
    ("fairaug", {}),
]


def graph_named(name):
    if name == "planted":
        return as_graph(tables.planted(5000, 25_000, 0))
    return as_graph(tables.load(name, drop=("TIME",) * (name == "bail")))  # TIME leaks the label


def show(title, rows, *keys):
    """Means of the rows that agree in `keys`."""
    means = pd.DataFrame(rows).groupby(list(keys), sort=False).mean()
    print(f"\n{title}\n{means.to_string(float_format='{:.3f}'.format)}", flush=True)


def picked(figures, names):
    values = (figures[name] for name in names)
    return {
        name: value["value"] if isinstance(value, dict) else value
        for name, value in zip(names, values, strict=True)
    }


def trade_off(asked):
    for name in asked.graphs or ("planted", "german", "bail"):
        out = asked.out and asked.out / name
        options = {"criterion": "parity", "frontier": not asked.defaults, "seeds": asked.seeds}
        print(name, eg.compare(graph_named(name), out=out, **options), flush=True)


def kappa(asked):
    """Each step of FairAug, applied once, and a plain network trained on the result."""
    for name in asked.graphs or ("planted", "pokec_z"):
        graph, rows = graph_named(name), []
        for seed in range(asked.seeds):
            views = {"none": graph} | {
                " ".join([method, *map(str, settings.values())]): eg.debias(
                    graph, method, settings, seed=seed
                ).graph
                for method, settings in AUGMENTATIONS
            }
            for step, view in views.items():
                audit = eg.audit(view)
                found = audit.structure
                row = {"step": step, "nodes": len(view), "edges": view.edge_count}
                row |= {"kappa": found.kappa, "gamma": max(found.gamma1, found.gamma2)}
                if audit.aggregation:
                    decisions = eg.train(view, method="gcn", seed=seed).held_out.figures()
                    row |= {"rho": audit.aggregation.rho.sum(), **picked(decisions, NODE_FIGURES)}
                rows.append(row)
        show(name, rows, "step")


def taught(graph, teachers, seeds, names):
    """As in the talk, generators see the whole graph. Each seed draws a graph and a test set."""
    for seed in range(seeds):
        for at, (teacher, (generator, fairness)) in enumerate(teachers.items()):
            made = generator.sample(fairness, seed=seed)
            judged = eg.evaluate(made, graph, brief=at > 0, seed=seed).to_dict()["utility"]
            judged = judged["graph network"]
            if not at:
                for control in ("real", "shuffled", "untrained"):
                    yield {"taught by": control, **picked(judged[control], names)}
            inside = eg.audit(made).structure.intra_share
            shape = {"edge ratio": made.edge_count / graph.edge_count, "inside": inside}
            yield {"taught by": teacher, **picked(judged["synthetic"], names), **shape}


def fitted(graph, method, **settings):
    return generator_named(method, settings, None).fit(graph)


def linear_generators(graph):
    fairwire = fitted(graph, "fairwire")
    return {
        "fairwire 0": (fairwire, 0),
        "fairwire 1": (fairwire, 1),
        "walks": (fitted(graph, "walks"), None),
    }


def described(name, graph):
    inside = eg.audit(graph).structure.intra_share
    return f"{name}: {graph!r}, {inside:.3f} of the edges inside a group"


def amplification(asked):
    for name in asked.graphs or ("cora", "citeseer"):
        graph = graph_named(name)
        rows = taught(graph, linear_generators(graph), asked.seeds, LINK_FIGURES)
        show(described(name, graph), rows, "taught by")


def generation_table(asked, usual, names):
    for name in asked.graphs or [usual]:
        graph = graph_named(name)
        graph = among(graph, np.sort(np.argsort(-graph.degrees, kind="stable")[: asked.nodes]))
        teachers = linear_generators(graph) | {
            method: (fitted(graph, method, epochs=asked.epochs), None)
            for method in ("graphmaker", "adversarial", "fairwire-dense")
        }
        show(described(name, graph), taught(graph, teachers, asked.seeds, names), "taught by")


def link_table(asked):
    generation_table(asked, "cora", LINK_FIGURES)


def node_table(asked):
    generation_table(asked, "german", NODE_FIGURES)


def best_offline(scores, groups, bound):
    """The best expected accuracy with every group's rate in one band, knowing all arrivals."""
    members = (groups == np.unique(groups)[:, None]) / np.bincount(groups)[:, None]
    above_floor = np.column_stack([members, -np.ones(len(members))])
    limits = np.repeat([bound, 0], len(members))
    gains = np.append(2 * scores - 1, 0)
    best = linprog(-gains, np.vstack([above_floor, -above_floor]), limits, bounds=(0, 1))
    return (1 - scores).mean() - best.fun / len(scores)


def stream(asked):
    rows = []
    for shares in ((50, 50), (90, 10), (98, 2), (50, 30, 20), (40, 30, 15, 10, 5), (10,) * 10):
        for seed in range(asked.seeds):
            rng, decider = np.random.default_rng(seed), eg.FairStream(0.02)
            groups = rng.choice(len(shares), 20_000, p=np.divide(shares, 100))
            scores = expit(rng.normal(np.linspace(0.6, -0.6, len(shares))[groups], 1.3))
            for score, group in zip(scores.tolist(), groups.tolist(), strict=True):
                decider.decide(score, group)
            accuracy = decider.fair.expected_right / decider.rows
            plain_rates = np.bincount(groups, scores > 0.5) / np.bincount(groups)
            row = {"shares": str(shares), "plain gap": np.ptp(plain_rates), "gap": decider.gap}
            loss = best_offline(scores, groups, 0.02) - accuracy
            rows.append(row | {"accuracy": accuracy, "below offline": loss})
    table = 100 * pd.DataFrame(rows).groupby("shares", sort=False).agg(["mean", "max"])
    print(table.round(2).to_string(), flush=True)


def filter_design(asked):
    graph = graph_named("pokec_z")
    matrix = normalised_matrix(graph.adjacency).toarray().astype(float)
    _, dense = timed(lambda: np.linalg.eigh(matrix))
    print(f"dense eigendecomposition: {dense:.1f} s")
    for design in transforms.filters.DESIGNS:
        maker, rng = transforms.FairFilter(design=design), np.random.default_rng(0)
        made, seconds = timed(lambda maker=maker, rng=rng: maker.designed_for(graph, rng))
        print(
            f"{design}: {seconds:.3f} s, {dense / seconds:,.0f} times as fast; "
            f"rho from {made.rho_before:.3f} to {made.rho:.3f}"
        )


if __name__ == "__main__":
    jobs = {
        "trade-off": trade_off,
        "kappa": kappa,
        "amplification": amplification,
        "link-table": link_table,
        "node-table": node_table,
        "stream": stream,
        "filter": filter_design,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs)
    parser.add_argument("--graphs", nargs="+", help="in place of the job's own")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, help="trade-off: keep the reports here, and resume")
    parser.add_argument("--defaults", action="store_true", help="trade-off: one strength each")
    parser.add_argument("--nodes", type=int, default=400, help="tables: the best-linked, to keep")
    parser.add_argument("--epochs", type=int, default=30, help="tables: of the dense generators")
    arguments = parser.parse_args()
    for job in arguments.jobs:
        jobs[job](arguments)
