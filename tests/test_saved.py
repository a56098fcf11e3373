"""What a release saved must open in every later one. Never make the files in saved/ anew."""

from pathlib import Path

import pandas as pd
import pytest

import evengraph as eg

SAVED = Path(__file__).parent / "saved"


@pytest.fixture(scope="module")
def graph():
    return eg.read_graph(SAVED / "graph", sensitive="gender", label="repaid")


def test_a_model_of_format_1_decides_as_it_did(graph):
    expected = pd.read_csv(SAVED / "model-1-decisions.csv")
    said = eg.load(SAVED / "model-1").predict(graph).head(len(expected))
    pd.testing.assert_frame_equal(said, expected, atol=1e-4)


def test_a_generator_of_format_1_draws_a_likeness(graph):
    made = eg.load(SAVED / "generator-1").sample(size=3000)
    assert made.nodes.dtypes.to_dict() == graph.nodes.dtypes.to_dict()
    assert made.card.dial.acts_on == "labels"
    fidelity = eg.evaluate(made, graph, brief=True).fidelity
    assert fidelity.edge_ratio == pytest.approx(1, abs=0.03)
    assert fidelity.marginal_error < 0.06
    assert fidelity.correlation_error < 0.1
