"""The plug-in rule: a price on each group's rate, and the decision that pays best."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from evengraph.graph.arrays import Floats, Ints
from evengraph.measure.criteria import Rate

# Margins this close are ties. Two bounds at once can tie a whole group, and then only a lottery
# among its nodes meets them.
TEMPERATURE = 0.002


def weights_for(rate: Rate, chance: Floats) -> Floats:
    """How much each node counts in a rate, given its chance of having the class."""
    if rate == "selection":
        return np.ones_like(chance)
    return chance if rate == "true_positive" else 1 - chance


def worth_of(chances: Floats, positive: int | None) -> Floats:
    """The chance that each option is right. With a positive class the options are no and yes."""
    if positive is None:
        return chances
    return np.column_stack([1 - chances[:, positive], chances[:, positive]])


def classes_of(options: Ints, chances: Floats, positive: int | None) -> Ints:
    """The class that each option stands for; a no is the likeliest of the other classes."""
    if positive is None:
        return options
    others = np.where(np.arange(chances.shape[1]) == positive, -1, chances)
    return np.where(options == 1, positive, others.argmax(axis=1))


def likeliest(chances: Floats, positive: int | None) -> Ints:
    """The most accurate decisions, with no bound."""
    return classes_of(worth_of(chances, positive).argmax(axis=1), chances, positive)


def tie_breaks(ids: pd.Index, options: int, seed: int) -> Floats:
    """Gumbel noise from a hash of each id, so that no decision depends on its batch."""
    texts = ids.astype("str").to_numpy(object)
    hashed = pd.util.hash_array(texts, hash_key=f"{seed % 10**16:016}", categorize=False)
    mixed = [pd.util.hash_array(hashed + np.uint64(option)) for option in range(options)]
    uniform = ((np.column_stack(mixed) >> np.uint64(12)) + 0.5) / 2.0**52
    return -np.log(-np.log(uniform))


@dataclass(frozen=True, eq=False)
class Rule:
    """Choosing option o costs a node `weight × price` for each bounded rate of o."""

    bounded: tuple[tuple[int, Rate], ...]  # (option, rate)
    prices: Floats  # [bounded rate, group]
    positive: int | None
    seed: int

    def decide(self, chances: Floats, membership: Floats, ids: pd.Index) -> Ints:
        """`membership` is each node's chance of being in each group, known or guessed."""
        worth = worth_of(chances, self.positive)
        options = self.options(worth, membership, tie_breaks(ids, worth.shape[1], self.seed))
        return classes_of(options, chances, self.positive)

    def options(self, worth: Floats, membership: Floats, ties: Floats) -> Ints:
        lottery = TEMPERATURE * ties * self.prices.any()
        return (worth - self.costs(worth, membership) + lottery).argmax(axis=1)

    def costs(self, worth: Floats, membership: Floats) -> Floats:
        costs = np.zeros_like(worth)
        for (option, rate), prices in zip(self.bounded, self.prices, strict=True):
            costs[:, option] += weights_for(rate, worth[:, option]) * (membership @ prices)
        return costs

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        bounded = tuple((option, rate) for option, rate in state["bounded"])
        return cls(bounded, state["prices"], state["positive"], state["seed"])
