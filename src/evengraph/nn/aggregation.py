"""The sparse product under every graph layer."""

import warnings
from typing import Any

import scipy.sparse as sp
import torch
from torch import Tensor


class Aggregation:
    """Multiplies node vectors by a fixed sparse matrix, in time linear in its entries.

    PyTorch would transpose the matrix in every backward pass. This does so once, or never if the
    matrix is `symmetric`.
    """

    def __init__(
        self, matrix: sp.csr_array, device: torch.device | str = "cpu", *, symmetric: bool = False
    ) -> None:
        self.matrix = _as_tensor(matrix, device)
        self.transposed = self.matrix if symmetric else _as_tensor(matrix.T, device)

    @property
    def shape(self) -> torch.Size:
        return self.matrix.shape

    def __call__(self, vectors: Tensor) -> Tensor:
        return fixed_product(self.matrix, self.transposed, vectors)

    __matmul__ = __call__


def fixed_product(matrix: Tensor, transposed: Tensor, vectors: Tensor) -> Tensor:
    """`matrix @ vectors`, with a gradient for the vectors only."""
    return _Product.apply(vectors, matrix, transposed)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, vectors: Tensor, matrix: Tensor, transposed: Tensor) -> Tensor:
        ctx.transposed = transposed
        return matrix @ vectors.contiguous()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed @ gradients[0].contiguous(), None, None


def csr(starts: Tensor, columns: Tensor, values: Tensor, shape: tuple[int, int]) -> Tensor:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        return torch.sparse_csr_tensor(starts, columns, values, shape, check_invariants=False)


def _as_tensor(matrix: sp.sparray, device: torch.device | str) -> Tensor:
    rows = matrix.tocsr()
    return csr(
        torch.tensor(rows.indptr, device=device),
        torch.tensor(rows.indices, device=device),
        torch.tensor(rows.data, dtype=torch.float32, device=device),
        rows.shape,
    )
