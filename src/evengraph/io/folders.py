"""A graph in files: a folder of tables, two files, a workbook, GraphML or a published data set."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, Unpack

from evengraph.errors import InputError, listing
from evengraph.graph.graph import Graph, TableFormat
from evengraph.graph.ids import node_ids
from evengraph.graph.roles import RoleOptions, Roles
from evengraph.graph.table import Table
from evengraph.io.datasets.cache import cached_paths, dataset_tables
from evengraph.io.datasets.catalogue import DATASETS, Dataset
from evengraph.io.finding import GRAPH_FILES as GRAPH_FILES
from evengraph.io.finding import table_in
from evengraph.io.graphml import is_graphml, read_graphml
from evengraph.io.output import AnyPath, staged_folder
from evengraph.io.tables import is_parquet, read_edge_table, read_table, write_table
from evengraph.io.xlsx import has_sheet, is_workbook, misfit
from evengraph.progress import say


@dataclass(frozen=True)
class GraphFiles:
    nodes: Path | Dataset  # GraphML and data sets bring edges too, unless `edges` replaces them
    edges: Path | None
    notes: tuple[str, ...] = ()

    @classmethod
    def find(cls, graph: AnyPath | None, nodes: AnyPath | None, edges: AnyPath | None) -> Self:
        """The files of a folder, a file or a data set; `nodes` and `edges` stand in for its own."""
        place, nodes, edges = (None if one is None else Path(one) for one in (graph, nodes, edges))
        guessed = []
        if place is not None and place.is_dir():
            own = {"nodes": nodes, "edges": edges}
            own = {stem: table_in(place, stem) for stem, given in own.items() if given is None}
            guessed = [path.name for path in own.values() if path and not _is_usual(path)]
            nodes, edges = own.get("nodes", nodes), own.get("edges", edges)
        elif place is not None and place.is_file():
            nodes = nodes or place
        elif place is not None:
            dataset = DATASETS.get(str(place).lower())
            if dataset is None:
                raise InputError(
                    f"{place} is not a folder, a file or a published data set "
                    f"({', '.join(DATASETS)}). Check the path."
                )
            if nodes is not None:
                raise InputError(f"--nodes replaces the data set '{place}'. Give one or the other.")
            return cls(dataset, edges, dataset.notes)
        if nodes is None:
            where = "No graph was given" if place is None else f"{place} has no node table"
            raise InputError(
                f"{where}. Give a folder with nodes.csv, nodes.xlsx or nodes.parquet, or use "
                "--nodes FILE."
            )
        if edges is None and is_workbook(nodes) and nodes.is_file() and has_sheet(nodes, "edges"):
            edges = nodes
        return cls(nodes, edges, (f"Read from {listing(guessed)}.",) if guessed else ())

    def __iter__(self) -> Iterator[Path]:
        """Each file once."""
        own = cached_paths(self.nodes) if isinstance(self.nodes, Dataset) else [self.nodes]
        return iter(dict.fromkeys(filter(None, [*own, self.edges])))

    @property
    def roles(self) -> Roles:
        """The roles that a published data set brings."""
        return self.nodes.roles if isinstance(self.nodes, Dataset) else Roles()

    def read(self, roles: Roles) -> Graph:
        return self.read_as(roles.over(self.roles))

    def read_as(self, roles: Roles) -> Graph:
        """With exactly these roles, whatever a data set brings."""
        return self._graph(*self._tables(roles), roles)

    def read_like(self, roles: Roles, text_columns: Iterable[str]) -> Graph:
        """A graph that follows an earlier one, though it may lack the groups and the label.

        Columns that were text there stay text, even if this table's cells all look like numbers.
        """
        nodes, edges = self._tables(roles, text_columns)
        return self._graph(nodes, edges, roles.present_in(nodes.frame.columns))

    def _tables(self, roles: Roles, verbatim: Iterable[str] = ()) -> tuple[Table, Table | None]:
        if isinstance(self.nodes, Dataset):
            return dataset_tables(self.nodes)
        id_name = roles.id or "id"
        verbatim = [id_name, *roles.drop, *verbatim]
        if is_graphml(self.nodes):
            nodes, edges = read_graphml(self.nodes, id_name)
            return nodes.without_faults(verbatim), edges
        names = [*roles.sensitive, *filter(None, [roles.label]), id_name]
        return read_table(self.nodes, names, verbatim, sheet="nodes"), None

    def _graph(self, nodes: Table, edges: Table | None, roles: Roles) -> Graph:
        if self.edges is not None:
            ends = (roles.source or "source", roles.target or "target")
            ids = node_ids(nodes, roles.id_column(nodes))
            edges = read_edge_table(self.edges, ends, ids, sheet="edges")
        graph = Graph.from_tables(nodes, edges, roles)
        notes = graph.notes if edges else (*graph.notes, "No edge list was found or given.")
        return replace(
            graph, notes=self.notes + notes, table_format=self._format(), sources=tuple(self)
        )

    def _format(self) -> TableFormat:
        if isinstance(self.nodes, Dataset) or is_graphml(self.nodes) or is_parquet(self.nodes):
            return "parquet"
        return "xlsx" if is_workbook(self.nodes) else "csv"


def _is_usual(path: Path) -> bool:
    return path.name.lower() in GRAPH_FILES


def read_graph(
    folder: AnyPath | None = None,
    *,
    nodes: AnyPath | None = None,
    edges: AnyPath | None = None,
    **roles: Unpack[RoleOptions],
) -> Graph:
    """Reads a folder with `nodes.*` and `edges.*`, or the files `nodes` and `edges`.

    `folder` may also be a GraphML file, a workbook, a node table, or the name of a published data
    set. The keywords are the command's flags: `sensitive`, `label`, `positive`, `unlabelled`, `id`,
    `bins` (as in `{"age": [25, 60]}`), `drop`, `source` and `target`.
    """
    return GraphFiles.find(folder, nodes, edges).read(Roles.of(**roles))


def write_graph(graph: Graph, folder: AnyPath, *, force: bool = False) -> None:
    with staged_folder(folder, force=force, outdates=GRAPH_FILES) as staged:
        write_graph_tables(graph, staged)


def write_graph_tables(graph: Graph, folder: Path) -> None:
    """Writes straight into `folder`, which the caller has staged."""
    for stem, table in (("nodes", graph.nodes), ("edges", graph.edges.join(graph.edge_values))):
        suffix = graph.table_format
        if suffix == "xlsx" and (reason := misfit(table)):
            say(f"{stem}.xlsx would have {reason}, so the table goes to {stem}.csv.")
            suffix = "csv"
        write_table(table, folder / f"{stem}.{suffix}")
