"""`evengraph train` and `evengraph predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import evengraph
from evengraph.cli.flags import (
    CRITERION_HELP,
    Device,
    FileFlags,
    GraphFlags,
    KeyFlags,
    Seed,
    ViewFlags,
    with_shared_flags,
)


@with_shared_flags
def train(
    *,
    given: GraphFlags,
    out: Annotated[Path, Option(metavar="DIR", help="For the model and predictions.csv.")],
    method: Annotated[
        str, Option(metavar="NAME", help="auto (a scorer and a rule) or plain (no rule).")
    ] = "auto",
    max_gap: Annotated[
        float | None, Option(metavar="G", help="The bound on the gap.  [default: 0.01, one point]")
    ] = None,
    criterion: Annotated[str, Option(metavar="NAME", help=CRITERION_HELP)] = "opportunity",
    aware: Annotated[bool, Option("--aware", help="Let decisions read the group.")] = False,
    split: Annotated[
        str | None, Option(metavar="COL", help="Your own train, validation and test nodes.")
    ] = None,
    seed: Seed = 0,
    device: Device = None,
    view: ViewFlags,
) -> None:
    """Fit the most accurate decisions within a fairness bound."""
    view.check(*given.files, folders=[out])
    graph = given.read()
    trained = evengraph.train(
        graph,
        method=method,
        max_gap=max_gap,
        criterion=criterion,
        aware=aware,
        split=split,
        seed=seed,
        device=device,
    )
    trained.save(out, force=view.force)
    view.show(trained, out)


@with_shared_flags
def predict(
    *,
    model: Annotated[Path, Argument(help="A folder that `train` wrote.")],
    given: FileFlags,
    keys: KeyFlags,
    out: Annotated[Path, Option(metavar="FILE", help="For id, score and decision.")],
    device: Device = None,
    view: ViewFlags,
) -> None:
    """Apply a saved model, and its rule, to the same graph or a new one."""
    from evengraph.io.output import staged_file
    from evengraph.io.tables import check_table_name, write_table
    from evengraph.methods.node_model import NodeModel
    from evengraph.studies import load, predict

    check_table_name(out)
    view.check(*given.files, file=out)
    saved = load.load_as(model, NodeModel)
    graph = given.files.read_like(keys.roles(saved.roles), saved.reader.encoder.category_columns)
    result = predict.predict(saved, graph, device=device)
    with staged_file(out, force=view.force) as staged:
        write_table(result.table, staged)
    view.show(result, out)
