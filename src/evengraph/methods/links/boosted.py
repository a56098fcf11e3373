"""The default link scorer: boosted trees, taught by edges that are hidden from what they read."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import lightgbm
import numpy as np
import torch

from evengraph.graph.arrays import Floats, Ints
from evengraph.io.store import State, Text
from evengraph.methods.links.evidence import evidence
from evengraph.methods.links.learner import LinkFit, LinkProblem, PairLogits
from evengraph.methods.links.pools import Queries, both_ways, joined
from evengraph.methods.links.scene import Scene
from evengraph.nn.threads import in_chunks
from evengraph.progress import track

_PAIRS_AT_ONCE = 2**17
_PARTS = 3
_MISSES_KEPT = 0.15  # of a list's wrong candidates, for learning


@dataclass(frozen=True, eq=False)
class FittedBoosted:
    kind: ClassVar[str] = "boosted pairs"
    boosters: list[lightgbm.Booster]  # their logits are averaged
    listed: bool

    def on(self, scene: Scene, device: torch.device) -> PairLogits:
        table_of = partial(evidence, scene, listed=self.listed)

        def logits(pairs: Ints) -> Floats:
            def chunk(rows: slice) -> Floats:
                table = table_of(pairs[rows])
                return np.mean([_logits(one, table, num_threads=1) for one in self.boosters], 0)

            table_of(pairs[:1])  # before the threads, or each would work the scene out
            # Looking up a chunk's edges has a cost that grows with the graph.
            at_once = max(_PAIRS_AT_ONCE, scene.graph.edge_count // 64)
            return np.concatenate(in_chunks(chunk, len(pairs), at_once))

        return lambda pairs: logits(pairs) if len(pairs) else np.zeros(0)

    def state(self) -> State:
        texts = [Text(booster.model_to_string()) for booster in self.boosters]
        return {"boosters": texts, "listed": self.listed}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls([lightgbm.Booster(model_str=one) for one in state["boosters"]], state["listed"])


class _Rows(NamedTuple):
    table: Floats
    truth: Floats  # each row's chance of being an edge
    weights: Floats  # 0 for a row that is only scored
    parts: Ints


@dataclass(frozen=True)
class BoostedLinks:
    """One model tells edges from any pair. A second tells them from a list's other candidates."""

    rate: float = 0.08
    rounds: int = 300

    def fit(self, problem: LinkProblem) -> LinkFit:
        rng = np.random.default_rng(problem.seed)
        asked, queries, list_tables = [], [], []
        trials = problem.trials()
        for _ in track(range(problem.fold_count), "Hiding edges"):
            scene, pairs, truth = next(trials)
            asked.append((pairs, truth, evidence(scene, pairs, listed=False)))
            queries.append(Queries.of(scene, both_ways(pairs[truth]), problem.fold_count, rng))
            list_tables.append(evidence(scene, queries[-1].pairs, listed=True))
            del scene
        pairs, truth, table = map(np.concatenate, zip(*asked, strict=True))
        rows = _Rows(table, truth, np.ones(len(truth)), rng.permutation(len(truth)) % _PARTS)
        scorer, logits = self._crossed(rows, rng, listed=False)
        rows = _list_rows(queries, np.vstack(list_tables), rng)
        ranker, list_logits = self._crossed(rows, rng, listed=True)
        by_fold = np.split(list_logits, np.cumsum([len(one) for one in list_tables])[:-1])
        lists = joined(list(map(Queries.tried, queries, by_fold, strict=True)))
        return LinkFit(scorer, ranker, pairs, truth, logits, lists, own_scores=False)

    def _crossed(
        self, rows: _Rows, rng: np.random.Generator, *, listed: bool
    ) -> tuple[FittedBoosted, Floats]:
        """A model, and each row's logit from trees that did not learn from its part."""
        table, truth, weights, parts = (one[rows.weights > 0] for one in rows)
        settings = {
            "objective": "cross_entropy",
            "learning_rate": self.rate,
            "num_leaves": int(np.clip(truth.sum() ** 0.5 / 6, 3, 20)),
            "min_data_in_leaf": int(np.clip(len(truth) // 50, 2, 40)),
            "feature_fraction": 0.4,
            "lambda_l2": 10.0,
            "max_delta_step": 3.0,
            "max_bin": 127,
            "seed": int(rng.integers(2**31)),
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        data = lightgbm.Dataset(table, truth, weight=weights, params=settings)
        folds = [(np.flatnonzero(parts != at), np.flatnonzero(parts == at)) for at in range(_PARTS)]
        stop = lightgbm.early_stopping(10, verbose=False, min_delta=1e-5)
        crossed: Any = lightgbm.cv(
            settings, data, self.rounds, folds, callbacks=[stop], return_cvbooster=True
        )["cvbooster"]
        logits, boosters = np.empty(len(rows.table)), crossed.boosters
        for at, booster in enumerate(boosters):
            logits[rows.parts == at] = _logits(booster, rows.table[rows.parts == at])
        # The rule is fitted on those logits, so the same trees decide. Lists score far more pairs,
        # and get one set of trees.
        if listed:
            rounds = crossed.best_iteration if crossed.best_iteration > 0 else self.rounds
            boosters = [lightgbm.train(settings, data, rounds)]
        # Reopening them lets go of their training data.
        return FittedBoosted.from_state(FittedBoosted(boosters, listed).state()), logits


def _list_rows(queries: list[Queries], table: Floats, rng: np.random.Generator) -> _Rows:
    sizes = np.concatenate([(one.partners >= 0).sum(axis=1) for one in queries])
    owners = np.concatenate([one.ends[:, 0] for one in queries])
    weights = np.concatenate([one.stands_for for one in queries]).repeat(sizes)
    truth = np.concatenate([one.odds[one.partners >= 0] for one in queries])
    kept = np.where(truth > 0, 1, (rng.random(len(truth)) < _MISSES_KEPT) / _MISSES_KEPT)
    parts = np.unique(owners, return_inverse=True)[1].repeat(sizes) % _PARTS
    return _Rows(table, truth, kept * weights / weights.mean(), parts)


def _logits(booster: lightgbm.Booster, table: Floats, **options: Any) -> Floats:
    return np.asarray(booster.predict(table, raw_score=True, **options))
