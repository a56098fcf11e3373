"""The same jobs on the processor and on a GPU, for docs/scale.md.

python benchmarks/devices.py --size 100000
"""

import argparse
from functools import partial

import numpy as np
from shared import as_graph, tables, timed

import evengraph as eg

DEVICES = ["cpu", "cuda"]
JOBS = ["auto", "gcn", "fairgat", "faircl", "fairwire", "generate"]


def run(job, size, device):
    """Seconds, and a figure of quality."""
    whole = tables.planted(size, 5 * size, 0)
    given, hidden = tables.hide_labels(whole, 0.75, np.random.default_rng(0))
    graph = as_graph(given)
    if job == "generate":
        made, seconds = timed(lambda: eg.FairWire(device=device).fit(graph).sample())
        judged = eg.evaluate(made, graph, brief=True, device=device).to_dict()["utility"]
        return seconds, judged["graph network"]["synthetic"]["accuracy"]
    train = partial(eg.train, graph, method=job, device=device)
    if job == "fairwire":
        trained, seconds = timed(partial(train, task="link"))
        return seconds, trained.held_out.auc
    trained, seconds = timed(train)
    right = trained.predictions["decision"].to_numpy() == whole.nodes["outcome"].to_numpy()
    return seconds, right[hidden].mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--devices", nargs="+", default=DEVICES)
    asked = parser.parse_args()
    for device in asked.devices:
        run("gcn", 500, device)  # starts the libraries and the device
    print("| Job | Device | Seconds | Accuracy, or AUC for links |")
    for job in asked.jobs:
        for device in asked.devices:
            seconds, quality = run(job, asked.size, device)
            print(f"| {job} | {device} | {seconds:.1f} | {quality:.2%} |", flush=True)
