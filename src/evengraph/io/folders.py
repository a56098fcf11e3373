"""A graph in files: a folder with `nodes.*` and `edges.*`, or two files."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self, Unpack

from evengraph.errors import InputError, listing
from evengraph.graph.graph import Graph, TableFormat
from evengraph.graph.ids import node_ids
from evengraph.graph.roles import RoleOptions, Roles
from evengraph.graph.table import Table
from evengraph.io.output import AnyPath, staged_folder
from evengraph.io.tables import (
    TABLE_SUFFIXES,
    is_parquet,
    read_edge_table,
    read_table,
    write_table,
)

# A folder may hold only one of each, so a new graph outdates them all.
GRAPH_FILES = tuple(stem + suffix for stem in ("nodes", "edges") for suffix in TABLE_SUFFIXES)


class GraphFiles(NamedTuple):
    nodes: Path
    edges: Path | None

    @classmethod
    def find(cls, folder: AnyPath | None, nodes: AnyPath | None, edges: AnyPath | None) -> Self:
        """The files in a folder; `nodes` and `edges` stand in for the folder's own."""
        if folder is not None and not Path(folder).is_dir():
            raise InputError(
                f"{folder} is not a folder. Give a folder with nodes.csv and edges.csv (or "
                ".parquet), or name the files with --nodes and --edges."
            )
        if folder is not None:
            nodes = nodes or _table_in(Path(folder), "nodes")
            edges = edges or _table_in(Path(folder), "edges")
        if nodes is None:
            where = "No graph was given" if folder is None else f"{folder} has no node table"
            raise InputError(
                f"{where}. Give a folder with nodes.csv or nodes.parquet, or use --nodes FILE."
            )
        return cls(Path(nodes), Path(edges) if edges else None)

    def read(self, roles: Roles) -> Graph:
        return self._with_edges(self._nodes(roles), roles)

    def read_like(self, roles: Roles, text_columns: Iterable[str]) -> Graph:
        """A graph that follows an earlier one, though it may lack the groups and the label.

        Columns that were text there stay text, even if this table's cells all look like numbers.
        """
        nodes = self._nodes(roles, text_columns)
        return self._with_edges(nodes, roles.present_in(nodes.frame.columns))

    def _nodes(self, roles: Roles, verbatim: Iterable[str] = ()) -> Table:
        id_name = roles.id or "id"
        names = [*roles.sensitive, *filter(None, [roles.label]), id_name]
        return read_table(self.nodes, names, verbatim=[id_name, *roles.drop, *verbatim])

    def _with_edges(self, nodes: Table, roles: Roles) -> Graph:
        edges = None
        if self.edges is not None:
            ends = (roles.source or "source", roles.target or "target")
            edges = read_edge_table(self.edges, ends, node_ids(nodes, roles.id_column(nodes)))
        graph = Graph.from_tables(nodes, edges, roles)
        notes = graph.notes if edges else (*graph.notes, "No edge list was found or given.")
        table_format: TableFormat = "parquet" if is_parquet(self.nodes) else "csv"
        return replace(
            graph, notes=notes, table_format=table_format, sources=tuple(filter(None, self))
        )


def read_graph(
    folder: AnyPath | None = None,
    *,
    nodes: AnyPath | None = None,
    edges: AnyPath | None = None,
    **roles: Unpack[RoleOptions],
) -> Graph:
    """Reads a folder with `nodes.*` and `edges.*`, or the files `nodes` and `edges`.

    The keywords are the command's flags: `sensitive`, `label`, `positive`, `unlabelled`, `id`,
    `bins` (as in `{"age": [25, 60]}`), `drop`, `source` and `target`.
    """
    return GraphFiles.find(folder, nodes, edges).read(Roles.of(**roles))


def write_graph(graph: Graph, folder: AnyPath, *, force: bool = False) -> None:
    with staged_folder(folder, force=force, outdates=GRAPH_FILES) as staged:
        write_graph_tables(graph, staged)


def write_graph_tables(graph: Graph, folder: Path) -> None:
    """Writes straight into `folder`, which the caller has staged."""
    write_table(graph.nodes, folder / f"nodes.{graph.table_format}")
    write_table(graph.edges, folder / f"edges.{graph.table_format}")


def _table_in(folder: Path, stem: str) -> Path | None:
    found = sorted(path for path in folder.iterdir() if path.name.lower().startswith(f"{stem}."))
    # A file of another kind is kept if it is the only one, for the reader to refuse by name.
    found = [path for path in found if path.name.lower() in GRAPH_FILES] or found[:1]
    if len(found) > 1:
        raise InputError(
            f"{folder} has {listing(path.name for path in found)}. Pick one with --{stem} FILE."
        )
    return found[0] if found else None
