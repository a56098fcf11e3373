"""Candidates with their scores, for making lists and for trying them on held-out edges."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from evengraph.decide.ranking import Pools, TriedPools
from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.measure.links import ACROSS, sides_of
from evengraph.methods.links.candidates import Candidates
from evengraph.methods.links.paths import effort_for
from evengraph.methods.links.scene import Scene

USUAL_TOP = 10
_TRIED_LISTS = 2500  # of each side, over all folds


def both_ways(edges: Ints) -> Ints:
    return np.vstack([edges, edges[:, ::-1]])


def pairs_in(nodes: Ints, partners: Ints) -> Ints:
    """The filled places, row by row."""
    filled = partners >= 0
    return np.column_stack([np.repeat(nodes, filled.sum(axis=1)), partners[filled]])


def scored(groups: Ints, nodes: Ints, partners: Ints, logits: Floats) -> Pools:
    """`logits` are those of `pairs_in(nodes, partners)`."""
    chances = np.full(partners.shape, -1, np.float32)
    chances[partners >= 0] = expit(logits)
    across = sides_of(groups, nodes[:, None], partners) == ACROSS
    return Pools(chances, groups.astype(np.int16)[partners], across)


def joined[P: Pools](parts: Sequence[P]) -> P:
    names = (one.name for one in fields(parts[0]))
    return type(parts[0])(
        *(np.concatenate([getattr(one, name) for one in parts]) for name in names)
    )


@dataclass(frozen=True, eq=False)
class Queries:
    """Ends of held-out edges, each with the candidates for its list."""

    groups: Ints
    ends: Ints  # (who, the wanted node)
    stands_for: Floats
    partners: Ints
    odds: Floats  # of each candidate being the wanted one, given the owner and the side

    @classmethod
    def of(cls, scene: Scene, ends: Ints, folds: int, rng: np.random.Generator) -> Self:
        groups = scene.graph.groups.codes
        ends = rng.permutation(ends)
        sides = sides_of(groups, *ends.T)
        parts = [ends[sides == side] for side in np.unique(sides)]
        kept = [part[: 1 + _TRIED_LISTS // folds] for part in parts]
        counts = np.array([list(map(len, parts)), list(map(len, kept))])
        tried = np.vstack(kept)
        partners = Candidates(scene, USUAL_TOP, effort_for(len(groups))).of(tried[:, 0])
        odds = np.vstack(
            [
                _odds(part, own[:, 0], found, len(groups))
                for part, own, found in zip(
                    parts, kept, np.split(partners, counts[1].cumsum()[:-1]), strict=True
                )
            ]
        )
        return cls(groups, tried, np.repeat(counts[0] / counts[1], counts[1]), partners, odds)

    @cached_property
    def pairs(self) -> Ints:
        return pairs_in(self.ends[:, 0], self.partners)

    @property
    def hits(self) -> Mask:
        return self.partners == self.ends[:, 1:]

    def tried(self, logits: Floats) -> TriedPools:
        """`logits` are those of `pairs`."""
        pools = scored(self.groups, self.ends[:, 0], self.partners, logits)
        wanted = np.where(self.hits.any(axis=1), self.hits.argmax(axis=1), -1)
        sides = sides_of(self.groups, *self.ends.T)
        return TriedPools(**vars(pools), wanted=wanted, sides=sides, stands_for=self.stands_for)


def _odds(ends: Ints, owners: Ints, partners: Ints, size: int) -> Floats:
    """An owner's other held-out edges were as likely to be drawn, so they teach as much."""
    held = np.isin(owners[:, None] * size + partners, ends @ [size, 1]) & (partners >= 0)
    return held / np.bincount(ends[:, 0], minlength=size)[owners, None]
