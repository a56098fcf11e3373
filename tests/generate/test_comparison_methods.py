import numpy as np
import pandas as pd
import pytest
import torch

import evengraph as eg
from evengraph.generate.catalogue import GENERATORS, generator_named
from evengraph.generate.dense import DenseFairWire, GraphMaker
from evengraph.generate.schedule import Schedule
from evengraph.nn.penalties import batch_imbalance


@pytest.fixture(scope="module")
def words(make):
    """Two groups that each have their own words and nearly all their own links."""
    rng, group = np.random.default_rng(0), np.arange(80) % 2
    ends = rng.integers(80, size=(900, 2))
    ends = ends[(group[ends[:, 0]] == group[ends[:, 1]]) | (rng.random(900) < 0.03)]
    bits = {f"w{n}": rng.random(80) < np.where(group == n % 2, 0.7, 0.1) for n in range(8)}
    return make(ends, g=group, same=0, **{name: one.astype("uint8") for name, one in bits.items()})


def test_the_posterior_of_the_worked_example():
    clean, marginal = torch.tensor(0.7), torch.tensor(0.1)
    found = Schedule(3).posterior(1, clean, torch.tensor([1.0, 0.0]), marginal)
    assert found.tolist() == pytest.approx([0.7493, 0.4991], abs=1e-4)


@pytest.mark.parametrize(("groups", "expected"), [([0, 0, 1, 1], 0.16), ([0, 1, 0, 1], 0.10)])
def test_the_authors_regulariser_by_hand(groups, expected):
    groups, pairs = torch.tensor(groups), torch.triu_indices(4, 4, 1)
    chances = torch.where(groups[pairs[0]] == groups[pairs[1]], 0.8, 0.2)
    assert batch_imbalance(chances, pairs, groups).item() == pytest.approx(expected)


@pytest.mark.parametrize("method", GENERATORS)
def test_every_generator_keeps_the_contract(words, method, tmp_path):
    def fitted():
        settings = {"epochs": "2"} if hasattr(GENERATORS[method], "epochs") else {}
        return generator_named(method, settings, None, seed=3).fit(words)

    generator = fitted()
    graph = generator.sample()
    assert graph.nodes.dtypes.to_dict() == words.nodes.dtypes.to_dict()
    assert (len(graph), graph.card.method, graph.groups.names) == (80, method, ("0", "1"))
    if generator.can_save:
        generator.save(tmp_path)
        again = eg.load(tmp_path).sample()
    else:
        with pytest.raises(eg.InputError, match="real edges"):
            generator.save(tmp_path)
        again = fitted().sample()
    pd.testing.assert_frame_equal(again.nodes, graph.nodes)
    assert np.array_equal(again.pairs, graph.pairs)


def test_graphmaker_learns_the_groups_and_the_regulariser_unlearns_them(words):
    plain, fair = (kind(epochs=120).fit(words).sample() for kind in (GraphMaker, DenseFairWire))
    assert plain.edge_count == pytest.approx(words.edge_count, rel=0.3)
    assert plain.nodes.groupby("g")["w1"].mean().diff().iloc[1] > 0.3
    shares = [eg.audit(graph).structure.intra_share for graph in (plain, fair)]
    assert shares[0] > 0.75
    assert shares[1] < 0.6


def test_walks_keep_the_degrees_and_the_groups_together(words):
    graph = generator_named("walks", {}, None).fit(words).sample()
    assert graph.edge_count == pytest.approx(words.edge_count, rel=0.25)
    assert eg.audit(graph).structure.intra_share > 0.7
    assert "not for sharing" in str(graph.card)


def test_a_dense_method_refuses_before_it_allocates(make):
    graph = make(g=np.arange(200_000) % 2, x=np.arange(200_000) % 3)
    with pytest.raises(eg.InputError, match=r"needs about 9\d\d\.\d GiB for 200,000 nodes"):
        DenseFairWire().fit(graph)


@pytest.mark.parametrize(
    ("method", "settings", "fairness", "message"),
    [
        ("graphmakr", {}, None, "Did you mean 'graphmaker'"),
        ("graphmaker", {"epoch": "3"}, None, "Did you mean 'epochs'"),
        ("graphmaker", {"epochs": "many"}, None, "whole number"),
        ("graphmaker", {}, 1, "only at --fairness 0"),
        ("walks", {}, 1, "has no dial"),
    ],
)
def test_bad_settings(method, settings, fairness, message):
    with pytest.raises(eg.InputError, match=message):
        generator_named(method, settings, fairness).check_sampling(fairness, None)
