"""The flags that several commands share."""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import cached_property, wraps
from itertools import permutations
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from evengraph.errors import InputError

if TYPE_CHECKING:
    from evengraph.graph.graph import Graph
    from evengraph.graph.roles import Roles
    from evengraph.io.folders import GraphFiles
    from evengraph.report.result import Result

Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Fixes every random choice.")]
Device = Annotated[
    str | None, Option(metavar="NAME", help="cpu or cuda.  [default: a GPU if there is one]")
]
GRAPH_HELP = "A folder with nodes.* and edges.*, a GraphML or xlsx file, or a data set's name."
CRITERION_HELP = (
    "opportunity (equal true-positive rates), parity (equal selection rates), both, or odds "
    "(equal true- and false-positive rates)."
)


def _column(description: str, *names: str) -> Any:
    return Option(*names, metavar="COL", help=description)


@dataclass(kw_only=True)
class KeyFlags:
    """The columns that name nodes."""

    id: Annotated[str | None, _column("Node ids.  [default: id, or the row number]", "--id")] = None
    source: Annotated[str | None, _column("One end of each edge.  [default: source]")] = None
    target: Annotated[str | None, _column("The other end.  [default: target]")] = None

    def roles(self, saved: Roles | None = None) -> Roles:
        """The roles that the flags give, and otherwise the `saved` ones."""
        from evengraph.graph.roles import Roles

        given = {name: value for name, value in self._given().items() if value is not None}
        return Roles.of(**(asdict(saved) if saved else {}) | given)

    def _given(self) -> dict[str, Any]:
        return {"id": self.id, "source": self.source, "target": self.target}


@dataclass(kw_only=True)
class RoleFlags(KeyFlags):
    """What the columns are for."""

    sensitive: Annotated[list[str] | None, _column("The groups. Repeat it to cross them.")] = None
    bins: Annotated[
        list[str] | None,
        Option(metavar="COL=25,60", help="Cut a numeric sensitive column at these values."),
    ] = None
    label: Annotated[str | None, _column("The outcome. An empty cell is a node to decide.")] = None
    positive: Annotated[str | None, Option(metavar="VALUE", help="The positive outcome.")] = None
    unlabelled: Annotated[
        str | None, Option(metavar="VALUE", help="A label value that means no label.")
    ] = None
    drop: Annotated[list[str] | None, _column("Leave a column out. Repeat it for more.")] = None

    def _given(self) -> dict[str, Any]:
        given = {one.name: getattr(self, one.name) for one in fields(RoleFlags)}
        return given | {"bins": dict(map(_cuts, self.bins)) if self.bins else None}


@dataclass(kw_only=True)
class FileFlags:
    """Where a graph is."""

    graph: Annotated[Path | None, Argument(help=GRAPH_HELP)] = None
    nodes: Annotated[Path | None, Option(metavar="FILE", help="The node table.")] = None
    edges: Annotated[Path | None, Option(metavar="FILE", help="The edge list.")] = None

    @cached_property
    def files(self) -> GraphFiles:
        from evengraph.io.folders import GraphFiles

        return GraphFiles.find(self.graph, self.nodes, self.edges)


@dataclass(kw_only=True)
class GraphFlags(RoleFlags, FileFlags):
    def read(self) -> Graph:
        return self.files.read(self.roles())


def _cuts(text: str) -> tuple[str, list[float]]:
    column, _, numbers = text.rpartition("=")
    try:
        cuts = [float(number) for number in numbers.split(",")]
    except ValueError:
        cuts = []
    if not (column and cuts and all(map(isfinite, cuts))):
        raise InputError(f"--bins '{text}' needs a column and numbers, as in --bins age=25,60.")
    return column, cuts


@dataclass(kw_only=True)
class ViewFlags:
    """How a result is shown and kept."""

    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead.")] = False
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report.")] = None
    force: Annotated[bool, Option("--force", help="Replace existing output.")] = False

    def check(
        self, *inputs: Path | None, file: Path | None = None, folders: Sequence[Path | None] = ()
    ) -> None:
        """Refuses now what could not be written after the work."""
        from evengraph.io.output import check_output

        outputs = [path for path in (self.report, file, *folders) if path]
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"--report {self.report} is a web page. End its name with .html.")
        places = [path.resolve() for path in (file, *folders) if path]
        if any(first.is_relative_to(second) for first, second in permutations(places, 2)):
            raise InputError("One output lies in the other. Give each a folder of its own.")
        for path in outputs:
            check_output(path, folder=path in folders, force=self.force, inputs=inputs)

    def show(self, result: Result, *written: Path | None) -> None:
        from evengraph.report.terminal import printable, show

        if self.report:
            result.save_report(self.report, force=self.force)
        if self.as_json:
            print(json.dumps(result.to_dict(), indent=2))
            return
        show(result.document())
        if paths := [str(path) for path in (*written, self.report) if path]:
            print(f"\nWrote {printable(', '.join(paths))}")


def with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer each field of a dataclass parameter as a flag of its own."""
    parameters = inspect.signature(command).parameters.values()
    shared: dict[str, Any] = {
        one.name: one.annotation for one in parameters if is_dataclass(one.annotation)
    }
    spread = {name: inspect.signature(flags).parameters for name, flags in shared.items()}

    @wraps(command)
    def gathered(**given: Any) -> None:
        for name, flags in shared.items():
            given[name] = flags(**{field: given.pop(field) for field in spread[name]})
        command(**given)

    flat = [
        field.replace(kind=field.KEYWORD_ONLY)
        for one in parameters
        for field in (spread[one.name].values() if one.name in shared else [one])
    ]
    gathered.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    gathered.__annotations__ = {field.name: field.annotation for field in flat}
    return gathered
