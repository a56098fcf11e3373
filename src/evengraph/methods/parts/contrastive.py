"""Contrastive learning of the encoder, on uniform views (GRACE) or on FairAug's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.random import Generator

from evengraph.graph.edges import adjacency_of, pairs_of
from evengraph.methods.part import Part
from evengraph.methods.parts.fairaug import FairAug
from evengraph.methods.settings import setting
from evengraph.methods.view import View

if TYPE_CHECKING:
    from evengraph.methods.teaching import Lesson

_RATE = 1e-3


@dataclass(frozen=True, kw_only=True)
class Contrastive(Part):
    """Two views of a node must agree. The task then fits a linear head on the frozen encoder."""

    order = 30
    sets: ClassVar[tuple[str, ...]] = ("pre-training",)
    lacks = ("vectors",)
    defaults: ClassVar = {"layers": 2, "width": 64, "epochs": 1000, "rate": 0.03}

    steps: int = setting(200, "of contrastive learning")
    batch: int = setting(256, "nodes compared in each step", least=2, most=8192)
    temperature: float = setting(0.4, "τ of the contrastive loss", least=0.01)

    def pretrain(self, lesson: Lesson) -> None:
        import torch
        from torch import nn

        from evengraph.nn import Training, contrastive_loss, fit

        width, streams = lesson.design.width, (lesson.scenes(), lesson.scenes())
        head = nn.Sequential(nn.Linear(width, width), nn.ELU(), nn.Linear(width, width))

        def loss() -> torch.Tensor:
            scenes = [stream() for stream in streams]
            places = np.array([scene.view.places() for scene in scenes])
            shared = lesson.rng.permutation(np.flatnonzero(places.min(axis=0) >= 0))[: self.batch]
            vectors, penalties = [], []
            for scene, rows in zip(scenes, places[:, shared], strict=True):
                vectors.append(head(scene.encode(lesson.encoder)[rows]))
                penalties.append(lesson.regulariser())
            return contrastive_loss(vectors[0], vectors[1], self.temperature) + sum(penalties) / 2

        trained = nn.ModuleList([lesson.encoder, head]).to(lesson.device)
        fit(trained, loss, None, Training(self.steps, _RATE), "Contrastive learning")


@dataclass(frozen=True, kw_only=True)
class Grace(Contrastive):
    name = "grace"
    summary = "Contrastive learning on views with edges and columns dropped at random"
    source = "Zhu et al., 2020"

    drop_edges: float = setting(0.3, "the chance that a view lacks an edge", least=0, most=1)
    drop_columns: float = setting(0.2, "the chance that it lacks a column", least=0, most=1)

    def redraw(self, view: View, rng: Generator) -> View:
        pairs = pairs_of(view.adjacency)
        edges = adjacency_of(pairs[rng.random(len(pairs)) >= self.drop_edges], len(view))
        kept = rng.random(int(view.features.shape[1])) >= self.drop_columns
        return view.with_edges(edges).with_columns(kept)


@dataclass(frozen=True, kw_only=True)
class FairCL(Contrastive, FairAug):
    name = "faircl"
    summary = "Contrastive learning on FairAug's views"
    source = "Kose and Shen, IEEE TSIPN 2022"
    order, sets = FairAug.order, Contrastive.sets + FairAug.sets
