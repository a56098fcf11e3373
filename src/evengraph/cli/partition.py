"""`evengraph partition`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import evengraph
from evengraph.cli.flags import GraphFlags, Seed, ViewFlags, with_shared_flags


@with_shared_flags
def partition(
    *,
    given: GraphFlags,
    parts: Annotated[int, Option(min=2, metavar="C", help="How many parts.")] = 2,
    out: Annotated[Path, Option(metavar="FILE", help="For id and part.")],
    seed: Seed = 0,
    view: ViewFlags,
) -> None:
    """Cut the graph into equal parts that each mirror the groups, across few edges."""
    from evengraph.io.output import staged_file
    from evengraph.io.tables import check_table_name, write_table

    check_table_name(out)
    view.check(*given.files, file=out)
    result = evengraph.partition(given.read(), parts, seed=seed)
    with staged_file(out, force=view.force) as staged:
        write_table(result.table, staged)
    view.show(result, out)
