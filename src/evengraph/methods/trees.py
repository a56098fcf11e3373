"""Boosted trees, from few rounds to many."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar, Self

import lightgbm
import numpy as np
import scipy.sparse as sp
import torch

from evengraph.graph.arrays import Floats, Ints, Matrix, one_hot
from evengraph.io.store import Text
from evengraph.methods.inputs import Inputs
from evengraph.methods.learner import Problem, Stages, two_sided
from evengraph.progress import track

_MOST_ROWS_A_TREE = 100_000
_MOST_SPARSE_COLUMNS = 512


@dataclass(frozen=True, eq=False)
class FittedTrees:
    kind: ClassVar[str] = "trees"
    reads_labels: ClassVar[bool] = True
    boosters: list[lightgbm.Booster]

    def logits(self, inputs: Inputs, table: Floats, device: torch.device) -> Floats:
        return np.mean([_logits(booster, table) for booster in self.boosters], axis=0)

    def state(self) -> dict[str, Any]:
        return {"boosters": [Text(booster.model_to_string()) for booster in self.boosters]}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls([lightgbm.Booster(model_str=text) for text in state["boosters"]])


@dataclass(frozen=True)
class Trees:
    rate: float = 0.08
    rounds: tuple[int, ...] = (10, 20, 35, 50, 75, 100, 140, 200, 280, 400)

    def fit(self, problem: Problem) -> Stages:
        settings = self._settings(problem)
        boosters = []
        for fold, (train, _) in zip(problem.split.folds, problem.tables, strict=True):
            codes = problem.codes[fold.train]
            table = _plain(_screened(train, codes, problem.classes))
            boosters.append(
                lightgbm.Booster(settings, lightgbm.Dataset(table, codes, params=settings))
            )
        stages = Stages.of(problem)
        sums = [np.zeros((held.shape[0], problem.classes)) for _, held in problem.tables]
        for start, stop in track(list(pairwise((0, *self.rounds))), "Boosted trees"):
            for booster, total, (_, held) in zip(boosters, sums, problem.tables, strict=True):
                # A round that finds no split adds no tree, so count what is really there.
                before = booster.current_iteration()
                for _ in range(stop - start):
                    booster.update()
                if booster.current_iteration() > before:
                    total += _logits(booster, held, before)
            sizes = [booster.current_iteration() for booster in boosters]
            stages.add(sums, partial(_cut, boosters, sizes))
            if stages.stalled(patience=2):
                break
        return stages

    def _settings(self, problem: Problem) -> dict[str, Any]:
        rows = len(problem.split.folds[0].train)
        several = {"objective": "multiclass", "num_class": problem.classes}
        return (several if problem.classes > 2 else {"objective": "binary"}) | {
            "learning_rate": self.rate,
            # Trees grow with the evidence: a few hundred labels support only a few leaves.
            "num_leaves": int(np.clip(rows**0.5 / 8, 2, 31)),
            "min_data_in_leaf": int(np.clip(rows // 20, 2, 20)),
            "feature_fraction": 0.35,
            "bagging_fraction": min(0.8, _MOST_ROWS_A_TREE / rows),
            "bagging_freq": 1,
            "lambda_l2": 5.0,
            "max_bin": 63,
            "feature_pre_filter": False,
            "seed": problem.seed % 2**31,
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }


def _screened(table: Matrix, codes: Ints, classes: int) -> Matrix:
    """A sparse table with only the columns that say most of a class. The others are emptied.

    Trees pay for every column at every split, and gain little from a weak flag. A column that is
    mostly filled stays, since a number can matter without any correlation.
    """
    if not sp.issparse(table) or table.shape[1] <= _MOST_SPARSE_COLUMNS:
        return table
    members = one_hot(codes, classes)
    members = (members - members.mean(axis=0)) / members.std(axis=0).clip(1e-6)
    variances = table.power(2).mean(axis=0) - table.mean(axis=0) ** 2
    strengths = np.abs(table.T @ members).max(axis=1) / np.sqrt(variances.clip(1e-12))
    strengths[table.count_nonzero(axis=0) > len(codes) / 2] = np.inf
    kept = np.zeros(table.shape[1], np.float32)
    kept[np.argsort(-strengths, kind="stable")[:_MOST_SPARSE_COLUMNS]] = 1
    return table @ sp.diags_array(kept)


def _logits(booster: lightgbm.Booster, table: Floats, start: int = 0) -> Floats:
    scores = booster.predict(_plain(table), start_iteration=start, raw_score=True)
    return two_sided(np.asarray(scores))


def _plain(table: Matrix) -> Matrix:
    """LightGBM warns of every sparse type but the older one."""
    return sp.csr_matrix(table) if sp.issparse(table) else table


def _cut(boosters: list[lightgbm.Booster], sizes: list[int]) -> FittedTrees:
    texts = [one.model_to_string(size) for one, size in zip(boosters, sizes, strict=True)]
    return FittedTrees.from_state({"boosters": texts})
