"""`evengraph datasets`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from evengraph.io.datasets.catalogue import Dataset


def datasets(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", help="Sets to download, or `all`.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead.")] = False,
) -> None:
    """List the published data sets, or download some. Any command takes a name as its graph."""
    from evengraph.io.datasets.cache import cache_folder, fetch
    from evengraph.io.datasets.catalogue import DATASETS, dataset_named
    from evengraph.report.document import Document, Grid, Section
    from evengraph.report.terminal import show

    asked = [dataset_named(name) for name in names or () if name != "all"]
    chosen = asked if asked and "all" not in (names or ()) else list(DATASETS.values())
    for dataset in chosen if names else ():
        fetch(dataset)
    facts = {dataset.name: _facts(dataset) for dataset in chosen}
    if as_json:
        print(json.dumps({"cache": str(cache_folder()), "datasets": facts}, indent=2))
        return
    rows = [
        [
            f"{name}: {one['about']}",
            *(", ".join(one["sensitive"]), one["label"] or "none"),
            *(f"{one['bytes'] / 1e6:.1f}", "yes" if one["cached"] else "no"),
        ]
        for name, one in facts.items()
    ]
    sections = [Section("Sets", [Grid(["Set", "Groups", "Label", "MB", "Cached"], rows)])]
    sections += [Section(dataset.name, dataset.notes) for dataset in chosen if names]
    findings = [
        f"Use a name as the graph, as in `evengraph audit {chosen[0].name}`. It is downloaded on "
        f"first use, to {cache_folder()}.",
        "`evengraph datasets NAME` downloads one now, and shows its credits and known traps. "
        "Licences are those of the publishers' repositories, not of the records behind them.",
    ]
    show(Document("Published data sets", findings, sections))


def _facts(dataset: Dataset) -> dict[str, Any]:
    from evengraph.io.datasets.cache import cached_paths

    roles = dataset.roles
    return {
        "about": dataset.about,
        "sensitive": roles.sensitive,
        "label": roles.label,
        "positive": roles.positive,
        "drop": roles.drop,
        "credit": dataset.credit,
        "traps": dataset.traps,
        "bytes": sum(one.bytes for one in dataset.files),
        "cached": all(path.is_file() for path in cached_paths(dataset)),
        "files": [one._asdict() for one in dataset.files],
    }
