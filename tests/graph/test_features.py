import tracemalloc

import numpy as np
import pandas as pd

from evengraph.graph.features import Coding, Encoder


def test_blocks_and_the_sparse_matrix_equal_column_by_column_encoding():
    rng = np.random.default_rng(0)
    nodes = pd.DataFrame(
        {
            "word": rng.integers(2, size=99, dtype=np.uint8),
            "small": rng.integers(9, size=99, dtype=np.uint8),
            "flag": rng.random(99) < 0.3,
            "kind": rng.choice(list("abc"), 99),
            "single": rng.normal(size=99).astype(np.float32),
            "gappy": rng.choice([0, 1, np.nan, np.inf], 99),
            "same": 0.1,
            "nullable": pd.array([1, None, 5] * 33),
        }
    )
    encoder = Encoder.fit(nodes, list(nodes))
    assert encoder.codings == tuple(filter(None, (Coding.of(nodes[name]) for name in nodes)))
    expected = np.vstack([one.apply(nodes[one.column]) for one in encoder.codings]).T
    assert (encoder.encode(nodes) == expected.astype(np.float32)).all()
    assert (encoder.encode_sparse(nodes).toarray() == encoder.encode(nodes)).all()
    assert Encoder(()).encode_sparse(nodes).shape == (99, 0)


def test_a_wide_table_of_flags_is_never_dense():
    words = np.eye(1000, dtype=np.uint8)[np.arange(30_000) % 1000]
    nodes = pd.DataFrame(words).rename(columns=str)
    tracemalloc.start()
    matrix = Encoder.fit(nodes, list(nodes)).encode_sparse(nodes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (matrix.indices == np.arange(30_000) % 1000).all()
    assert peak < words.nbytes / 2
