"""`evengraph audit`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import evengraph
from evengraph.cli.flags import CRITERION_HELP, GraphFlags, Seed, ViewFlags, with_shared_flags


@with_shared_flags
def audit(
    *,
    given: GraphFlags,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="A model's decisions: id, decision[, score].")
    ] = None,
    pairs: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Link decisions (source, target, decision[, score, label]) or lists (source, "
            "target, rank).",
        ),
    ] = None,
    decision: Annotated[
        str, Option(metavar="COL", help="The column of decisions in that file.")
    ] = "decision",
    positive_decision: Annotated[
        str | None,
        Option(metavar="VALUE", help="The decision that stands for the positive outcome."),
    ] = None,
    max_gap: Annotated[
        float | None, Option(metavar="G", help="Exit 1 if the gap is larger. 0.01 is one point.")
    ] = None,
    criterion: Annotated[
        str | None, Option(metavar="NAME", help=f"For --max-gap: {CRITERION_HELP}")
    ] = None,
    seed: Seed = 0,
    view: ViewFlags,
) -> None:
    """Measure the bias of a graph, and of any model's decisions on it."""
    view.check(*given.files, predictions, pairs)
    result = evengraph.audit(
        given.read(),
        predictions,
        pairs=pairs,
        decision=decision,
        positive_decision=positive_decision,
        max_gap=max_gap,
        criterion=criterion,
        seed=seed,
    )
    view.show(result)
    if not result.passed:
        raise Exit(1)
