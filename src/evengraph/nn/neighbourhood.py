"""A graph's edges, prepared once for every layer and step that reads them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from evengraph.nn.entries import Aggregate, Entries

type Edges = Tensor | Neighbourhood

_PREPARED = WeakIdKeyDictionary()  # by edge_index, for as long as that tensor lives


class Neighbourhood:
    """What layers work out from an `edge_index`. They also take it in the place of one.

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
        # Detached, so that it does not keep its own key in `_PREPARED` alive.
        self.edge_index, self.size, self.dtype = edge_index.detach().long(), size, dtype
        self.before: Aggregate = before or (lambda vectors: vectors)
        self._remembered: dict[str, tuple[Tensor, object, Any]] = {}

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
        """`compute(tensor)`, kept for as long as the same tensor is given, unchanged."""
        held, stamp, found = self._remembered.get(name, (None, None, None))
        if held is not tensor or stamp != _stamp(tensor):
            found = compute(tensor)
            self._remembered[name] = tensor, _stamp(tensor), found
        return cast("T", found)


def neighbourhood(edges: Edges, size: int, dtype: torch.dtype) -> Neighbourhood:
    """The same `edge_index` is prepared only once, whichever layer or step is given it."""
    if not isinstance(edges, Neighbourhood):
        key = size, dtype, _stamp(edges)
        if edges not in _PREPARED or _PREPARED[edges][0] != key:
            _PREPARED[edges] = key, Neighbourhood(edges, size, dtype=dtype)
        return _PREPARED[edges][1]
    if edges.size != size:
        raise ValueError(f"The Neighbourhood has {edges.size:,} nodes, and x has {size:,} rows.")
    return edges


def _stamp(tensor: Tensor) -> object:
    """Differs once the tensor is changed in place, or once what was made of it cannot train."""
    # PyTorch counts no changes to a tensor that inference mode made, so its stamp is always new.
    return (
        object() if tensor.is_inference() else (tensor._version, torch.is_inference_mode_enabled())
    )
