"""Graph in, graph out. Each transform is called as `transform(graph, rng)`.

The same steps on plain arrays, for use inside a training loop, are in `fairaug`, `fairdrop` and
`filters`. There `groups` holds each node's group as a number, and -1 where it is unknown.
"""

from evengraph.transforms.graphs import (
    AddEdges,
    DeleteEdges,
    FairAug,
    FairDrop,
    FairFilter,
    MaskColumns,
    SampleNodes,
    Transform,
)

__all__ = [
    "AddEdges",
    "DeleteEdges",
    "FairAug",
    "FairDrop",
    "FairFilter",
    "MaskColumns",
    "SampleNodes",
    "Transform",
]
