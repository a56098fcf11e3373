import numpy as np
import pytest
import torch

from evengraph import nn as fair
from evengraph.nn.skip_gram import skip_gram


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def blocks(groups, inside=0.8, across=0.2):
    def logits(pairs):
        first, second = groups[pairs]
        chances = torch.where(first == second, inside, across)
        # A node paired with itself, or one of unknown group, would show in the result.
        return torch.where(
            (pairs[0] == pairs[1]) | (groups[pairs] < 0).any(0), 1.0, chances
        ).logit()

    return logits


@pytest.mark.parametrize("groups", [[0, 0, 1, 1], [0, 1, 0, 1], [3, -1, 0, 0, 3]])
def test_fairwire_on_the_worked_example(groups):
    groups = torch.tensor(groups)
    assert fair.fairwire_batch_loss(blocks(groups), groups).item() == pytest.approx(0.8)
    assert fair.fairwire_loss(blocks(groups), groups).item() == pytest.approx(0.36)


def test_the_talks_form_keeps_the_whole_graphs_sizes():
    groups, sizes = torch.tensor([0, 0, 1, 1]), torch.tensor([4, 16])
    expected = abs(1.6 / 4 - 0.8 / 16) + abs(1.6 / 16 - 0.8 / 4)
    assert fair.fairwire_batch_loss(blocks(groups), groups, sizes=sizes).item() == pytest.approx(
        expected
    )


def test_the_sampled_form_against_all_pairs():
    groups = torch.tensor([0] * 10 + [1] * 19 + [2])
    vectors = torch.randn(30, 3) + 2 * groups[:, None] - 1
    chances = (vectors @ vectors.T).sigmoid().fill_diagonal_(torch.nan)
    gaps = [
        chances[own][:, own].nanmean() - chances[own][:, ~own].mean()
        for own in (groups == 0, groups == 1)
    ]
    found = fair.fairwire_loss(vectors, groups, samples=100_000)
    assert found.item() == pytest.approx(torch.stack(gaps).square().mean().item(), abs=0.005)


@pytest.mark.parametrize("groups", [[0, 0, 0], [-1, -1, -1], [0, 1, 2]])
def test_a_batch_with_nothing_to_compare_adds_nothing(groups):
    vectors = torch.randn(3, 2, requires_grad=True)
    loss = fair.fairwire_loss(vectors, torch.tensor(groups))
    loss.backward()
    assert loss.item() == 0
    assert not vectors.grad.any()


def test_covariance_is_the_weighted_gap_of_means():
    groups, logits = torch.arange(50) % 7 // 2 - 1, torch.randn(50)
    known = groups >= 0
    expected = 0
    for own in (groups[known] == k for k in range(3)):
        share = own.float().mean()
        expected += (
            share * (1 - share) * (logits[known][own].mean() - logits[known][~own].mean()).abs()
        )
    torch.testing.assert_close(fair.covariance_loss(logits, groups), expected)
    chances = torch.nn.functional.one_hot(groups[known]).float()
    torch.testing.assert_close(fair.covariance_loss(logits[known], chances), expected)


def test_individual_unfairness_on_a_path():
    outputs, path = torch.tensor([1.0, 1, 0, 0]), torch.tensor([[0, 1, 2], [1, 2, 3]])
    assert fair.individual_loss(outputs, path).item() == pytest.approx(1 / 3)
    assert fair.individual_loss(outputs, path, torch.tensor([1, 2.0, 1])).item() == 0.5


def test_the_contrastive_loss_on_orthonormal_vectors():
    found = fair.contrastive_loss(torch.eye(2), 3 * torch.eye(2), temperature=0.5)
    assert found.item() == pytest.approx(0.23954, abs=1e-5)


def test_the_adversary_learns_and_the_vectors_oppose_it():
    adversary, groups = fair.Adversary(3, 2, weight=2.0), torch.tensor([0, 1, -1, 1])
    vectors = torch.randn(4, 3, requires_grad=True)
    plain = torch.nn.functional.cross_entropy(adversary.linear(vectors), groups, ignore_index=-1)
    wanted = [vectors, adversary.linear.weight]
    ours, usual = (
        torch.autograd.grad(loss, wanted) for loss in (adversary(vectors, groups), plain)
    )
    torch.testing.assert_close(ours, (-2 * usual[0], usual[1]))


def test_skip_gram_scores_nodes_that_share_walks_highest():
    rng = np.random.default_rng(0)

    def walks():
        return rng.integers(5, size=(16, 6)) + 5 * rng.integers(4, size=(16, 1))

    vectors = skip_gram(20, walks, window=2, width=8, steps=100, device=torch.device("cpu"))
    scores, same = vectors[:20] @ vectors[20:].T, np.arange(20)[:, None] // 5 == np.arange(20) // 5
    assert scores[same].min() > scores[~same].max()
    # With five negatives, the best logit is the pointwise mutual information less log 5.
    assert scores[same].mean() == pytest.approx(np.log(4 / 5), abs=0.15)
