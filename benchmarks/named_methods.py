"""Whether the talk's methods lower what they aim at, and every named method's peak memory.

python benchmarks/named_methods.py aims memory
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import scipy.sparse as sp
import torch
from shared import labelled_quarter, tables

import evengraph as eg
from evengraph.measure.structure import group_means, measure_structure, membership
from evengraph.methods.joining import Method, methods
from evengraph.nn.runtime import load_weights
from evengraph.transforms.filters import design_filter

CPU = torch.device("cpu")
# Memory peaks within the first steps. A walk's batch keeps its size: both numbers fall alike.
SHORT = {"network.epochs": 10, "network.redraw": 5, "fairadj.steps": 1}
SHORT |= {"grace.steps": 10, "faircl.steps": 10, "fairwalk.steps": 4, "fairwalk.walks": 0.08}


def trained_parts(graph, method, seed):
    """The encoder that training kept, and the scene that it decides on."""
    model = eg.train(graph, method=method, seed=seed, device="cpu").model
    taught = model.scorer.parts[0].taught
    network = load_weights(taught.design.network(), taught.weights)
    return network["encoder"], taught.design.deciding(model.reader.view(graph), CPU)


@torch.no_grad()
def mean_distance(encoder, scene, groups):
    """Between the two groups' mean vectors, in the vectors' overall spread."""
    vectors = scene.encode(encoder).numpy()
    first, second = group_means(groups) @ vectors
    return np.linalg.norm(first - second) / np.linalg.norm(vectors.std(axis=0))


def attention_kappa(encoder, scene, groups):
    found = encoder.layers[0].attention(scene.features, scene.edges, scene.groups)
    parts = found.values(), found.col_indices(), found.crow_indices()
    matrix = sp.csr_array(tuple(one.numpy() for one in parts), shape=found.shape)
    first, second = (group_means(groups) @ matrix @ membership(groups)).toarray()
    return np.abs(first - second).sum() / 2


def aims(asked):
    graph = labelled_quarter(tables.load(asked.graph), asked.seed)
    groups = graph.groups.codes

    def kappa(adjacency):
        return measure_structure(adjacency, groups).kappa

    def parts(method):
        return trained_parts(graph, method, asked.seed)

    designed = design_filter(graph.adjacency, groups, np.random.default_rng(asked.seed))
    before = kappa(graph.adjacency)
    distances = (mean_distance(*parts(method), groups) for method in ("gcn", "fairnorm"))
    rows = [
        *(
            (name, "κ", before, kappa(parts(name)[1].view.adjacency))
            for name in ("fairaug", "faircl")
        ),
        ("fairnorm", "distance between group means", *distances),
        ("fairfilter", "ρ", designed.rho_before, designed.rho),
        ("fairgat", "κ of the attention", before, attention_kappa(*parts("fairgat"), groups)),
    ]
    print("| method | quantity | gcn | with the method |")
    for name, quantity, usual, found in rows:
        print(f"| {name} | {quantity} | {usual:.3f} | {found:.3f} |")


def peak(name, task, size):
    graph = labelled_quarter(tables.planted(size, 5 * size, 0), 0)
    settings = {key: SHORT[key] for key in Method.named(name).settings if key in SHORT}
    start = time.perf_counter()
    eg.train(graph, method=name, settings=settings, task=task, device="cpu")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, time.perf_counter() - start


def memory(asked):
    """Each method on its first task, for a few steps, in a process of its own."""
    print("| method | task | peak GiB | seconds for a few steps |")
    for method in map(Method.named, asked.methods or methods()):
        if method.shape is not None:
            with ProcessPoolExecutor(1) as pool:
                gib, seconds = pool.submit(peak, method.name, method.tasks[0], asked.size).result()
            print(f"| {method.name} | {method.tasks[0]} | {gib:.2f} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=["aims", "memory"])
    parser.add_argument("--graph", default="planted", help="for aims; it must have two groups")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--methods", nargs="+", help="for memory")
    parser.add_argument("--size", type=int, default=200_000, help="nodes, for memory")
    asked = parser.parse_args()
    for table in asked.tables:
        {"aims": aims, "memory": memory}[table](asked)
