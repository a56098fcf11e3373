"""Settings of methods and generators: the fields of a dataclass, given as typed after `--set`."""

from collections.abc import Collection, Mapping
from dataclasses import Field, dataclass, field
from math import inf, isfinite
from typing import Any

from evengraph.errors import InputError, suggestion

type Value = int | float | str


@dataclass(frozen=True)
class Allowed:
    """By default, any number above 0."""

    about: str = ""
    least: float | None = None
    most: float = inf
    choices: tuple[str, ...] = ()

    def read(self, name: str, given: object, default: object) -> Value:
        text = str(given).strip()
        if self.choices:
            if text.lower() not in self.choices:
                raise InputError(
                    f"--set {name} cannot be '{text}'. {suggestion(text, self.choices)}"
                )
            return text.lower()
        whole = isinstance(default, int)
        try:
            value = int(text) if whole else float(text)
            high_enough = value > 0 if self.least is None else value >= self.least
            if isfinite(value) and high_enough and value <= self.most:
                return value
        except ValueError, OverflowError:
            pass
        low = "above 0" if self.least is None else f"from {self.least:g}"
        high = f" to {self.most:g}" if self.most < inf else " up" * (self.least is not None)
        raise InputError(
            f"--set {name} needs a {'whole ' * whole}number {low}{high}, not '{text}'."
        )


def setting[T](
    default: T,
    about: str,
    *,
    least: float | None = None,
    most: float = inf,
    choices: tuple[str, ...] = (),
) -> T:
    """A dataclass field that users may set. A number must be above 0, unless `least` is given."""
    return field(default=default, metadata={"allowed": Allowed(about, least, most, choices)})


def allowed(one: Field[Any]) -> Allowed:
    return one.metadata.get("allowed", Allowed())


def read_settings(
    method: str, tunable: Collection[Field[Any]], given: Mapping[str, object]
) -> dict[str, Any]:
    by_name = {one.name: one for one in tunable}
    for name in given.keys() - by_name.keys():
        raise unknown_setting(method, name, by_name)
    return {
        name: allowed(by_name[name]).read(name, value, by_name[name].default)
        for name, value in given.items()
    }


def unknown_setting(method: str, name: str, known: Collection[str]) -> InputError:
    hint = suggestion(name, known) if known else "It has none."
    return InputError(f"Method '{method}' has no setting '{name}'. {hint}")
