"""The publishers' formats. Each reader gets files whose hashes have been checked."""

import pickle
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import scipy.sparse as sp

from evengraph.errors import InputError
from evengraph.graph.arrays import Ints
from evengraph.io.tables import read_table

# The node table, whose first column is `id`, and (m, 2) pairs of ids.
type Reader = Callable[[list[Path]], tuple[pd.DataFrame, Ints]]


def read_text(paths: list[Path]) -> tuple[pd.DataFrame, Ints]:
    nodes = read_table(paths[0], ()).frame.reset_index(drop=True)
    return nodes.reset_index(names="id"), np.loadtxt(paths[1]).astype(np.int64)


def read_nba(paths: list[Path]) -> tuple[pd.DataFrame, Ints]:
    nodes = read_table(paths[0], ()).frame.rename(columns={"user_id": "id"})
    nodes["SALARY"] = nodes["SALARY"].astype("Int64").mask(nodes["SALARY"] == -1)
    return nodes, np.loadtxt(paths[1], dtype=np.int64)


def read_pokec(paths: list[Path]) -> tuple[pd.DataFrame, Ints]:
    parts = {path.stem.rpartition("_")[2]: np.load(path, allow_pickle=False) for path in paths}
    nodes = pd.DataFrame({"region": parts["sens"], "label": parts["labels"]})
    return nodes.reset_index(names="id"), parts["edges"].T


def read_planetoid(paths: list[Path]) -> tuple[pd.DataFrame, Ints]:
    parts = {path.suffix: path for path in paths}

    def part(suffix: str) -> Any:
        with parts[suffix].open("rb") as file:
            return unpickle(file)

    known, tested = part(".allx").matrix(), np.loadtxt(parts[".index"], dtype=np.int64)
    rows = np.concatenate([np.arange(known.shape[0]), tested])
    words = np.zeros((rows.max() + 1, known.shape[1]), np.uint8)
    words[rows] = (sp.vstack([known, part(".tx").matrix()]) != 0).toarray()
    topics = np.zeros(len(words), np.int64)
    topics[rows] = np.vstack([part(".ally"), part(".ty")]).argmax(axis=1)
    pairs = [(node, other) for node, others in part(".graph").items() for other in others]
    return _with_words(topics, words), np.array(pairs)


def read_amazon(paths: list[Path]) -> tuple[pd.DataFrame, Ints]:
    with ZipFile(paths[0]) as archive:

        def matrix(name: str) -> sp.csr_array:
            with archive.open(name) as file:
                file.readline()  # the .npy header, which says that a pickle follows
                return unpickle(file).item().matrix()

        with archive.open("node_label.npy") as file:
            topics = np.load(file, allow_pickle=False)
        words = (matrix("node_attr.npy") != 0).toarray().view(np.uint8)
        return _with_words(topics, words), np.column_stack(matrix("adj_matrix.npy").nonzero())


def _with_words(topics: Ints, words: Ints) -> pd.DataFrame:
    keys = pd.DataFrame({"topic": topics.astype(np.int64)}).reset_index(names="id")
    return pd.concat([keys, pd.DataFrame(words).add_prefix("w")], axis=1)


class _Sparse:
    """Receives the fields of a pickled matrix, from a SciPy that is long out of date."""

    def matrix(self) -> sp.csr_array:
        state = vars(self)
        return sp.csr_array((state["data"], state["indices"], state["indptr"]), state["_shape"])


_ALLOWED = {
    ("numpy.core.multiarray", "_reconstruct"): np.empty(0).__reduce__()[0],
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    ("scipy.sparse.csr", "csr_matrix"): _Sparse,
    ("collections", "defaultdict"): defaultdict,
    ("__builtin__", "list"): list,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            raise InputError(f"A pickle asks for {module}.{name}, which no published set needs.")
        return _ALLOWED[module, name]


def unpickle(file: IO[bytes]) -> Any:
    """Builds arrays, lists and dictionaries, and can call nothing else."""
    return _Unpickler(file, encoding="latin1").load()
