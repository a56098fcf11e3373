import numpy as np

from evengraph.decide.ranking import Pools, Ranking, TriedPools, fit_ranking


def test_a_lift_and_a_bonus_by_hand():
    pools = Pools(
        np.array([[0.4, 0.3, -1, 0.1]]), np.array([[0, 0, 1, 1]]), np.array([[0, 0, 1, 1]])
    )
    assert Ranking(4).places(pools).tolist() == [[0, 1, 3, -1]]
    assert Ranking(2, lift=np.log(3.5)).places(pools).tolist() == [[0, 3]]
    assert Ranking(2, bonuses=np.array([0, 0.5])).places(pools).tolist() == [[3, 0]]


def test_recall_is_evened_out_and_a_hidden_group_is_shown():
    rng, shape, shares = np.random.default_rng(0), (3000, 40), np.array([0.45, 0.45, 0.1])
    groups = rng.choice(3, shape, p=shares)
    across = groups != rng.choice(3, (shape[0], 1), p=shares)
    chances = rng.random(shape) ** 4 * np.where(across, 0.1, 1) * np.where(groups == 2, 0.1, 1)
    wanted = (np.log(chances) + rng.gumbel(size=shape)).argmax(axis=1)
    inside = ~across[np.arange(shape[0]), wanted]
    tried = TriedPools(chances, groups, across, wanted, inside.astype(int), np.ones(shape[0]))

    def measured(ranking):
        places = ranking.places(tried)
        found = (places == wanted[:, None]).any(axis=1)
        assert (found == ranking.found(tried)).all()
        weights = 1 / np.log2(np.arange(2, 7))
        shown = ((np.take_along_axis(groups, places, 1) == 2) @ weights).mean() / weights.sum()
        return found[inside].mean() - found[~inside].mean(), shown / shares[2]

    gap, exposure = measured(Ranking(5))
    assert gap > 0.3
    assert exposure < 0.3
    gap, exposure = measured(fit_ranking(5, tried, tried, shares, 0.01))
    assert abs(gap) < 0.02
    assert 0.8 <= exposure < 0.9
