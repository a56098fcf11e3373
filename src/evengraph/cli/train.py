"""`evengraph train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import evengraph
from evengraph.cli.flags import (
    CRITERION_HELP,
    Device,
    GraphFlags,
    Seed,
    ViewFlags,
    with_shared_flags,
)
from evengraph.cli.setting_flags import SettingFlags


@with_shared_flags
def train(
    *,
    given: GraphFlags,
    out: Annotated[Path, Option(metavar="DIR", help="For the model and predictions.csv.")],
    task: Annotated[str, Option(metavar="node|link", help="What to decide.")] = "node",
    method: Annotated[
        str,
        Option(
            metavar="NAME",
            help="auto (a scorer and a rule), plain (no rule), or any of `evengraph methods`.",
        ),
    ] = "auto",
    tuning: SettingFlags,
    max_gap: Annotated[
        float | None, Option(metavar="G", help="The bound on the gap.  [default: 0.01, one point]")
    ] = None,
    criterion: Annotated[str, Option(metavar="NAME", help=CRITERION_HELP)] = "opportunity",
    aware: Annotated[bool, Option("--aware", help="Let decisions read the group.")] = False,
    split: Annotated[
        str | None, Option(metavar="COL", help="Your own train, validation and test.")
    ] = None,
    time: Annotated[
        str | None, Option(metavar="COL", help="Links: hold out the latest edges by this column.")
    ] = None,
    prior: Annotated[
        float | None,
        Option(metavar="P", help="Links: the share of true edges among pairs.  [default: 0.5]"),
    ] = None,
    seed: Seed = 0,
    device: Device = None,
    view: ViewFlags,
) -> None:
    """Fit the most accurate node decisions or links within a fairness bound."""
    from evengraph.nn.sharing import across_processes

    view.check(*given.files, folders=[out])
    graph = given.read()
    with across_processes() as writes:
        trained = evengraph.train(
            graph,
            task=task,
            method=method,
            settings=tuning.named,
            max_gap=max_gap,
            criterion=criterion,
            aware=aware,
            split=split,
            time=time,
            prior=prior,
            seed=seed,
            device=device,
        )
    if writes:
        trained.save(out, force=view.force)
        view.show(trained, out)
