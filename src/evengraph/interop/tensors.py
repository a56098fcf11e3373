"""The contents of a PyTorch Geometric `Data`, as arrays."""

from typing import Any

import numpy as np
import scipy.sparse as sp
import torch

from evengraph.errors import InputError
from evengraph.graph.arrays import Ints
from evengraph.interop import optional


def check_data(data: Any) -> None:
    if not isinstance(data, optional.pyg_data().Data):
        raise InputError(
            f"This needs a PyG `Data`, not a {type(data).__name__}. `HeteroData` has "
            "`to_homogeneous()`, and a data set gives its graph as `dataset[0]`."
        )
    if data.edge_index is None and ("adj_t" in data or "adj" in data):
        raise InputError("This needs the edges as `edge_index`. Put `ToSparseTensor` after it.")


def array_of(values: Any) -> Any:
    """A NumPy array, or for a sparse matrix a SciPy one."""
    if not torch.is_tensor(values):
        return np.asarray(values)
    values = values.detach().cpu()
    if values.dtype in (torch.float16, torch.bfloat16):
        values = values.float()
    if values.layout == torch.strided:
        return values.numpy()
    values = values.to_sparse_coo().coalesce()
    return sp.coo_array((values.values().numpy(), tuple(values.indices().numpy())), values.shape)


def pairs_in(data: Any) -> Ints:
    """Each column of `edge_index` as a row."""
    return np.empty((0, 2), int) if data.edge_index is None else array_of(data.edge_index).T
