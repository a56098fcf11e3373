"""GraphML files, through networkx."""

import warnings
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers import expat

import pandas as pd

from evengraph.errors import InputError
from evengraph.graph.records import records_of
from evengraph.graph.spelling import match_column
from evengraph.graph.table import Table
from evengraph.io.cells import typed
from evengraph.io.dates import DATE_PATTERN
from evengraph.io.limits import MOST_XML_BYTES, read_bytes


def is_graphml(path: Path) -> bool:
    return path.name.lower().endswith((".graphml", ".graphml.gz"))


def read_graphml(path: Path, id_name: str) -> tuple[Table, Table]:
    """The nodes and the edges. An attribute called `id_name` stands in for the file's own ids."""
    network = _network(path)
    for node, values in network.nodes(data=True):
        network.nodes[node].update(network.graph["node_default"] | values)
    for *_, values in network.edges(data=True):
        values.update(network.graph["edge_default"] | values)
    nodes, edges = records_of(network, id_name)
    ends = list(edges.columns[:2])
    if own := match_column(nodes.columns, f"{id_name} attribute"):
        renamed = nodes.pop(own).set_axis(nodes[id_name])
        nodes[id_name] = renamed.array
        edges = edges.assign(**{end: edges[end].map(renamed) for end in ends})
    return (
        _table(nodes, f"{path} (nodes)", [id_name]),
        _table(edges, f"{path} (edges)", ends),
    )


def _network(path: Path) -> Any:
    import networkx as nx

    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    data = read_bytes(path, MOST_XML_BYTES)
    try:
        _check(path, data)
        with warnings.catch_warnings(action="ignore"):  # of ports and untyped keys, both harmless
            return nx.read_graphml(BytesIO(data), force_multigraph=True)
    except InputError:
        raise
    except (
        expat.ExpatError,
        ParseError,
        nx.NetworkXError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"{path} is not valid GraphML ({error}). Export it again.") from error


def _check(path: Path, data: bytes) -> None:
    """Refuses entities, and what networkx would let pass: unknown ends and repeated ids."""
    parser = expat.ParserCreate(namespace_separator=" ")
    nodes: dict[str, int] = {}
    ends: dict[str, int] = {}

    def entity(name: str, *_: object) -> None:
        raise InputError(
            f"{path} declares the XML entity '{name}', which could expand without bound or read "
            "other files. Remove its DOCTYPE."
        )

    def element(tag: str, attributes: dict[str, str]) -> None:
        line = parser.CurrentLineNumber
        match tag.rpartition(" ")[2]:
            case "node" if (name := attributes["id"]) in nodes:
                raise InputError(
                    f"{path}, line {line}: id '{name}' is also on line {nodes[name]}. "
                    "Give each node one element."
                )
            case "node":
                nodes[attributes["id"]] = line
            case "edge":
                ends.setdefault(attributes["source"], line)
                ends.setdefault(attributes["target"], line)

    parser.EntityDeclHandler, parser.StartElementHandler = entity, element
    parser.Parse(data, True)
    for name, line in ends.items():
        if name not in nodes:
            raise InputError(
                f"{path}, line {line}: '{name}' is not a node's id. Add the node, or remove the "
                "edge."
            )


def _table(frame: pd.DataFrame, name: str, keys: list[str]) -> Table:
    """Declared types hold. GraphML has none for ids and dates, so those are read from text."""
    table = Table.of(frame, name)
    texts = table.frame.select_dtypes("str")
    texts = texts.mask(texts == "")
    dated = texts.apply(lambda column: column.dropna().str.match(DATE_PATTERN, case=False).all())
    chosen = [column for column in texts if column in keys or dated[column]]
    read = typed(Table(texts[chosen], name), ",", keys)
    return Table(table.frame.assign(**texts).assign(**read.frame), name, read.faults)
