import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import evengraph as eg
from evengraph.graph.features import Encoder


@pytest.fixture(scope="module")
def faithful(generator):
    return generator.sample(fairness=0)


def test_the_table_has_the_same_columns_types_and_relations(loans, faithful):
    assert faithful.nodes.dtypes.to_dict() == loans.nodes.dtypes.to_dict()
    assert not set(faithful.ids) & set(loans.ids)
    assert faithful.labels.known.mean() == pytest.approx(loans.labels.known.mean(), abs=0.04)
    real, made = (pd.get_dummies(one.nodes.drop(columns="id")).corr() for one in (loans, faithful))
    assert (real - made).abs().max(axis=None) < 0.15


def test_the_edges_have_the_same_count_mixing_and_triangles(loans, faithful):
    assert faithful.edge_count == pytest.approx(loans.edge_count, rel=0.03)
    real, made = (eg.audit(one).structure.intra_share for one in (loans, faithful))
    assert made == pytest.approx(real, abs=0.03)
    real, made = (sum(nx.triangles(one.to_networkx()).values()) for one in (loans, faithful))
    assert made == pytest.approx(real, rel=0.2)


def test_another_size_keeps_the_links_per_node(loans, generator):
    larger = generator.sample(0, size=5000)
    assert len(larger) == 5000
    assert larger.degrees.mean() == pytest.approx(loans.degrees.mean(), rel=0.03)


def test_a_saved_generator_draws_the_same_graph(generator, tmp_path):
    generator.save(tmp_path)
    first, again = generator.sample(), eg.load(tmp_path).sample()
    pd.testing.assert_frame_equal(again.nodes, first.nodes)
    assert (again.pairs == first.pairs).all()
    assert not generator.sample(seed=1).nodes.equals(first.nodes)


def test_the_label_dial_lowers_the_gap_of_a_model_trained_on_the_output():
    real = eg.demo_graph(5000)
    generator = eg.FairWire(criterion="parity").fit(real)
    encoder = Encoder.fit(real.nodes, real.feature_columns)

    def judged(graph):
        known = graph.labels.known
        model = LogisticRegression().fit(
            encoder.encode(graph.nodes)[known], graph.labels.codes[known]
        )
        said = pd.Series(model.predict(encoder.encode(real.nodes)))
        accuracy = (said == real.labels.codes)[real.labels.known].mean()
        return np.ptp(said.groupby(real.groups.codes).mean().to_numpy()), accuracy

    (full, before), (half, _), (none, after) = (judged(generator.sample(f)) for f in (0, 0.5, 1))
    assert full > half > none
    assert none < full / 3
    assert after > before - 0.03


def test_without_a_label_the_dial_mixes_the_groups(loans, remake):
    generator = eg.FairWire().fit(remake(loans, loans.nodes, label=None))
    graphs = [generator.sample(fairness) for fairness in (0, 0.5, 1)]
    shares = [eg.audit(graph).structure.intra_share for graph in graphs]
    assert shares[0] > 0.85 > shares[1] > 0.55 > shares[2]
    assert graphs[2].edge_count == pytest.approx(loans.edge_count, rel=0.03)


def test_nothing_that_identifies_a_person_is_written_or_saved(loans, remake, tmp_path):
    nodes = loans.nodes.assign(email=[f"person{n}@example.org" for n in range(len(loans))])
    nodes["referrer"] = np.resize(nodes["id"][:8], len(nodes))
    nodes.loc[0, ["income", "sector"]] = 987_654_321, "astronaut"
    nodes.loc[1, "gender"], nodes.loc[2, "repaid"] = "singular", "disputed"
    generator = eg.FairWire().fit(remake(loans, nodes, positive="yes"))
    generator.save(tmp_path)
    graph = generator.sample()
    text = (tmp_path / "model.json").read_text() + graph.nodes.to_csv() + str(graph.card)
    for secret in ("@example", "987654321", "astronaut", "singular", "disputed", "c0000"):
        assert secret not in text
    assert (graph.card.left_out, graph.card.pooled["sector"]) == (["email", "referrer"], 1)


def test_binned_and_crossed_groups_come_back_in_their_columns(loans, remake):
    graph = remake(loans, loans.nodes, sensitive=["gender", "age"], bins={"age": [40, 65]})
    generator = eg.FairWire().fit(graph)
    made = generator.sample()
    assert made.groups.names == graph.groups.names
    assert made.groups.sizes == pytest.approx(graph.groups.sizes, abs=2)
    assert made.nodes["age"].nunique() > 20
    assert not {"gender", "age"} & set(generator.sample(without_sensitive=True).nodes)


@pytest.mark.parametrize("edges", [0, 1, 3000])
def test_a_graph_without_features(loans, remake, edges):
    graph = remake(loans, loans.nodes[["id", "gender", "repaid"]]).with_pairs(loans.pairs[:edges])
    made = eg.FairWire().fit(graph).sample()
    assert list(made.nodes) == ["id", "gender", "repaid"]
    assert made.edge_count == pytest.approx(edges, rel=0.05, abs=5)


def test_a_tiny_graph_is_refused():
    with pytest.raises(eg.InputError, match="50 or more"):
        eg.FairWire().fit(eg.demo_graph(30))
