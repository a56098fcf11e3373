"""The published generators, whose cost is quadratic: GraphMaker, FairWire and an adversary."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from evengraph.errors import InputError, listing
from evengraph.generate.dense_diffusion import Bits, DenseDiffusion, EdgePenalty, all_pairs
from evengraph.generate.generator import Drawn, Generator, Real
from evengraph.generate.kinds import Nodes
from evengraph.generate.schema import Schema
from evengraph.generate.synthetic import Dial
from evengraph.graph.arrays import Ints
from evengraph.graph.features import kind_of, numbers_in
from evengraph.graph.graph import Graph
from evengraph.graph.non_edges import pair_numbers
from evengraph.io.store import State
from evengraph.nn.penalties import batch_imbalance
from evengraph.nn.runtime import load_weights, weights_of
from evengraph.progress import say

_BYTES_PER_PAIR = 48
_BYTES_PER_CELL = 40
_BYTES_PER_NODE = 64_000  # the networks' activations and their gradients
_BYTES_FIXED = 2**29


@dataclass(eq=False, kw_only=True)
class GraphMaker(Generator):
    """Conditioned on the label or, without one, on the group. It has no fairness term."""

    method: ClassVar[str] = "graphmaker"
    cautions: ClassVar[tuple[str, ...]] = (
        "As published, this method turns every feature into 0 or 1 (zero or not). No held-out "
        "rows stop it from memorising: run `evengraph evaluate` before sharing.",
    )

    epochs: int = 1000  # at the most; it stops after 20 without a gain
    memory: float = 8.0  # GiB that it may use

    @property
    def fitted_fairness(self) -> float:
        return 0.0

    def check_sampling(self, fairness: float | None, size: int | None) -> None:
        super().check_sampling(fairness, size)
        if fairness not in (None, self.fitted_fairness):
            raise InputError(
                f"This {self.method} generator draws only at --fairness {self.fitted_fairness:g}. "
                "Leave the flag out, or use --method fairwire, where one fit serves every setting."
            )

    def _prepared(self, graph: Graph) -> Graph:
        self._check_memory(len(graph), len(graph.feature_columns))
        columns = {name: graph.nodes[name] for name in graph.feature_columns}
        if other := [name for name, column in columns.items() if kind_of(column) != "number"]:
            raise InputError(
                f"Method '{self.method}' takes only numbers, unlike {listing(other)}. "
                "--drop them, or use --method fairwire."
            )
        bits = {
            name: pd.Series(np.nan_to_num(numbers_in(column, "number")) != 0).astype(column.dtype)
            for name, column in columns.items()
        }
        return replace(graph, nodes=graph.nodes.assign(**bits))

    def _fit(
        self, schema: Schema, real: Real, rng: np.random.Generator, device: torch.device
    ) -> None:
        if not _varying(schema):
            raise InputError(
                f"Method '{self.method}' needs a feature that is zero for some nodes and not for "
                "others. Use --method fairwire."
            )
        kinds = np.column_stack([real.nodes.groups, real.nodes.labels])
        self._kinds, self._counts = np.unique(kinds, axis=0, return_counts=True)
        self._diffusion = self._network(schema).to(device)
        pairs = all_pairs(len(kinds), device)
        edges = torch.zeros(pairs.shape[1], dtype=torch.bool, device=device)
        edges[pair_numbers(real.graph.pairs, len(kinds))] = True
        features = torch.tensor(real.codes[:, _varying(schema)] > 0, device=device)
        clean = Bits(features, edges, pairs, self._conditions(schema, kinds, device))
        penalty = self._penalty(torch.tensor(real.nodes.groups, device=device))
        self._diffusion.learn(clean, penalty, self.epochs)

    def _draw(
        self, size: int, fairness: float | None, rng: np.random.Generator, device: torch.device
    ) -> Drawn:
        schema = self.schema
        self._check_memory(size, len(schema.features))
        kinds = rng.choice(self._kinds, size, p=self._counts / self._counts.sum())
        bits = self._diffusion.to(device).draw(self._conditions(schema, kinds, device))
        codes = np.zeros((size, len(schema.features)), np.uint8)
        codes[:, _varying(schema)] = bits.features.cpu().numpy()
        pairs = bits.pairs[:, bits.edges].T.cpu().numpy()
        degrees = np.bincount(pairs.ravel(), minlength=size)
        nodes = Nodes(kinds[:, 0], kinds[:, 1], np.full(size, -1), degrees)
        dial = Dial(self.fitted_fairness, "links")
        return Drawn(nodes, schema.table(nodes, codes, rng), pairs, dial)

    def _conditioned_on(self, schema: Schema) -> list[int]:
        """Positions in (group, label)."""
        return [1] if schema.classes else [0]

    def _penalty(self, groups: Tensor) -> EdgePenalty | None:
        return None

    def _conditions(self, schema: Schema, kinds: Ints, device: torch.device) -> Tensor:
        return torch.tensor(kinds[:, self._conditioned_on(schema)] + 1, device=device)

    def _network(self, schema: Schema) -> DenseDiffusion:
        counts = len(schema.groups) + 1, len(schema.classes) + 1
        conditions = [counts[at] for at in self._conditioned_on(schema)]
        return DenseDiffusion(len(_varying(schema)), conditions, max(len(schema.groups), 1))

    def _check_memory(self, nodes: int, features: int) -> None:
        each = _BYTES_PER_PAIR * nodes / 2 + _BYTES_PER_CELL * features + _BYTES_PER_NODE
        need = (nodes * each + _BYTES_FIXED) / 2**30
        statement = f"Method '{self.method}' needs about {need:,.1f} GiB for {nodes:,} nodes"
        if need > self.memory:
            raise InputError(
                f"{statement}, and may use {self.memory:g}. Use --method fairwire, whose cost is "
                "linear, or allow more with --set memory=GIB."
            )
        say(f"{statement}.")

    def _state(self) -> State:
        return {
            "kinds": self._kinds,
            "counts": self._counts,
            "weights": weights_of(self._diffusion),
        }

    def _restore(self, learnt: State) -> None:
        self._kinds, self._counts = learnt["kinds"], learnt["counts"]
        self._diffusion = load_weights(self._network(self.schema), learnt["weights"])


@dataclass(eq=False, kw_only=True)
class DenseFairWire(GraphMaker):
    """Conditioned on the group too, with the authors' regulariser. Each setting needs a fit."""

    method: ClassVar[str] = "fairwire-dense"

    fairness: float = 1.0
    weight: float = 10.0  # of the fairness term at fairness 1; the authors' for Cora and German

    @property
    def fitted_fairness(self) -> float:
        return self.fairness

    def _conditioned_on(self, schema: Schema) -> list[int]:
        return [0, 1] if schema.classes else [0]

    def _penalty(self, groups: Tensor) -> EdgePenalty | None:
        weight = self.fairness * self.weight
        return lambda _, pairs, logits: weight * batch_imbalance(logits.sigmoid(), pairs, groups)


@dataclass(eq=False, kw_only=True)
class Adversarial(DenseFairWire):
    """In place of the regulariser, a linear adversary that reads the group from node vectors."""

    method: ClassVar[str] = "adversarial"

    weight: float = 1.0

    def _penalty(self, groups: Tensor) -> EdgePenalty | None:
        weight, adversary = self.fairness * self.weight, self._diffusion.edges.adversary

        def contest(vectors: Tensor, pairs: Tensor, logits: Tensor) -> Tensor:
            # The same values, but the encoder gets the adversary's gradient reversed.
            opposed = (1 + weight) * vectors.detach() - weight * vectors
            return nn.functional.cross_entropy(adversary(opposed), groups, ignore_index=-1)

        return contest


def _varying(schema: Schema) -> list[int]:
    return [at for at, values in enumerate(schema.features) if len(values.level_counts) == 2]
