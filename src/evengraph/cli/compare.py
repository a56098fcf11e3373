"""`evengraph compare`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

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
from evengraph.cli.worker_flags import WorkerFlags
from evengraph.progress import say


@with_shared_flags
def compare(
    *,
    given: GraphFlags,
    out: Annotated[
        Path, Option(metavar="DIR", help="For results.csv and report.html. It resumes from here.")
    ],
    task: Annotated[str, Option(metavar="NAME", help="node or link.")] = "node",
    methods: Annotated[
        str | None,
        Option(metavar="A,B", help="See `evengraph methods`.  [default: auto, gcn, the talk's]"),
    ] = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="How many splits.")] = 3,
    tuning: SettingFlags,
    criterion: Annotated[
        str, Option(metavar="NAME", help=f"Chooses strengths and rules: {CRITERION_HELP}")
    ] = "opportunity",
    frontier: Annotated[
        bool, Option(help="Try each of a method's strengths, or only its default.")
    ] = True,
    split: Annotated[
        str | None, Option(metavar="COL", help="Your own train, validation and test.")
    ] = None,
    spread: WorkerFlags,
    seed: Seed = 0,
    device: Device = None,
    view: ViewFlags,
) -> None:
    """Train several methods on the same splits, and show accuracy against the gap."""
    from evengraph.io.output import check_output

    check_output(out, folder=True, force=True, inputs=given.files)  # it may hold earlier runs
    if view.report and view.report.resolve() == (out / "report.html").resolve():
        view.report = None  # it is written anyway
    view.check(*given.files)
    try:
        result = evengraph.compare(
            given.read(),
            methods,
            task=task,
            seeds=seeds,
            settings=tuning.named,
            criterion=criterion,
            frontier=frontier,
            split=split,
            out=out,
            force=view.force,
            workers=spread.workers,
            ray=spread.ray,
            seed=seed,
            device=device,
        )
    except KeyboardInterrupt:
        say("Stopped. Finished runs are kept: the same command, without --force, resumes.")
        raise Exit(130) from None
    view.show(result, out / "results.csv", out / "report.html")
