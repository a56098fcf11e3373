"""`evengraph debias`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import evengraph
from evengraph.cli.flags import GraphFlags, Seed, ViewFlags, with_shared_flags


@with_shared_flags
def debias(
    *,
    given: GraphFlags,
    out: Annotated[Path, Option(metavar="DIR", help="For nodes.* and edges.*.")],
    method: Annotated[
        str,
        Option(
            metavar="NAME",
            help="fairaug-add, fairaug-delete, fairaug-sample, fairaug-mask, fairaug (all four), "
            "fairdrop or fairfilter. Join several with +.",
        ),
    ] = "fairaug-add",
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=V", help="A setting of the method.")
    ] = None,
    seed: Seed = 0,
    view: ViewFlags,
) -> None:
    """Write a less biased version of the graph, for use with any other tool."""
    view.check(*given.files, folders=[out])
    named = dict(setting.partition("=")[::2] for setting in settings or ())
    result = evengraph.debias(given.read(), method, named, seed=seed)
    result.write(out, force=view.force)
    view.show(result, out)
