"""The default link scorer: boosted trees, taught by edges that are hidden from what they read."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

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
_MISSES_KEPT = 0.2  # of a list's wrong candidates, for learning


@dataclass(frozen=True, eq=False)
class FittedBoosted:
    kind: ClassVar[str] = "boosted pairs"
    booster: lightgbm.Booster
    listed: bool

    def on(self, scene: Scene, device: torch.device) -> PairLogits:
        table = partial(evidence, scene, listed=self.listed)

        def logits(pairs: Ints) -> Floats:
            def chunk(rows: slice) -> Floats:
                return _logits(self.booster, table(pairs[rows]), num_threads=1)

            table(pairs[:1])  # before the threads, or each would work the scene out
            return np.concatenate(in_chunks(chunk, len(pairs), _PAIRS_AT_ONCE))

        return lambda pairs: logits(pairs) if len(pairs) else np.zeros(0)

    def state(self) -> State:
        return {"booster": Text(self.booster.model_to_string()), "listed": self.listed}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(lightgbm.Booster(model_str=state["booster"]), state["listed"])


@dataclass(frozen=True)
class BoostedLinks:
    """One model tells edges from any pair. A second tells them from a list's other candidates."""

    rate: float = 0.08
    rounds: int = 300

    def fit(self, problem: LinkProblem) -> LinkFit:
        rng = np.random.default_rng(problem.seed)
        asked, queries, tables, list_tables = [], [], [], []
        trials = problem.trials()
        for _ in track(range(problem.fold_count), "Hiding edges"):
            scene, pairs, truth = next(trials)
            asked.append((pairs, truth))
            queries.append(Queries.of(scene, both_ways(pairs[truth]), problem.fold_count, rng))
            tables.append(evidence(scene, pairs, listed=False))
            list_tables.append(evidence(scene, queries[-1].pairs, listed=True))
        del scene
        pairs, truth = map(np.concatenate, zip(*asked, strict=True))
        parts = rng.permutation(len(pairs)) % _PARTS
        scorer, logits = self._crossed(np.vstack(tables), truth, np.ones(len(truth)), parts, rng)
        ranker, list_logits = self._ranker(queries, np.vstack(list_tables), rng)
        by_fold = np.split(list_logits, np.cumsum([len(one) for one in list_tables])[:-1])
        lists = joined(list(map(Queries.tried, queries, by_fold, strict=True)))
        fitted = FittedBoosted(scorer, listed=False), FittedBoosted(ranker, listed=True)
        return LinkFit(*fitted, pairs, truth, logits, lists, own_scores=False)

    def _ranker(
        self, queries: list[Queries], table: Floats, rng: np.random.Generator
    ) -> tuple[lightgbm.Booster, Floats]:
        def by_candidate(values: list[Any]) -> Any:
            sizes = [(one.partners >= 0).sum(axis=1) for one in queries]
            return np.repeat(np.concatenate(values), np.concatenate(sizes))

        truth = np.concatenate([one.odds[one.partners >= 0] for one in queries])
        weights = by_candidate([one.stands_for for one in queries])
        kept = np.where(truth > 0, 1, (rng.random(len(truth)) < _MISSES_KEPT) / _MISSES_KEPT)
        parts = by_candidate([one.ends[:, 0] % _PARTS for one in queries])
        return self._crossed(table, truth, kept * weights / weights.mean(), parts, rng)

    def _crossed(
        self, table: Floats, truth: Floats, weights: Floats, parts: Ints, rng: np.random.Generator
    ) -> tuple[lightgbm.Booster, Floats]:
        """Trees on the rows with a weight, and each row's logit from trees without its part."""
        taught = np.flatnonzero(weights)
        settings = {
            "objective": "cross_entropy",
            "learning_rate": self.rate,
            "num_leaves": int(np.clip(truth.sum() ** 0.5 / 6, 3, 20)),
            "min_data_in_leaf": int(np.clip(len(taught) // 50, 2, 40)),
            "feature_fraction": 0.4,
            "lambda_l2": 10.0,
            "max_delta_step": 3.0,
            "max_bin": 127,
            "seed": int(rng.integers(2**31)),
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        data = lightgbm.Dataset(
            table[taught], truth[taught], weight=weights[taught], params=settings
        )
        own = parts[taught]
        folds = [(np.flatnonzero(own != at), np.flatnonzero(own == at)) for at in range(_PARTS)]
        stop = lightgbm.early_stopping(10, verbose=False, min_delta=1e-5)
        crossed: Any = lightgbm.cv(
            settings, data, self.rounds, folds, callbacks=[stop], return_cvbooster=True
        )["cvbooster"]
        logits = np.empty(len(table))
        for at, booster in enumerate(crossed.boosters):
            logits[parts == at] = _logits(booster, table[parts == at])
        rounds = crossed.best_iteration if crossed.best_iteration > 0 else self.rounds
        return lightgbm.train(settings, data, rounds), logits


def _logits(booster: lightgbm.Booster, table: Floats, **options: Any) -> Floats:
    return np.asarray(booster.predict(table, raw_score=True, **options))
