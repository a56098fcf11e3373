"""What every result says about the graph that it read."""

from typing import Any

from evengraph.graph.graph import Graph
from evengraph.measure.columns import Telltale
from evengraph.report.document import Section
from evengraph.report.figures import counted, percent


def graph_figures(graph: Graph) -> dict[str, Any]:
    groups, labels = graph.groups, graph.labels
    label = labels and {
        "column": graph.roles.label,
        "classes": labels.classes,
        "positive": None if labels.positive is None else labels.classes[labels.positive],
        "labelled": labels.known.sum(),
    }
    return {
        "nodes": len(graph),
        "edges": graph.edge_count,
        "unknown_group": (~groups.known).sum(),
        "groups": {
            name: {"size": size} for name, size in zip(groups.names, groups.sizes, strict=True)
        },
        "label": label,
        "notes": graph.notes,
    }


def graph_section(graph: Graph) -> Section:
    sentences = [
        f"{counted(len(graph), 'node')}, {counted(graph.edge_count, 'edge')}, "
        f"{counted(len(graph.groups), 'group')}."
    ]
    if len(graph.groups) and (unknown := int((~graph.groups.known).sum())):
        sentences.append(
            f"The group is unknown for {counted(unknown, 'node')}, which no gap counts."
        )
    if graph.labels is not None and graph.roles.label:
        sentences.append(graph.labels.sentence(graph.roles.label))
        sentences.append(f"Nodes with a label: {graph.labels.known.sum():,}.")
    return Section("What was read", [" ".join(sentences), *graph.notes])


def leak_sentence(leak: Telltale, graph: Graph) -> str:
    return (
        f"Column '{leak.column}' looks like a leak: alone, it tells '{graph.roles.label}' with "
        f"{percent((1 + leak.strength) / 2)} balanced accuracy. If it is known only after the "
        f"outcome, leave it out with --drop '{leak.column}'."
    )
