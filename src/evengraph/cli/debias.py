"""`evengraph debias`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import evengraph
from evengraph.cli.flags import GraphFlags, Seed, ViewFlags, with_shared_flags
from evengraph.cli.setting_flags import SettingFlags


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
    tuning: SettingFlags,
    seed: Seed = 0,
    view: ViewFlags,
) -> None:
    """Write a less biased version of the graph, for use with any other tool."""
    view.check(*given.files, folders=[out])
    result = evengraph.debias(given.read(), method, tuning.named, seed=seed)
    result.write(out, force=view.force)
    view.show(result, out)
