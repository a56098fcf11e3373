"""The generators by name."""

from collections.abc import Mapping
from dataclasses import fields
from math import isfinite
from typing import Any

from evengraph.errors import InputError, suggestion
from evengraph.generate.dense import Adversarial, DenseFairWire, GraphMaker
from evengraph.generate.fairwire import FairWire
from evengraph.generate.generator import Generator
from evengraph.generate.walks import BalancedWalks
from evengraph.io.store import State

GENERATORS: dict[str, type[Generator]] = {
    one.method: one for one in (FairWire, GraphMaker, DenseFairWire, Adversarial, BalancedWalks)
}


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
    tunable = [name for name in defaults if name not in ("seed", "device", "criterion", "fairness")]
    for name, text in settings.items():
        if name not in tunable:
            hint = suggestion(name, tunable) if tunable else "It has none."
            raise InputError(f"Method '{kind.method}' has no setting '{name}'. {hint}")
        options[name] = _positive(name, text, int if isinstance(defaults[name], int) else float)
    return kind(**options)


def generator_from_state(state: State) -> Generator:
    return GENERATORS[state["method"]].from_state(state)


def _positive(name: str, text: str, number: type[int | float]) -> float:
    try:
        if isfinite(value := number(text)) and value > 0:
            return value
    except ValueError:
        pass
    raise InputError(
        f"--set {name} needs a {'whole ' * (number is int)}number above 0, not '{text}'."
    )
