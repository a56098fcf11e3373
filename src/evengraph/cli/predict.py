"""`evengraph predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evengraph.cli.flags import Device, FileFlags, KeyFlags, ViewFlags, with_shared_flags
from evengraph.errors import InputError


@with_shared_flags
def predict(
    *,
    model: Annotated[Path, Argument(help="A folder that `train` wrote.")],
    given: FileFlags,
    keys: KeyFlags,
    out: Annotated[Path, Option(metavar="FILE", help="For the decisions or the lists.")],
    pairs: Annotated[
        Path | None, Option(metavar="FILE", help="Links: decide these pairs (source, target).")
    ] = None,
    top: Annotated[
        int | None, Option(metavar="K", help="Links: recommend K nodes to each node.")
    ] = None,
    ids: Annotated[
        list[str] | None,
        Option("--for", metavar="IDS", help="Only these nodes' lists: a,b,c or a file of ids."),
    ] = None,
    candidates: Annotated[
        Path | None, Option(metavar="FILE", help="Make the lists from another system's pairs.")
    ] = None,
    device: Device = None,
    view: ViewFlags,
) -> None:
    """Apply a saved model, and its rule, to the same graph or a new one."""
    from evengraph.io.id_lists import read_ids
    from evengraph.io.output import staged_file
    from evengraph.io.tables import check_table_name, write_table
    from evengraph.methods.node_model import NodeModel
    from evengraph.studies import load, predict, predict_links

    check_table_name(out)
    view.check(*given.files, pairs, candidates, *map(Path, ids or ()), file=out)
    saved = load.load_model(model)
    _check_question(isinstance(saved, NodeModel), pairs, top, bool(ids or candidates))
    graph = given.files.read_like(keys.roles(saved.roles), saved.encoder.category_columns)
    result: predict.Predicted | predict_links.PredictedPairs | predict_links.Recommended
    if isinstance(saved, NodeModel):
        result = predict.predict(saved, graph, device=device)
    elif pairs is not None:
        result = predict_links.predict_pairs(saved, graph, pairs, device)
    else:
        nodes = read_ids(ids, graph) if ids else None
        result = predict_links.recommend(saved, graph, top or 0, nodes, candidates, device)
    with staged_file(out, force=view.force) as staged:
        write_table(result.table, staged)
    view.show(result, out)


def _check_question(for_nodes: bool, pairs: Path | None, top: int | None, narrowed: bool) -> None:
    if for_nodes and (pairs or top is not None or narrowed):
        raise InputError(
            "This model decides nodes, and --pairs, --top, --for and --candidates are for links. "
            "Leave them out, or train with --task link."
        )
    if not for_nodes and (pairs is None) == (top is None):
        raise InputError("A link model answers either --pairs FILE or --top K. Give one of them.")
    if pairs and narrowed:
        raise InputError("--for and --candidates shape lists. Use them with --top, not --pairs.")
