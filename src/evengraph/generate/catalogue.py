"""The generators by name."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from evengraph.errors import InputError, suggestion
from evengraph.generate.dense import Adversarial, DenseFairWire, GraphMaker
from evengraph.generate.fairwire import FairWire
from evengraph.generate.generator import Generator
from evengraph.generate.walks import BalancedWalks
from evengraph.io.store import State
from evengraph.methods.settings import read_settings

GENERATORS: dict[str, type[Generator]] = {
    one.method: one for one in (FairWire, GraphMaker, DenseFairWire, Adversarial, BalancedWalks)
}
_OWN_FLAGS = ("seed", "device", "criterion", "fairness")


def generator_named(
    method: str, settings: Mapping[str, str], fairness: float | None, **options: Any
) -> Generator:
    """`settings` are numbers as typed. `fairness` goes to methods that need it while fitting."""
    kind = GENERATORS.get(method.strip().lower())
    if kind is None:
        raise InputError(f"There is no method '{method}'. {suggestion(method, GENERATORS)}")
    defaults = {one.name: one.default for one in fields(kind)}
    options = {name: value for name, value in options.items() if value is not None}
    for name in options.keys() - defaults.keys():
        raise InputError(f"Method '{kind.method}' takes no --{name}. Use --method fairwire.")
    if fairness is not None and "fairness" in defaults:
        options["fairness"] = fairness
    tunable = [one for one in fields(kind) if one.name not in _OWN_FLAGS]
    return kind(**options | read_settings(kind.method, tunable, settings))


def generator_from_state(state: State) -> Generator:
    return GENERATORS[state["method"]].from_state(state)
