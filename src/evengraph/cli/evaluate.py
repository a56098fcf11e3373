"""`evengraph evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import evengraph
from evengraph.cli.flags import Device, RoleFlags, Seed, ViewFlags, with_shared_flags


@with_shared_flags
def evaluate(
    *,
    synthetic: Annotated[Path, Argument(help="The synthetic graph's folder.")],
    real: Annotated[Path, Option(metavar="GRAPH", help="The real graph's folder.")],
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

    Without --sensitive, the columns' roles come from the synthetic graph's card.
    """
    from evengraph.generate.synthetic import roles_on_card
    from evengraph.io.folders import GraphFiles

    made, true = (GraphFiles.find(folder, None, None) for folder in (synthetic, real))
    part = seen and GraphFiles.find(seen, None, None)
    view.check(*made, *true, *(part or ()))
    graph = true.read(roles.roles(None if roles.sensitive else roles_on_card(synthetic)))
    same, texts = replace(graph.roles, drop=()), graph.nodes.select_dtypes("str").columns
    result = evengraph.evaluate(
        made.read_like(same, texts),
        graph,
        seen=part.read(same) if part else None,
        seed=seed,
        device=device,
    )
    view.show(result)
