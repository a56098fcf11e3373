"""FairGNN, and the adversarial baseline, which is FairGNN without its covariance."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.measure.decisions import auc
from evengraph.methods.part import Part, Term
from evengraph.methods.settings import setting

if TYPE_CHECKING:
    from evengraph.methods.learner import Stages
    from evengraph.methods.teaching import Lesson


@dataclass(frozen=True, kw_only=True)
class Adversarial(Part):
    name = "adversarial"
    summary = "Trains against a linear guess of the group from the node vectors"
    source = "Dai and Wang, WSDM 2021"
    as_published = True
    strength = "adversary", (0.1, 0.3, 1.0, 3.0)
    sets, needs = ("adversary",), ("network", "vectors")
    defaults: ClassVar = {"width": 128, "rate": 1e-3, "decay": 1e-5, "epochs": 400, "patience": 400}

    adversary: float = setting(1.0, "β, the weight of the adversary", least=0)
    tolerance: float = setting(
        0.02, "accuracy and AUC that the fairest epoch may give up", least=0, most=1
    )

    def term(self, lesson: Lesson) -> Term:
        from evengraph.methods.contest import Contest

        return Contest(lesson, self.adversary, covariance=0.0)

    def choose(self, stages: Stages, groups: Ints, positive: int | None, judges: Mask) -> int:
        """The least parity plus opportunity gap, among epochs above both floors."""
        truth, groups = stages.truth[judges], groups[judges]
        figures = [_figures(logits[judges], truth, groups, positive) for logits in stages.logits]
        accuracy, area, gap = np.array(figures).T
        good = accuracy >= accuracy.max() - self.tolerance
        good &= area >= area[good].max() - self.tolerance
        return int(np.where(good, gap, np.inf).argmin())


@dataclass(frozen=True, kw_only=True)
class FairGNN(Adversarial):
    name = "fairgnn"
    summary = "The adversary and a covariance penalty, with unknown groups estimated first"
    tasks = ("node",)
    strength = "covariance", (0.3, 1.0, 10.0, 100.0)

    covariance: float = setting(50.0, "α, the weight of the covariance", least=0)

    def term(self, lesson: Lesson) -> Term:
        from evengraph.methods.contest import Contest

        return Contest(lesson, self.adversary, self.covariance)


def _figures(
    logits: Floats, truth: Ints, groups: Ints, positive: int | None
) -> tuple[float, float, float]:
    """Accuracy, AUC and the two gaps' sum. With no positive class, each class takes that turn."""
    decided, aucs, gaps = logits.argmax(axis=1), [], []
    for one in range(logits.shape[1]) if positive is None else [positive]:
        hits, chosen = truth == one, decided == one
        aucs.append(auc(hits, logits[:, one]))
        gaps.append(_gap(chosen, groups) + _gap(chosen[hits], groups[hits]))
    return float((decided == truth).mean()), float(np.nan_to_num(aucs, nan=0.5).mean()), max(gaps)


def _gap(chosen: Mask, groups: Ints) -> float:
    chosen, groups = chosen[groups >= 0], groups[groups >= 0]
    sizes = np.bincount(groups)
    return (
        float(np.ptp(np.bincount(groups, chosen)[sizes > 0] / sizes[sizes > 0]))
        if len(sizes)
        else 0
    )
