from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.metrics import roc_auc_score

import evengraph as eg
from evengraph.graph.non_edges import non_edges
from evengraph.methods.links.paths import further_ends, steps_of
from evengraph.nn.pruning import largest


def ids_of(graph, pairs):
    return pd.DataFrame({"source": graph.ids[pairs[:, 0]], "target": graph.ids[pairs[:, 1]]})


def inside(graph, table):
    gender = graph.nodes.set_index("id")["gender"]
    return gender[table["source"]].to_numpy() == gender[table["target"]].to_numpy()


@pytest.fixture(scope="module")
def hidden():
    """A graph without a tenth of its edges, and those edges with as many unlinked pairs."""
    whole, rng = eg.demo_graph(1200), np.random.default_rng(1)
    edges, count = rng.permutation(whole.pairs), whole.edge_count // 10
    pairs = np.vstack([edges[:count], non_edges(whole.adjacency, count, rng)])
    graph = replace(whole.with_pairs(edges[count:]), table_format="csv")
    return graph, ids_of(whole, pairs).assign(label=np.repeat([1, 0], count))


@pytest.fixture(scope="module")
def linker(hidden):
    return eg.train(hidden[0], task="link")


@pytest.fixture(scope="module")
def lists(linker, hidden):
    return linker.recommend(hidden[0], 10)


@pytest.fixture(scope="module")
def saved(linker, hidden, tmp_path_factory):
    folder = tmp_path_factory.mktemp("links")
    hidden[0].write(folder / "graph")
    linker.save(folder / "model")
    return folder


@pytest.fixture(scope="module")
def small():
    return eg.demo_graph(200)


def test_largest_against_sorting():
    matrix = sp.random_array((50, 70), density=0.2, format="csr", dtype=np.float32, rng=0)
    kept, dense = largest(matrix, 5).toarray(), matrix.toarray()
    assert (kept == np.where(dense >= np.sort(dense)[:, [-5]], dense, 0)).all()


def test_walks_against_dense_algebra():
    adjacency = nx.to_scipy_sparse_array(nx.petersen_graph(), dtype=np.float32)
    step = adjacency.toarray() / 3
    expected = (step @ step + 0.8 * step @ step @ step) * (step + np.eye(10) == 0)
    found = further_ends(adjacency, steps_of(adjacency, 32, to_hubs=False))
    assert found.toarray() == pytest.approx(expected)


def test_scores_beat_shared_neighbours_and_the_report_is_honest(linker, hidden):
    graph, asked = hidden
    said = linker.predict(graph, asked)
    assert said[["source", "target"]].equals(asked[["source", "target"]])
    pairs = asked[["source", "target"]].to_numpy().tolist()
    baseline = [score for *_, score in nx.adamic_adar_index(graph.to_networkx(), pairs)]
    auc = roc_auc_score(asked["label"], said["score"])
    assert auc > roc_auc_score(asked["label"], baseline) + 0.05
    assert linker.held_out.auc == pytest.approx(auc, abs=0.03)
    assert said["score"].mean() == pytest.approx(0.5, abs=0.03)


def test_the_rule_closes_the_gap_on_unseen_edges(linker, hidden):
    graph, asked = hidden
    edges = asked[asked["label"] == 1]
    said = linker.predict(graph, edges)

    def gap(decisions):
        return np.ptp(decisions.groupby(inside(graph, edges)).mean())

    assert gap(said["score"] > 0.5) > 0.5
    assert gap(said["decision"]) < 0.2  # chance alone gives 0.15, with 50 edges across groups
    assert max(linker.fit.solution.gaps.values()) <= 0.01


def test_an_answer_depends_on_neither_its_batch_nor_its_direction(linker, hidden):
    graph, asked = hidden
    turned = asked.rename(columns={"source": "target", "target": "source"})[::-7]
    whole, part = (linker.predict(graph, one)[["score", "decision"]] for one in (asked, turned))
    assert part.to_numpy() == pytest.approx(whole[::-7].to_numpy())


def test_lists_are_full_and_hold_only_new_partners(lists, hidden):
    network = hidden[0].to_networkx()
    assert lists.groupby("source")["rank"].agg(list).tolist() == [list(range(1, 11))] * len(network)
    assert not lists.duplicated(["source", "target"]).any()
    pairs = zip(lists["source"], lists["target"], strict=True)
    assert not any(who == whom or network.has_edge(who, whom) for who, whom in pairs)


def test_lists_reach_across_groups_and_keep_exposure(linker, lists, hidden):
    graph = hidden[0]
    plain = replace(linker.model, settings=replace(linker.model.settings, max_gap=None))
    segregated = plain.recommend(graph, 10)
    assert inside(graph, segregated).mean() > 0.95 > 0.8 > inside(graph, lists).mean()
    assert (segregated.groupby("source")["score"].diff().dropna() <= 0).all()
    assert eg.audit(graph, pairs=lists).to_dict()["lists"]["least_exposure"] >= 0.8


def test_lists_for_some_nodes_and_from_other_candidates(linker, lists, hidden):
    graph, some = hidden[0], ["c00007", "c00003"]
    expected = lists.set_index("source").loc[some].reset_index()
    pd.testing.assert_frame_equal(linker.recommend(graph, 10, nodes=some), expected)
    offered = pd.concat([lists[["source", "target"]][:300], graph.edges[:20]])
    chosen = linker.recommend(graph, 3, candidates=offered)
    assert len(chosen) == len(chosen.merge(lists[:300], on=["source", "target"])) == 90


def test_the_commands(run, saved, linker, lists, hidden, tmp_path):
    graph, asked = hidden
    asked.to_csv(tmp_path / "pairs.csv", index=False)
    (tmp_path / "ids.txt").write_text("id\nc00001\n")
    words = "predict", saved / "model", saved / "graph", "--out", tmp_path / "said.csv", "--force"
    figures = run(*words, "--pairs", tmp_path / "pairs.csv", "--json").json
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "said.csv"), linker.predict(graph, asked))
    assert figures["decisions"]["labelled"] == len(asked)
    chosen = "--for", "c00000", "--for", tmp_path / "ids.txt"
    figures = run(*words, "--top", 10, *chosen, "--json").json["lists"]
    assert pd.read_csv(tmp_path / "said.csv")["target"].tolist() == lists["target"][:20].tolist()
    assert figures["recall"] < figures["plain"]["recall"]
    assert figures["recall_gap"]["value"] < figures["plain"]["recall_gap"]["value"]
    (tmp_path / "ids.txt").write_text("c0000l\nc00001\n")
    (tmp_path / "pairs.csv").write_text("c0000l,c0000O\nc00001,c00002\n")
    for flags, message in {
        ("--top", 3, "--for", tmp_path / "ids.txt"): "'c0000l'",
        ("--pairs", tmp_path / "pairs.csv"): "'c0000l', 'c0000O'",
        (): "either --pairs FILE or --top K",
        ("--top", 0): "between 1 and",
        ("--top", 3, "--for", "c00001,nobody"): "'nobody'",
    }.items():
        failed = run(*words, *flags)
        assert (failed.status, message in failed.err) == (2, True)


def test_the_report_shows_each_criterion(linker):
    figures = linker.to_dict()
    costs = {name: cost and cost["accuracy"] for name, cost in figures["rule"]["costs"].items()}
    assert costs["none"] > costs["opportunity"] > 0.5
    assert set(costs) == {"none", "opportunity", "parity", "both", "odds"}
    assert "50% are true edges" in str(linker)
    assert "<svg" in linker._repr_html_()


def test_the_prior_moves_the_odds_by_its_own(small):
    even, rare = (eg.train(small, task="link", method="plain", prior=one) for one in (0.5, 0.1))
    asked = small.edges[:20]
    first, second = (one.predict(small, asked)["score"].to_numpy() for one in (even, rare))
    assert second / (1 - second) == pytest.approx(first / (1 - first) / 9)


def test_no_fold_shows_or_asks_about_a_test_edge(linker):
    test, validation = linker.fit.test, linker.fit.validation
    assert not set(map(frozenset, test.pairs.tolist())) & set(
        map(frozenset, validation.pairs.tolist())
    )
    assert not test.scene.graph.adjacency[*test.pairs.T].any()


def test_no_features_lone_nodes_unknown_groups_and_a_node_linked_to_nearly_all(make):
    ring = [(node, (node + step) % 40) for node in range(40) for step in (1, 2)]
    graph = make([*ring, *((0, node) for node in range(3, 41))], g=[*"ab" * 21, None])
    trained = eg.train(graph, task="link")
    lists = trained.recommend(graph, 5)
    assert np.isfinite(lists["score"]).all()
    assert set(lists.query("source == 0")["target"]) == {41, 42}
    assert (lists.query("source > 0").groupby("source").size() == 5).all()
    assert "AUC" in str(trained)


def test_a_wide_table_finds_partners_by_a_rare_shared_value(make):
    rng, size = np.random.default_rng(0), 600
    words = rng.random((size, 300)) < 0.01
    words[np.arange(size), np.arange(size) // 2] = True
    couples = np.arange(size).reshape(-1, 2)
    columns = {f"w{at}": column for at, column in enumerate(words.T)}
    graph = make(couples[:250], g=rng.choice(["a", "b"], size), **columns)
    lists = eg.train(graph, task="link", method="plain").recommend(graph, 10, nodes=range(500, 600))
    assert (lists["target"] == lists["source"] ^ 1).sum() > 70


def test_a_method_that_reads_groups_by_name_refuses_other_names(small, remake):
    trained = eg.train(small, task="link", method="fairnorm", settings={"epochs": 5})
    renamed = remake(small, small.nodes.assign(gender=small.nodes["gender"].str[0]))
    with pytest.raises(eg.InputError, match="Spell them as in training"):
        trained.predict(renamed, small.edges)


def test_usage_errors(small, linker, hidden):
    for options, message in [
        ({"task": "edge"}, "no task 'edge'"),
        ({"time": "when"}, "for links"),
        ({"task": "link", "time": "when"}, "no column 'when'"),
        ({"task": "link", "prior": 1}, "between 0 and 1"),
    ]:
        with pytest.raises(eg.InputError, match=message):
            eg.train(small, **options)
    blind = eg.Graph.from_pandas(hidden[0].nodes.drop(columns="gender"), hidden[0].edges)
    with pytest.raises(eg.InputError, match="needs 'gender'"):
        linker.recommend(blind)


def test_scores_drift_little_when_half_as_many_edges_are_added(make):
    rng, size = np.random.default_rng(0), 1000
    popularity = rng.lognormal(size=size)
    edges = rng.choice(size, (12_000, 2), p=popularity / popularity.sum())
    groups, asked = rng.integers(2, size=size), rng.integers(size, size=(3000, 2))
    earlier, later = (make(part, g=groups) for part in (edges[:8000], edges))
    model = eg.train(earlier, task="link", method="plain")
    pairs = ids_of(later, asked[asked[:, 0] != asked[:, 1]])
    before, after = (model.predict(graph, pairs)["score"].mean() for graph in (earlier, later))
    assert after == pytest.approx(before, abs=0.06)
