"""`evengraph evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import evengraph
from evengraph.cli.flags import Device, RoleFlags, Seed, ViewFlags, with_shared_flags
from evengraph.errors import InputError


@with_shared_flags
def evaluate(
    *,
    synthetic: Annotated[Path, Argument(help="The synthetic graph's folder.")],
    real: Annotated[Path, Option(metavar="GRAPH", help="The real graph: a folder, file or name.")],
    seen: Annotated[
        Path | None,
        Option(metavar="GRAPH", help="The part that the generator was fitted on.  [default: all]"),
    ] = None,
    roles: RoleFlags,
    seed: Seed = 0,
    device: Device = None,
    view: ViewFlags,
) -> None:
    """Test a synthetic graph for likeness, usefulness, fairness and disclosure.

    Without --sensitive, the columns' roles come from the synthetic graph's card, or from
    the published data set.
    """
    from evengraph.generate.synthetic import roles_on_card
    from evengraph.io.folders import GraphFiles

    made, true = (GraphFiles.find(folder, None, None) for folder in (synthetic, real))
    part = seen and GraphFiles.find(seen, None, None)
    view.check(*made, *true, *(part or ()))
    try:
        card = None if roles.sensitive else roles_on_card(synthetic)
    except InputError, NotADirectoryError:
        if not true.roles.sensitive:
            raise InputError(
                f"{synthetic} has no readable card to take the columns' roles from. Name them "
                "with --sensitive and --label."
            ) from None
        card = None
    graph = true.read_as(roles.roles(card)) if card else true.read(roles.roles())
    same, texts = replace(graph.roles, drop=()), graph.nodes.select_dtypes("str").columns
    result = evengraph.evaluate(
        made.read_like(same, texts),
        graph,
        seen=part.read_as(same) if part else None,
        seed=seed,
        device=device,
    )
    view.show(result)
