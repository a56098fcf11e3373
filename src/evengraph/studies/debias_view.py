"""A debiased graph as a document."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from evengraph.errors import listing
from evengraph.report.document import Document, Grid, Section
from evengraph.report.figures import counted, number, percent
from evengraph.report.graph import graph_section

if TYPE_CHECKING:
    from evengraph.studies.debias import Bias, Debiased


def document(result: Debiased) -> Document:
    before, after = result.before, result.after
    moved = f"With {result.method}, κ goes from {number(before.kappa)} to {number(after.kappa)}"
    if before.rho >= 0:
        moved += f", and ρ from {number(before.rho)} to {number(after.rho)}"
    findings = [
        f"{moved}.",
        *_changes(result),
        "These figures describe the graph. Whether a model trained on it is fairer, and at what "
        "cost in accuracy, shows only in its decisions: check them with `audit --predictions`.",
    ]
    names = "Nodes", "Edges", "Edges inside a group", "κ", "ρ"
    rows = list(zip(names, _column(before), _column(after), strict=True))
    meaning = (
        "κ is how much the groups' neighbourhoods differ, from 0 to 1. ρ sums each feature's "
        "correlation with the groups, after nodes are averaged with their neighbours."
    )
    table = Section("Before and after", [Grid(("", "Before", "After"), rows), meaning])
    return Document("Debiased graph", findings, [graph_section(result.original), table])


def _column(bias: Bias) -> list[str]:
    sizes = [f"{bias.nodes:,}", f"{bias.edges:,}"]
    return [*sizes, percent(bias.intra_share), number(bias.kappa, 3), number(bias.rho, 3)]


def _changes(result: Debiased) -> Iterator[str]:
    changes, original = result.changes, result.original
    if changes.nodes_dropped:
        labels = f", {changes.labels_dropped:,} of them labelled" if original.labels else ""
        yield (
            f"{changes.nodes_dropped:,} of {len(original):,} nodes were dropped{labels}. "
            "--set keep_nodes=1 keeps them all."
        )
    else:
        yield f"Every node{' and label' if original.labels else ''} is kept."
    if changes.edges_dropped:
        yield f"{changes.edges_dropped:,} of {original.edge_count:,} edges were dropped."
    if changes.edges_added:
        blank = " Their other columns are blank." * bool(original.edge_values.shape[1])
        yield (
            f"Made up and added: {counted(changes.edges_added, 'edge')} between groups, drawn at "
            f"random. They stand for no real link.{blank}"
        )
    if not (changes.edges_dropped or changes.edges_added):
        yield "No edge changed."
    by_change = {
        "Masked, so that every node has the same value": changes.columns_masked,
        "Rewritten for the model's use, and no longer true values": changes.columns_rewritten,
        "Replaced by a column for each common value": changes.columns_removed,
        "New columns": changes.columns_added,
    }
    yield from (f"{change}: {listing(names)}." for change, names in by_change.items() if names)
    if not any(by_change.values()):
        yield "No column changed."
