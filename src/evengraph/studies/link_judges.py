"""Ordinary link models that learn from one graph and are scored on the real one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import lightgbm
import numpy as np
import torch
from scipy.special import expit
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.edges import normalised_matrix
from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.graph.neighbours import shared_neighbours
from evengraph.graph.non_edges import most_non_edges, non_edges
from evengraph.measure.decisions import auc
from evengraph.measure.links import measure_pairs, measure_scores, sides_of, top_half
from evengraph.nn import Training, fit
from evengraph.nn.dots import dots
from evengraph.nn.runtime import seeded
from evengraph.studies.node_judges import Judged

MOST_TEST_EDGES = 20_000
_WIDTH, _BATCH = 128, 4096
_TRAINING = Training(steps=300, rate=3e-3, check_every=2, patience=8)

type _Scorer = Callable[[Graph, Ints], Floats]


@dataclass(frozen=True, eq=False)
class LinkTrial:
    """Accepts the better-scored half of some real edges and as many unlinked pairs."""

    task: ClassVar[str] = "link"

    teacher: Graph  # the real graph without the test edges
    pairs: Ints
    truth: Mask
    encoder: Encoder
    seed: int
    device: torch.device

    @property
    def models(self) -> tuple[str, ...]:
        return ("graph network", "boosted trees") if self.encoder.codings else ("boosted trees",)

    def score(self, model: str, teacher: Graph, *, trained: bool = True) -> Judged:
        rng = np.random.default_rng(self.seed)
        held = rng.permutation(teacher.edge_count) < min(teacher.edge_count / 10, MOST_TEST_EDGES)
        check = with_non_edges(teacher, teacher.pairs[held], rng)
        teacher = teacher.with_pairs(teacher.pairs[~held])
        if model == "boosted trees":
            scorer = self._trees(teacher, *check, rng)
        else:
            scorer = self._auto_encoder(teacher, *check, trained)
        return self._judged(scorer(self.teacher, self.pairs), rng)

    def _smoothed(self, graph: Graph) -> Floats:
        return normalised_matrix(graph.adjacency) @ self.encoder.encode(graph.nodes)

    def _auto_encoder(self, teacher: Graph, pairs: Ints, truth: Mask, trained: bool) -> _Scorer:
        """One layer: the score of a pair is the dot product of its ends."""
        device = self.device
        inputs, edges = (
            torch.as_tensor(one, device=device) for one in (self._smoothed(teacher), teacher.pairs)
        )

        def logits(table: Tensor, asked: Tensor) -> Tensor:
            used, ends = asked.unique(return_inverse=True)
            first, second = (
                layer(table.index_select(0, used)).index_select(0, ends.T.flatten()).chunk(2)
            )
            return (first * second).sum(1)

        @torch.no_grad()
        def scores(table: Floats | Tensor, asked: Ints) -> Floats:
            return (
                logits(*(torch.as_tensor(one, device=device) for one in (table, asked)))
                .cpu()
                .numpy()
            )

        def loss() -> Tensor:
            real = edges[torch.randint(len(edges), (_BATCH,), device=device)]
            found = logits(inputs, torch.vstack([real, torch.randint_like(real, len(inputs))]))
            wanted = (torch.arange(len(found), device=device) < _BATCH).float()
            return nn.functional.binary_cross_entropy_with_logits(found, wanted)

        with seeded(self.seed, device):
            layer = nn.Linear(inputs.shape[1], _WIDTH, bias=False, device=device)
            nn.init.xavier_uniform_(layer.weight)
            if trained:
                fit(
                    layer, loss, lambda: -auc(truth, scores(inputs, pairs)), _TRAINING, "Link model"
                )
        return lambda graph, asked: scores(self._smoothed(graph), asked)

    def _trees(self, teacher: Graph, pairs: Ints, truth: Mask, rng: np.random.Generator) -> _Scorer:
        """They learn from pairs whose edges are not in the graph that they read."""

        def table(graph: Graph, asked: Ints) -> Floats:
            views = [self.encoder.encode(graph.nodes), self._smoothed(graph)]
            alike = [dots(normalize(one), asked[:, 0], asked[:, 1:]) for one in views if one.size]
            shared = shared_neighbours(graph.adjacency, asked, 64, rng)
            return np.column_stack([*alike, shared, np.sort(graph.degrees[asked], axis=1)])

        settings = {"objective": "binary", "num_leaves": 8, "deterministic": True, "verbosity": -1}
        booster = lightgbm.train(
            settings | {"force_col_wise": True}, lightgbm.Dataset(table(teacher, pairs), truth), 60
        )
        return lambda graph, asked: np.asarray(booster.predict(table(graph, asked), raw_score=True))

    def _judged(self, logits: Floats, rng: np.random.Generator) -> Judged:
        sides, truth = sides_of(self.teacher.groups.codes, *self.pairs.T), self.truth
        measures = measure_pairs(sides, truth, top_half(logits, rng), logits, self.seed)
        gaps = measure_scores(sides, truth, expit(logits), self.seed)
        return Judged(measures, (gaps.parity.value, gaps.opportunity.value))


def with_non_edges(graph: Graph, edges: Ints, rng: np.random.Generator) -> tuple[Ints, Mask]:
    """These edges and as many unlinked pairs, if there are that many; and which are the edges."""
    others = non_edges(graph.adjacency, min(len(edges), most_non_edges(graph.adjacency)), rng)
    return np.vstack([edges, others]), np.arange(len(edges) + len(others)) < len(edges)
