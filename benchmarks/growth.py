"""Every job on graphs of several shapes and sizes, through the command and the Python API."""

import tempfile
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from shared import as_graph, command, tables, timed

import evengraph as eg
from evengraph.methods import network, teaching
from evengraph.methods.recipe import Recipe

ROLES = "--sensitive group --label outcome"
COMMANDS = {
    "audit": f"audit graph {ROLES}",
    "train": f"train graph {ROLES} --out nodes",
    "link": f"train graph {ROLES} --task link --out links",
    "top": "predict links graph --top 10 --out top.parquet",
    "generate": f"generate graph {ROLES} --out synthetic",
    "evaluate": "evaluate synthetic --real graph",
}


def planted(size):
    return tables.planted(size, 5 * size, 0)


def dense(size):
    return tables.planted(size // 5, 25 * size, 1)


def hubs(size):
    """Ten nodes are each linked to a tenth of all."""
    graph, rng = tables.planted(size, 4 * size, 2), np.random.default_rng(2)
    spokes = np.column_stack([rng.integers(10, size=size), np.arange(size)])
    return replace(graph, pairs=tables.distinct(np.vstack([graph.pairs, spokes]), size))


def wide(size, width=2000):
    """Each node has about 20 of the flags, and some flags tell of its outcome or its group."""
    graph, rng = tables.planted(size, 5 * size, 3), np.random.default_rng(3)
    kind = 2 * graph.groups + graph.nodes["outcome"].to_numpy()
    flags = np.zeros((size, width), np.uint8)
    np.put_along_axis(flags, rng.integers(width, size=(size, 18)), 1, axis=1)
    np.put_along_axis(flags, 50 * kind[:, None] + rng.integers(100, size=(size, 2)), 1, axis=1)
    nodes = [graph.nodes[["id", "group", "outcome"]], pd.DataFrame(flags).add_prefix("w")]
    return replace(graph, nodes=pd.concat(nodes, axis=1))


def groups(size, count=40):
    graph = tables.planted(size, 5 * size, 4)
    parts = pd.qcut(graph.nodes["x5"], count // 2, labels=False).astype(str)
    return replace(graph, nodes=graph.nodes.assign(group=graph.nodes["group"] + parts))


SHAPES = {shape.__name__: shape for shape in (planted, dense, hubs, wide, groups)}


def quality(job, figures):
    match job:
        case "train" | "link":
            found = figures["decisions"]
            gap = found["opportunity_gap"]["value"]
            return f"accuracy {found['accuracy']:.2%}, AUC {found['auc']:.2%}, gap {gap:.2%}"
        case "top":
            lists = figures["lists"]
            return (
                f"recall {lists['recall']:.2%}, gap {lists['recall_gap']['value']:.2%}, "
                f"exposure {lists['least_exposure']:.2f}"
            )
        case "evaluate":
            judged = figures["utility"]["graph network"]
            return ", ".join(
                f"{one} {judged[one]['accuracy']:.2%}" for one in ("synthetic", "real")
            )
    return ""


def by_command(graph, jobs):
    with tempfile.TemporaryDirectory() as folder:
        graph.write(Path(folder, "graph"))
        for job in jobs:
            ran = command(f"{COMMANDS[job]} --json", folder)
            yield job, ran.seconds, f"{ran.peak_gib:.2f} GiB", quality(job, ran.figures)


def sampling(size):
    """Accuracy on hidden labels, with steps on the whole graph and on samples of it."""
    whole = planted(size)
    given, hidden = tables.hide_labels(whole, 0.75, np.random.default_rng(0))
    graph, truth = as_graph(given), whole.nodes["outcome"].to_numpy()[hidden]
    methods = {"the default's network": Recipe("network", (network.Network(),)), "gcn": "gcn"}
    for (name, method), fits in product(methods.items(), (True, False)):
        with (
            patch.object(network.Network, "_samples", return_value=not fits),
            patch.object(teaching, "fits_whole", return_value=fits),
        ):
            trained, seconds = timed(partial(eg.train, graph, method=method))
        right = trained.predictions["decision"].to_numpy()[hidden] == truth
        yield name, "whole" if fits else "samples", right.mean(), seconds


def by_api(given, jobs):
    graph, made = as_graph(given), {}
    calls = {
        "audit": lambda: eg.audit(graph),
        "train": lambda: eg.train(graph),
        "link": lambda: eg.train(graph, task="link"),
        "top": lambda: made["link"].recommend(graph, 10),
        "generate": lambda: eg.FairWire().fit(graph).sample(),
        "evaluate": lambda: eg.evaluate(made["generate"], graph),
    }
    for job in jobs:
        made[job], seconds = timed(calls[job])
        yield job, seconds, "", ""
