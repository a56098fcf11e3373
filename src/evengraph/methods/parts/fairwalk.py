"""FairWalk: node vectors from walks that visit each neighbouring group equally often."""

from dataclasses import dataclass, replace
from math import ceil
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.random import Generator

from evengraph.errors import InputError, listing
from evengraph.graph.arrays import Ints
from evengraph.methods.part import Learnt, Part
from evengraph.methods.settings import setting
from evengraph.methods.view import View

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True, kw_only=True)
class FairWalk(Part):
    name = "fairwalk"
    summary = "Node vectors from group-balanced walks. It reads no features, and no new nodes"
    source = "Rahman et al., IJCAI 2019"
    defaults: ClassVar = {"layers": 0, "epochs": 1000}
    order, needs, lacks = 5, ("loss",), ("network", "vectors")
    needs_groups = True

    walks: float = setting(20.0, "from each node")
    length: int = setting(80, "of each walk", least=2, most=1000)
    window: int = setting(10, "steps within which two nodes count as near")
    size: int = setting(128, "of each vector", most=4096)
    steps: int = setting(1000, "over which the walks are spread")

    def learn(self, view: View, rng: Generator, device: torch.device) -> Learnt:
        from evengraph.nn.skip_gram import skip_gram

        walker = Walker(view.adjacency, view.groups)
        count = ceil(self.walks * len(view) / self.steps)

        def walks() -> Ints:
            places = [rng.integers(len(view), size=count)]
            for _ in range(self.length - 1):
                places.append(walker.step(places[-1], rng))
            return np.column_stack(places)

        vectors = skip_gram(
            len(view), walks, window=self.window, width=self.size, steps=self.steps, device=device
        )
        return {"vectors": vectors[: len(view)].copy(), "keys": _keys(view.ids)}

    def read(self, view: View, learnt: Learnt) -> View:
        rows = pd.Index(learnt["keys"]).get_indexer(_keys(view.ids))
        if (rows < 0).any():
            raise InputError(
                f"Method 'fairwalk' has a vector only for each node that it was trained on, and "
                f"not for {listing(view.ids[rows < 0], 3)}. Train it on this graph."
            )
        return replace(view, features=learnt["vectors"][rows])


class Walker:
    """Steps to a uniform group among the neighbours', then to a uniform neighbour in it."""

    def __init__(self, adjacency: sp.csr_array, groups: Ints) -> None:
        alone = np.flatnonzero(np.diff(adjacency.indptr) == 0)  # these stay where they are
        nodes, others = (np.concatenate([ends, alone]) for ends in adjacency.nonzero())
        kinds = groups.max() + 2  # the unknown are one more group
        keys = nodes * kinds + groups[others] + 1
        self.others = others[np.argsort(keys, kind="stable")]
        runs, self.sizes = np.unique(keys, return_counts=True)
        self.starts = self.sizes.cumsum() - self.sizes
        self.run_counts = np.bincount(runs // kinds)
        self.first_runs = self.run_counts.cumsum() - self.run_counts

    def step(self, nodes: Ints, rng: Generator) -> Ints:
        runs = self.first_runs[nodes] + rng.integers(self.run_counts[nodes])
        return self.others[self.starts[runs] + rng.integers(self.sizes[runs])]


def _keys(ids: pd.Index) -> Ints:
    return pd.util.hash_array(ids.astype("str").to_numpy(object), categorize=False)
