"""`evengraph demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from evengraph.cli.flags import Device, Seed, ViewFlags, with_shared_flags


@with_shared_flags
def demo(
    *,
    out: Annotated[Path, Option(metavar="DIR", help="For the graph and the results.")] = Path(
        "demo"
    ),
    seed: Seed = 0,
    device: Device = None,
    view: ViewFlags,
) -> None:
    """Audit, train and generate on a built-in graph."""
    from evengraph.studies import demo

    view.check(folders=[out])
    view.show(demo.demo(out, seed=seed, device=device, force=view.force), out)
