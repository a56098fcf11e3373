"""The places of a square sparse matrix, for products whose values may be learnt."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor

from evengraph.nn.aggregation import csr, fixed_product

type Aggregate = Callable[[Tensor], Tensor]


class Entries:
    """`rows` and `columns` in row order. Values are given in that order, one for each entry."""

    def __init__(self, rows: Tensor, columns: Tensor, size: int) -> None:
        order = (rows * size + columns).argsort()
        self.rows, self.columns, self.size = rows[order], columns[order], size
        self.counts = torch.bincount(self.rows, minlength=size)
        self._index = _compressed(self.counts, self.columns)

    def fixed(self, values: Tensor) -> Aggregate:
        """The product with constant values. A symmetric matrix also serves the backward pass."""
        matrix = self.matrix(values)
        order, index = self._transposition
        symmetric = all(
            map(torch.equal, (*index, values[order]), (*self._index, values), strict=True)
        )
        return partial(fixed_product, matrix, matrix if symmetric else self.transposed(values))

    def product(self, values: Tensor, vectors: Tensor) -> Tensor:
        """The product, with gradients for both. No tensor holds a vector for each entry."""
        return _Product.apply(values, vectors, self)

    def matrix(self, values: Tensor) -> Tensor:
        return csr(*self._index, values, (self.size, self.size))

    def transposed(self, values: Tensor) -> Tensor:
        order, index = self._transposition
        return csr(*index, values.index_select(0, order), (self.size, self.size))

    @cached_property
    def _transposition(self) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        order = self.columns.argsort(stable=True)
        counts = torch.bincount(self.columns, minlength=self.size)
        return order, _compressed(counts, self.rows[order])


def _compressed(counts: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
    # The sparse kernels work in 32 bits, and would convert in every product.
    return torch.nn.functional.pad(counts.cumsum(0), (1, 0)).int(), columns.int()


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, vectors: Tensor, entries: Entries) -> Tensor:
        ctx.save_for_backward(values, vectors)
        ctx.entries = entries
        return entries.matrix(values.contiguous()) @ vectors.contiguous()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        (values, vectors), gradient = ctx.saved_tensors, gradients[0].contiguous()
        of_values = of_vectors = None
        if ctx.needs_input_grad[0]:
            places = ctx.entries.matrix(torch.zeros_like(values))
            of_values = torch.sparse.sampled_addmm(places, gradient, vectors.T).values()
        if ctx.needs_input_grad[1]:
            of_vectors = ctx.entries.transposed(values) @ gradient
        return of_values, of_vectors, None
