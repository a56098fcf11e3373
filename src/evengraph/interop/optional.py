"""Libraries that only some calls need."""

import sys
from importlib import import_module
from types import ModuleType


def pyg_data() -> ModuleType:
    try:
        return import_module("torch_geometric.data")
    except ModuleNotFoundError as error:
        lag = "It does not run on Python 3.15 yet, so use 3.14. " * (sys.version_info >= (3, 15))
        raise ImportError(
            f"This call needs PyTorch Geometric. {lag}In evengraph's folder, install the extra, "
            "which keeps torch at a version that suits it: pip install '.[pyg]'"
        ) from error
