"""What a release saved must open in every later one. Never make the files in saved/ anew."""

from pathlib import Path

import pandas as pd
import pytest

import evengraph as eg

SAVED = Path(__file__).parent / "saved"


@pytest.fixture(scope="module")
def graph():
    return eg.read_graph(SAVED / "graph", sensitive="gender", label="repaid")


@pytest.mark.parametrize("name", ["model-1", "named-1"])
def test_a_model_of_format_1_decides_as_it_did(graph, name):
    expected = pd.read_csv(SAVED / f"{name}-decisions.csv")
    said = eg.load(SAVED / name).predict(graph).head(len(expected))
    pd.testing.assert_frame_equal(said, expected, atol=1e-4)


@pytest.mark.parametrize("name", ["links-1", "named-links-1"])
def test_a_link_model_of_format_1_decides_and_lists_as_it_did(graph, name):
    model, expected = eg.load(SAVED / name), pd.read_csv(SAVED / f"{name}-decisions.csv")
    pairs = expected[["source", "target"]]  # the lists of three that it made when it was saved
    pd.testing.assert_frame_equal(
        model.predict(graph, pairs), expected, atol=1e-3, check_dtype=False
    )
    lists = model.recommend(graph, 3, nodes=pairs["source"].unique())
    assert len(lists.merge(pairs)) >= 0.8 * len(pairs)  # the search for candidates may improve


def test_a_generator_of_format_1_draws_a_likeness(graph):
    made = eg.load(SAVED / "generator-1").sample(size=3000)
    assert made.nodes.dtypes.to_dict() == graph.nodes.dtypes.to_dict()
    assert made.card.dial.acts_on == "labels"
    fidelity = eg.evaluate(made, graph, brief=True).fidelity
    assert fidelity.edge_ratio == pytest.approx(1, abs=0.03)
    assert fidelity.marginal_error < 0.06
    assert fidelity.correlation_error < 0.1
