"""FairNorm's convergence against no norm and GraphNorm, with ReLU and with sigmoid.

python benchmarks/convergence.py --report convergence.html
"""

import argparse
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import torch
from shared import labelled_quarter, tables

from evengraph.methods.inputs import Reader
from evengraph.methods.joining import Method
from evengraph.methods.teaching import teach
from evengraph.report.document import Document, Grid, Lines, Section
from evengraph.report.result import Result

NORMS = {"No norm": "gcn", "GraphNorm": "graphnorm", "FairNorm": "fairnorm"}


class Recorder:
    """The task, which notes its cross-entropy on the labelled nodes in each epoch."""

    def __init__(self, labels):
        self.codes, self.losses = torch.tensor(labels.codes).long(), []

    def loss(self, step):
        loss = torch.nn.functional.cross_entropy(step.outputs, self.codes, ignore_index=-1)
        self.losses.append(loss.item())
        return loss

    def check(self, step, penalty, taught):
        return self.losses[-1]


def curve(graph, name, activation, epochs, seed):
    method = Method.named(name, {"activation": activation, "epochs": epochs, "patience": epochs})
    _, inputs = Reader.fit(graph, aware=False, needs_groups=True, views_only=True)
    recorder = Recorder(graph.labels)
    teach(method, inputs.view(), recorder, classes=2, seed=seed, device=torch.device("cpu"))
    return recorder.losses


@dataclass(frozen=True, repr=False)
class Convergence(Result):
    curves: dict  # by (graph, activation) and then by norm: [seed, epoch]

    def figures(self):
        """For each seed, the first epoch with a loss as low as no norm's last, or None."""

        def reached(losses, goal):
            low = np.flatnonzero(losses <= goal)
            return int(low[0]) + 1 if len(low) else None

        return {
            ", ".join(run): {
                norm: list(map(reached, losses, by_norm["No norm"][:, -1], strict=True))
                for norm, losses in by_norm.items()
            }
            for run, by_norm in self.curves.items()
        }

    def document(self):
        rows = [
            [run, *(", ".join(str(one or "never") for one in epochs) for epochs in found.values())]
            for run, found in self.figures().items()
        ]
        plots = [
            Lines(
                ", ".join(run),
                "Cross-entropy on the training nodes by epoch, as the mean over the seeds.",
                "Epoch",
                "Training loss",
                {
                    norm: (np.arange(losses.shape[1]) + 1, losses.mean(axis=0))
                    for norm, losses in by_norm.items()
                },
            )
            for run, by_norm in self.curves.items()
        ]
        finding = "For each seed, the first epoch whose loss is as low as the last without a norm."
        blocks = [Grid(["Graph, activation", *NORMS], rows), *plots]
        return Document("Convergence", [finding], [Section("Epochs", blocks)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", nargs="+", default=["planted", "bail"])
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=150)
    parser.add_argument("--report", type=Path, default=Path("convergence.html"))
    asked = parser.parse_args()
    curves = {}
    for name, activation in product(asked.graphs, ["relu", "sigmoid"]):
        graphs = [labelled_quarter(tables.load(name), seed) for seed in range(asked.seeds)]
        curves[name, activation] = {
            norm: np.array(
                [curve(one, method, activation, asked.epochs, at) for at, one in enumerate(graphs)]
            )
            for norm, method in NORMS.items()
        }
    result = Convergence(curves)
    print(result)
    result.save_report(asked.report, force=True)


if __name__ == "__main__":
    main()
