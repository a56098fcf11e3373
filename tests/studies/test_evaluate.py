import networkx as nx
import numpy as np
import pytest
from scipy.stats import ks_2samp, wasserstein_distance

import evengraph as eg

NUMBERS = ["age", "income", "debt_ratio"]


@pytest.fixture(scope="module")
def synthetic(generator):
    return generator.sample(0)


@pytest.fixture(scope="module")
def evaluation(synthetic, loans):
    return eg.evaluate(synthetic, loans)


@pytest.fixture(scope="module")
def halves(remake):
    """A graph, and a part of it with fewer nodes, labels and edges."""
    real = eg.demo_graph(3000)
    edges = real.edges.sample(frac=0.9, random_state=0)
    nodes = real.nodes[:2400]
    edges = edges[edges.isin(set(nodes["id"])).all(axis=1)]
    return real, eg.Graph.from_pandas(nodes, edges, sensitive="gender", label="repaid")


def jittered(graph, remake):
    noise = np.random.default_rng(0).normal(size=(len(graph), 3)) * 0.01
    numbers = graph.nodes[NUMBERS] + noise * graph.nodes[NUMBERS].std().to_numpy()
    return remake(graph, graph.nodes.assign(**numbers))


def test_fidelity_against_networkx_and_scipy(evaluation, synthetic, loans):
    network, found = synthetic.to_networkx(), evaluation.fidelity
    triangles = np.mean(list(nx.triangles(network).values()))
    assert found.synthetic.triangles_per_node == pytest.approx(triangles)
    assert found.synthetic.clustering == pytest.approx(nx.average_clustering(network))
    assert found.synthetic.components == nx.number_connected_components(network)
    women = synthetic.ids[synthetic.nodes["gender"] == "female"]
    clustering = evaluation.group_fidelity["female"].synthetic.clustering
    assert clustering == pytest.approx(nx.average_clustering(network, list(women)))
    distance = wasserstein_distance(synthetic.degrees, loans.degrees) / loans.degrees.mean()
    assert found.degree_error == pytest.approx(distance, abs=1e-3)


def test_a_shifted_column_is_the_worst(loans, remake):
    older = loans.nodes.assign(age=loans.nodes["age"] + 9)
    found = eg.evaluate(remake(loans, older), loans, brief=True).fidelity
    assert found.worst_column == "age"
    assert found.worst_marginal_error == pytest.approx(
        ks_2samp(older["age"], loans.nodes["age"])[0]
    )
    assert (found.edge_ratio, found.correlation_error) == pytest.approx((1, 0), abs=1e-6)


def test_the_controls_get_no_column_that_the_generator_was_denied(synthetic, loans, remake):
    leaking = remake(loans, loans.nodes.assign(answer=loans.labels.codes))
    found = eg.evaluate(synthetic, leaking, brief=True)
    assert found.absent == ["answer"]
    assert found.utility["graph network"]["real"].measures.accuracy.value < 0.85


def test_two_kinds_of_model_beside_the_controls(evaluation):
    utility = evaluation.to_dict()["utility"]
    assert list(utility["graph network"]) == ["synthetic", "real", "shuffled", "untrained"]
    for judged in utility.values():
        assert judged["synthetic"]["accuracy"] > judged["real"]["accuracy"] - 0.05
        assert judged["real"]["accuracy"] > judged["real"]["majority_rate"] + 0.1
    assert utility["graph network"]["untrained"]["accuracy"] < 0.7
    assert evaluation.test_seen
    assert "The generator saw" in str(evaluation)


def test_links_are_judged_where_there_is_no_label(loans, remake):
    real = remake(loans, loans.nodes, label=None)
    generator = eg.FairWire().fit(real)
    faithful, fair = (eg.evaluate(generator.sample(f), real).to_dict()["utility"] for f in (0, 1))
    for model in ("graph network", "boosted trees"):
        assert faithful[model]["synthetic"]["auc"] > faithful[model]["real"]["auc"] - 0.05
    before, after = (one["graph network"]["synthetic"] for one in (faithful, fair))
    assert after["parity_gap"]["value"] < before["parity_gap"]["value"] - 0.1


def test_a_copy_with_jitter_is_caught(loans, halves, remake):
    real, seen = halves
    for copy, arguments in ((loans, {"real": loans}), (seen, {"real": real, "seen": seen})):
        found = eg.evaluate(jittered(copy, remake), **arguments, brief=True)
        assert found.disclosure.row_membership_auc > 0.9
        assert found.disclosure.edge_membership_auc > 0.9
        assert found.disclosure.copied_rows == 0
        assert "do not share" in " ".join(str(found).split())
    assert eg.evaluate(loans, loans, brief=True).disclosure.copied_rows > 0.95


def test_a_few_copied_rows_or_addresses_raise_the_alarm(synthetic, loans, remake):
    real = remake(loans, loans.nodes.assign(email=loans.nodes["id"] + "@example.org"))
    nodes = synthetic.nodes.assign(email=None)
    assert eg.evaluate(remake(synthetic, nodes), real, brief=True).disclosure.alarms == ()
    nodes.loc[:60, real.feature_columns] = real.nodes.loc[:60, real.feature_columns]
    found = eg.evaluate(remake(synthetic, nodes), real, brief=True).disclosure
    assert found.alarms == ("copied rows", "identifying values in 'email'")


def test_the_generator_discloses_nothing_against_unseen_data(halves):
    real, seen = halves
    found = eg.evaluate(eg.FairWire().fit(seen).sample(), real, seen=seen, brief=True)
    disclosure = found.disclosure
    assert (found.test_seen, disclosure.unseen_rows, disclosure.unseen_edges) == (False, True, True)
    assert max(disclosure.row_membership_auc, disclosure.edge_membership_auc) <= 0.55
    assert disclosure.synthetic_distance > 0.95 * disclosure.real_distance


def test_the_command_takes_the_roles_from_the_card(run, generator, loans_folder, tmp_path):
    generator.sample(without_sensitive=True).write(tmp_path)
    found = run("evaluate", tmp_path, "--real", loans_folder, "--json").json
    assert (found["task"], list(found["real"]["groups"])) == ("node", ["female", "male"])
    assert "--sensitive" in run("evaluate", loans_folder, "--real", loans_folder).err
