"""The scorer: each learner at its best stage, blended by out-of-fold loss."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import torch
from scipy.special import bdtr, log_softmax

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.methods.blend import Blend
from evengraph.methods.inputs import Inputs
from evengraph.methods.learner import Fitted, Problem, Stages
from evengraph.methods.linear import FittedLinear
from evengraph.methods.named_nodes import FittedNamed
from evengraph.methods.network import FittedNetwork
from evengraph.methods.trees import FittedTrees

_KINDS: dict[str, type[Fitted]] = {
    fitted.kind: fitted for fitted in (FittedLinear, FittedNamed, FittedNetwork, FittedTrees)
}
_UNUSUAL = 0.02  # the chance, in training, of as few labelled neighbours as a node has


@dataclass(frozen=True, eq=False)
class Scorer:
    parts: tuple[Fitted, ...]
    prior: Floats
    blend: Blend
    unlabelled_blend: Blend  # of the parts that read no labels, if there are any
    coverage: float  # the share of neighbours that had a label in training

    def chances(self, inputs: Inputs, codes: Ints, device: torch.device) -> Floats:
        """Each node's chance of each class. `codes` are the labels that neighbours may see."""
        table = inputs.matrix
        if any(part.reads_labels for part in self.parts):
            table = inputs.with_labels(np.arange(len(codes)), codes, self.prior)
        logits = [log_softmax(part.logits(inputs, table, device), axis=1) for part in self.parts]
        evidence = np.stack(logits) - np.log(self.prior)
        # Learners that lean on neighbours' labels go astray where far fewer are known than in
        # training, as on a new graph. There the other learners take over.
        usual = bdtr(*inputs.labelled_neighbours(codes), self.coverage)
        trust = np.minimum(usual / _UNUSUAL, 1)[:, None]
        backup = self.unlabelled_blend.chances(evidence)
        return trust * self.blend.chances(evidence) + (1 - trust) * backup

    def guess(self, inputs: Inputs, device: torch.device) -> Floats:
        """The chances with no neighbour's label known."""
        return self.chances(inputs, np.full(inputs.matrix.shape[0], -1), device)

    def state(self) -> dict[str, Any]:
        return vars(self) | {
            "parts": [[part.kind, part.state()] for part in self.parts],
            "blend": asdict(self.blend),
            "unlabelled_blend": asdict(self.unlabelled_blend),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        parts = tuple(_KINDS[kind].from_state(part) for kind, part in state["parts"])
        blends = Blend(**state["blend"]), Blend(**state["unlabelled_blend"])
        return cls(parts, state["prior"], *blends, state["coverage"])


def choose_scorer(paths: list[Stages], problem: Problem) -> Scorer:
    truth, prior = paths[0].truth, problem.prior
    stages, evidence = _best_stages(paths, np.ones(len(truth), bool), prior)
    parts = tuple(path.models[stage]() for path, stage in zip(paths, stages, strict=True))
    blend = backup = _blend(problem, evidence, truth, np.ones(len(parts), bool))
    unaided = np.array([not part.reads_labels for part in parts])
    if unaided.any():
        backup = _blend(problem, evidence, truth, unaided)
    train, held = problem.split.folds[0]
    labelled, degrees = problem.inputs.labelled_neighbours(problem.seen_in(train))
    return Scorer(parts, prior, blend, backup, labelled[held].sum() / max(degrees[held].sum(), 1))


def held_out_chances(paths: list[Stages], problem: Problem) -> Floats:
    """For `problem.split.held`. Each part's come from stages and weights that the others chose."""
    truth, prior = paths[0].truth, problem.prior
    chances = np.empty((len(truth), len(prior)))
    for part in problem.split.held_parts():
        _, evidence = _best_stages(paths, ~part, prior)
        blend = _blend(problem, evidence[:, ~part], truth[~part], np.ones(len(paths), bool))
        chances[part] = blend.chances(evidence[:, part])
    return chances


def _blend(problem: Problem, evidence: Floats, truth: Ints, usable: Mask) -> Blend:
    if problem.blended:
        return Blend.fit(evidence, truth, problem.prior, usable)
    return Blend(np.ones(1), np.log(problem.prior))


def _best_stages(paths: list[Stages], judges: Mask, prior: Floats) -> tuple[list[int], Floats]:
    stages = [path.best(judges) for path in paths]
    logits = np.stack([path.logits[stage] for path, stage in zip(paths, stages, strict=True)])
    return stages, logits - np.log(prior)
