"""From a name such as `fairaug+fairnorm`, and settings, to the parts that they mean."""

from collections.abc import Mapping, Sequence
from dataclasses import Field, asdict, dataclass, fields
from functools import cache
from importlib import import_module
from itertools import permutations
from pkgutil import iter_modules
from typing import Any, Self

from evengraph.errors import InputError, listing, suggestion
from evengraph.methods import parts as package
from evengraph.methods.part import LINK_DEFAULTS, PARTS, TASKS, Need, Part, Shape, Task
from evengraph.methods.settings import Value, read_settings, unknown_setting

_NETWORK = "network"  # stands for `Shape` in a setting's full name
_MISMATCHES: dict[Need, tuple[str, str]] = {
    "network": ("changes a graph network or its training", "has no network that it can change"),
    "edges": ("changes how the edges are read", "reads no edges"),
    "vectors": ("changes node vectors during the task", "has fixed them by then"),
    "loss": ("needs one model trained on one loss", "blends several, trees among them"),
}


def methods() -> dict[str, type[Part]]:
    """Every method by name: those in `methods/parts`, and any other subclass of `Part`."""
    _import_parts()
    return dict(sorted(PARTS.items()))


def part_named(name: str) -> type[Part]:
    known, name = methods(), name.strip()
    if name.lower() not in known:
        raise InputError(
            f"There is no method '{name}'. {suggestion(name, known)} `evengraph methods` lists all."
        )
    return known[name.lower()]


@dataclass(frozen=True)
class Method:
    """Parts that work together, with their settings."""

    parts: tuple[Part, ...]
    shape: Shape | None  # None under `auto` and `plain`

    @classmethod
    def named(
        cls, name: str, settings: Mapping[str, object] | None = None, task: Task = "node"
    ) -> Self:
        """A setting is `KEY`, or `PART.KEY` where two parts have that key.

        `task` chooses only the defaults.
        """
        kinds = sorted(map(part_named, name.split("+")), key=lambda kind: (kind.order, kind.name))
        for first, second in permutations(kinds, 2):
            if reason := _clash(first, second):
                raise InputError(f"'{first.name}' and '{second.name}' cannot be joined: {reason}.")
        name = "+".join(kind.name for kind in kinds)
        tunable: dict[str, Sequence[Field[Any]]] = {kind.name: fields(kind) for kind in kinds}
        defaults: dict[str, Any] = dict(LINK_DEFAULTS) if task == "link" else {}
        defaults |= {key: value for kind in kinds for key, value in kind.defaults.items()}
        if not any("blend" in kind.sets for kind in kinds):
            tunable[_NETWORK] = shape_fields(kinds)
        given = _by_owner(name, tunable, settings or {})
        values = {one: read_settings(name, tunable[one], given[one]) for one in tunable}
        shape = Shape(**defaults | values[_NETWORK]) if _NETWORK in values else None
        method = cls(tuple(kind(**values[kind.name]) for kind in kinds), shape)
        if not method.tasks:
            limits = (f"'{one.name}' is for {one.tasks[0]}s" for one in kinds if not one.tasks[1:])
            raise InputError(f"No task suits '{name}': {' and '.join(limits)}.")
        return method

    @property
    def name(self) -> str:
        return "+".join(part.name for part in self.parts)

    @property
    def tasks(self) -> tuple[Task, ...]:
        # The default link scorer takes no other part.
        possible = TASKS[:1] if self.shape is None and self.parts[1:] else TASKS
        return tuple(task for task in possible if all(task in part.tasks for part in self.parts))

    @property
    def needs_groups(self) -> bool:
        return any(part.needs_groups for part in self.parts)

    @property
    def strengths(self) -> list[dict[str, Value]]:
        """Settings from weak to strong, for a frontier. Joined parts grow stronger in step."""
        scales = [(part.name, *part.strength) for part in self.parts if part.strength]
        count = max((len(values) for *_, values in scales), default=0)
        return [
            {f"{name}.{key}": values[min(at, len(values) - 1)] for name, key, values in scales}
            for at in range(count)
        ]

    @property
    def settings(self) -> dict[str, Value]:
        """All of them, by full name. With `name`, they make the same method again."""
        found = {f"{one.name}.{k}": v for one in self.parts for k, v in asdict(one).items()}
        if self.shape is not None:
            tunable = shape_fields([type(part) for part in self.parts])
            found |= {f"{_NETWORK}.{one.name}": getattr(self.shape, one.name) for one in tunable}
        return found


def shape_fields(kinds: Sequence[type[Part]]) -> list[Field[Any]]:
    """The settings of `Shape` that mean something for these parts."""
    idle = set()
    if any("network" in kind.lacks for kind in kinds):
        idle |= {"layers", "width", "activation", "dropout"}
    if all(kind.redraw is Part.redraw for kind in kinds):
        idle.add("redraw")
    return [one for one in fields(Shape) if one.name not in idle]


@cache
def _import_parts() -> None:
    for module in iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")


def _clash(first: type[Part], second: type[Part]) -> str | None:
    if first is second:
        return "name each part once"
    if shared := [job for job in first.sets if job in second.sets]:
        return f"both set the {shared[0]}, so choose one"
    if "blend" in second.sets and first().transform() is not None:
        return None
    for need in first.needs:
        if need in second.lacks:
            wants, cannot = _MISMATCHES[need]
            return f"'{first.name}' {wants}, and '{second.name}' {cannot}"
    return None


def _by_owner(
    method: str, tunable: Mapping[str, Sequence[Field[Any]]], settings: Mapping[str, object]
) -> dict[str, dict[str, object]]:
    full = [(owner, one.name) for owner, found in tunable.items() for one in found]
    given: dict[str, dict[str, object]] = {owner: {} for owner in tunable}
    for name, value in settings.items():
        asked, _, key = name.strip().lower().replace("_", "-").rpartition(".")
        key = key.replace("-", "_")
        owners = [owner for owner, known in full if known == key and asked in ("", owner)]
        if not owners:
            raise unknown_setting(
                method, name, [".".join(one) if asked else one[1] for one in full]
            )
        if owners[1:]:
            raise InputError(
                f"Several parts of '{method}' have a setting '{key}'. "
                f"Name one of {listing(f'{owner}.{key}' for owner in owners)}."
            )
        given[owners[0]][key] = value
    return given
