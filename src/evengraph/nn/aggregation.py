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

    def __call__(self, vectors: Tensor) -> Tensor:
        return _Product.apply(vectors, self)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, vectors: Tensor, aggregation: Aggregation) -> Tensor:
        ctx.transposed = aggregation.transposed
        return aggregation.matrix @ vectors.contiguous()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return ctx.transposed @ gradients[0].contiguous(), None


def _as_tensor(matrix: sp.sparray, device: torch.device | str) -> Tensor:
    rows = matrix.tocsr()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        return torch.sparse_csr_tensor(
            torch.tensor(rows.indptr),
            torch.tensor(rows.indices),
            torch.tensor(rows.data, dtype=torch.float32),
            rows.shape,
            device=device,
            check_invariants=False,
        )
