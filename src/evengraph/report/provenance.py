"""How a result was made: enough to check that it is of these data, and to make it again."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path, PurePath
from platform import python_version

import pandas as pd

from evengraph.graph.graph import Graph
from evengraph.io.output import AnyPath
from evengraph.report.document import Block, Facts, Section

type Input = Graph | pd.DataFrame | AnyPath


@dataclass(frozen=True, eq=False)
class Provenance:
    """An input or a setting that is None is left out. Paths show only as file names."""

    inputs: Mapping[str, Input | None]  # by what each is, such as "Graph" or "Predictions"
    settings: Mapping[str, object] = field(default_factory=dict)  # the graphs' roles are added
    seed: int | None = None

    def section(self) -> Section:
        given = {name: one for name, one in self.inputs.items() if one is not None}
        graph = next((one for one in given.values() if isinstance(one, Graph)), None)
        settings = (_roles(graph) if graph else {}) | dict(self.settings) | {"seed": self.seed}
        facts = [
            (name.replace("_", "-"), _words(value))
            for name, value in settings.items()
            if value is not None and _words(value)
        ]
        facts.append(("version", f"evengraph {version('evengraph')}, Python {python_version()}"))
        hashes = [pair for name, one in given.items() for pair in _hashes(name, one)]
        blocks: list[Block] = [Facts(facts)]
        if hashes:
            blocks += ["SHA-256 of the inputs:", Facts(hashes, code=True)]
        return Section("How this was made", blocks)


def _roles(graph: Graph) -> dict[str, object]:
    names = "sensitive", "bins", "label", "positive", "unlabelled", "id", "drop"
    return {name: getattr(graph.roles, name) for name in names}


def _words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case PurePath():
            return value.name
        case Mapping():
            return "; ".join(f"{name} = {_words(item)}" for name, item in value.items())
        case list() | tuple():
            return ", ".join(map(_words, value))
    return str(value)


def _hashes(name: str, given: Input) -> Iterator[tuple[str, str]]:
    if isinstance(given, Graph):
        for path in given.sources:
            yield from _hashes(name, path)
        # A graph can change after reading, so its files alone do not identify it.
        edges = pd.DataFrame(given.pairs, dtype="int64")
        yield f"{name}, as held in memory", table_hash(given.nodes, edges)
    elif isinstance(given, pd.DataFrame):
        yield f"{name}, as held in memory", table_hash(given)
    else:
        yield f"{name}: {Path(given).name}", _file_hash(Path(given))


def _file_hash(path: Path) -> str:
    if not path.is_file():  # gone since, or a pipe, which can be read only once
        return "not a file that can be read again"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def table_hash(*tables: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for table in tables:
        digest.update(repr((list(table.columns), len(table))).encode())
        for _, column in table.items():
            cells = column.astype("str") if column.dtype == object else column
            digest.update(pd.util.hash_pandas_object(cells, index=False).to_numpy())
    return digest.hexdigest()
