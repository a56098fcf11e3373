"""FairAug's four steps, alone and together, as views that are redrawn during training."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.sparse as sp
from numpy.random import Generator

from evengraph import transforms
from evengraph.methods.part import Part
from evengraph.methods.settings import setting
from evengraph.methods.view import View
from evengraph.transforms import fairaug

_SOURCE = "Kose and Shen, IEEE TNNLS 2023"
_COLUMNS = 128  # of sparse features, made dense at a time


@dataclass(frozen=True, kw_only=True)
class SampleNodes(Part):
    name = "sample-nodes"
    summary = "FairAug's step 1: trains on fewer of the nodes that have no edge to another group"
    source = _SOURCE
    strength = "keep_nodes", (1.0, 0.75, 0.5, 0.25)
    order = 21
    sets: ClassVar[tuple[str, ...]] = ("node sampling",)

    keep_nodes: float = setting(
        fairaug.KEEP_NODES, "φ, the least share kept of such nodes", least=0.01, most=1
    )

    def redraw(self, view: View, rng: Generator) -> View:
        return view.among(fairaug.sample_nodes(view.adjacency, view.groups, rng, self.keep_nodes))


@dataclass(frozen=True, kw_only=True)
class DeleteEdges(Part):
    name = "delete-edges"
    summary = "FairAug's step 2: trains on fewer edges inside groups"
    source = _SOURCE
    strength = "keep_edges", (0.75, 0.5, 0.25, 0.0)
    order = 22
    sets: ClassVar[tuple[str, ...]] = ("edge deletion",)
    needs = ("network", "edges")

    keep_edges: float = setting(
        fairaug.KEEP_EDGES, "the least chance that an edge inside a group stays", least=0, most=1
    )

    def redraw(self, view: View, rng: Generator) -> View:
        edges = fairaug.delete_edges(view.adjacency, view.groups, rng, self.keep_edges)
        return view.with_edges(edges)

    def transform(self) -> transforms.Transform | None:
        return transforms.DeleteEdges(keep_edges=self.keep_edges)


@dataclass(frozen=True, kw_only=True)
class AddEdges(Part):
    name = "add-edges"
    summary = "FairAug's step 3: adds random edges between groups, also when deciding"
    source = _SOURCE
    strength = "kappa", (0.6, 0.4, 0.2, 0.0)
    order = 24
    sets: ClassVar[tuple[str, ...]] = ("edge addition",)
    needs = ("network", "edges")
    needs_groups = True

    kappa: float = setting(fairaug.KAPPA, "the mean κ at which adding stops", least=-1, most=1)

    def settle(self, view: View, rng: Generator) -> View:
        edges = fairaug.add_edges(view.adjacency, view.groups, rng, self.kappa, view.whole_edges)
        return view.with_edges(edges)

    def redraw(self, view: View, rng: Generator) -> View:
        return self.settle(view, rng)


@dataclass(frozen=True, kw_only=True)
class MaskColumns(Part):
    name = "mask-columns"
    summary = "FairAug's step 4: hides columns in training, most often those that show the group"
    source = _SOURCE
    strength = "mask", (0.05, 0.1, 0.2, 0.4)
    order = 25
    sets: ClassVar[tuple[str, ...]] = ("column masking",)

    mask: float = setting(fairaug.MASK, "the chance for an average column", least=0, most=1)

    def redraw(self, view: View, rng: Generator) -> View:
        starts = range(0, view.features.shape[1], _COLUMNS)
        blocks = (view.features[:, start : start + _COLUMNS] for start in starts)
        dense = (sp.csr_array(one).toarray() if sp.issparse(one) else one for one in blocks)
        gaps = np.concatenate([fairaug.column_gaps(one, view.groups) for one in dense])
        return view.with_columns(rng.random(len(gaps)) >= fairaug.mask_chances(gaps, self.mask))


_STEPS = SampleNodes, DeleteEdges, AddEdges, MaskColumns


@dataclass(frozen=True, kw_only=True)
class FairAug(MaskColumns, AddEdges, DeleteEdges, SampleNodes):
    name = "fairaug"
    summary = "Trains on views with fewer sources of bias, and decides with edges added"
    strength = AddEdges.strength
    order = 20
    sets = tuple(job for step in _STEPS for job in step.sets)

    def redraw(self, view: View, rng: Generator) -> View:
        for step in _STEPS:
            view = step.redraw(self, view, rng)
        return view

    def transform(self) -> None:
        return None
