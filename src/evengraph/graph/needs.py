"""The least memory that each job needs, so that one which cannot fit is refused at the start."""

from typing import NamedTuple

from evengraph.graph.graph import Graph
from evengraph.memory import require_memory


class Need(NamedTuple):
    """In bytes. They lie below the measured peaks, so that nothing is refused that would fit."""

    work: str
    node: int
    edge: int
    cell: int  # of the node table

    def check(self, graph: Graph) -> None:
        self.check_size(len(graph), graph.edge_count, len(graph.feature_columns))

    def check_size(self, nodes: int, edges: int, columns: int) -> None:
        require_memory(
            nodes * (self.node + self.cell * columns) + edges * self.edge,
            f"{self.work} {nodes:,} nodes and {columns:,} columns",
            "Use fewer nodes or columns, or a larger machine.",
        )


AUDIT = Need("Auditing", 100, 50, 1)
TRAIN = Need("Training on", 600, 50, 1)
GENERATE = Need("Generating", 600, 100, 8)
EVALUATE = Need("Evaluating", 600, 100, 12)
