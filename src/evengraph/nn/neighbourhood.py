"""A graph's edges, prepared once for every layer and step that reads them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from evengraph.nn.entries import Aggregate, Entries

type Edges = Tensor | Neighbourhood


class Neighbourhood:
    """What layers work out from an `edge_index`. Pass it in its place to do that only once.

    Messages go from `edge_index[0]` to `edge_index[1]`, as in PyTorch Geometric. `before` is a
    linear map of the nodes, such as a fair filter, that precedes every aggregation.
    """

    def __init__(
        self,
        edge_index: Tensor,
        size: int,
        *,
        before: Aggregate | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        if edge_index.ndim != 2 or len(edge_index) != 2 or edge_index.is_floating_point():
            raise ValueError(f"edge_index must be [2, edges] integers, not {edge_index.shape}.")
        # The sparse kernels check no bounds.
        if edge_index.numel() and not 0 <= edge_index.min() <= edge_index.max() < size:
            raise ValueError(f"edge_index must hold node numbers from 0 to {size - 1}.")
        self.edge_index, self.size, self.dtype = edge_index.long(), size, dtype
        self.before: Aggregate = before or (lambda vectors: vectors)
        self._remembered: dict[str, tuple[Tensor, Any]] = {}

    @classmethod
    def of(
        cls, adjacency: sp.csr_array, device: torch.device | str, before: Aggregate | None = None
    ) -> Self:
        edge_index = torch.as_tensor(np.array(adjacency.nonzero()[::-1]), device=device)
        return cls(edge_index, adjacency.shape[0], before=before)

    @cached_property
    def looped(self) -> Entries:
        """The edges, with exactly one self-loop for each node."""
        sources, targets = self.edge_index[:, self.edge_index[0] != self.edge_index[1]]
        own = torch.arange(self.size, device=sources.device)
        return Entries(torch.cat([targets, own]), torch.cat([sources, own]), self.size)

    @cached_property
    def convolution(self) -> Aggregate:
        """D^-½(A + I)D^-½."""
        entries = self.looped
        scale = entries.counts.to(self.dtype).rsqrt()
        return entries.fixed(scale[entries.rows] * scale[entries.columns])

    @cached_property
    def mean(self) -> Aggregate:
        """The mean of the neighbours, without the node itself."""
        entries = Entries(self.edge_index[1], self.edge_index[0], self.size)
        return entries.fixed(1 / entries.counts.to(self.dtype)[entries.rows])

    def once[T](self, name: str, tensor: Tensor, compute: Callable[[Tensor], T]) -> T:
        """`compute(tensor)`, kept for as long as the same tensor is given."""
        if name not in self._remembered or self._remembered[name][0] is not tensor:
            self._remembered[name] = tensor, compute(tensor)
        return self._remembered[name][1]


def neighbourhood(edges: Edges, size: int, dtype: torch.dtype) -> Neighbourhood:
    if not isinstance(edges, Neighbourhood):
        return Neighbourhood(edges, size, dtype=dtype)
    if edges.size != size:
        raise ValueError(f"The Neighbourhood has {edges.size:,} nodes, and x has {size:,} rows.")
    return edges
