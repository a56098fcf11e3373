"""Which runs a comparison needs: each method, at each of its strengths, for each seed."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evengraph.errors import InputError
from evengraph.methods.catalogue import recipe_named
from evengraph.methods.joining import Method
from evengraph.methods.part import Task
from evengraph.methods.settings import unknown_setting

CONSTANT, NO_GRAPH = "constant", "mlp"
CONTROLS = CONSTANT, NO_GRAPH
USUAL: dict[Task, tuple[str, ...]] = {
    "node": ("auto", "plain", "gcn", "fairaug", "faircl", "fairnorm", "fairfilter", "fairgat"),
    "link": ("auto", "plain", "gcn", "fairwire", "fairdrop", "fairaug"),
}
_BOUNDS = (0.1, 0.03, 0.01)  # the strengths of a method that has a rule


@dataclass(frozen=True)
class Entrant:
    """A method at one strength."""

    method: str
    strength: str = ""  # in words
    settings: Mapping[str, object] = field(default_factory=dict)
    max_gap: float | None = None
    reads_groups: bool = False

    def key(self, seed: int) -> str:
        return json.dumps([self.method, self.settings, self.max_gap, seed], sort_keys=True)


def entrants(
    task: Task, names: Sequence[str], settings: Mapping[str, object], *, frontier: bool
) -> list[Entrant]:
    """The controls come first. A setting goes to every method that has it."""
    asked = [NO_GRAPH, *(name for name in names if name.strip().lower() not in ("", CONSTANT))]
    methods = {method.name: method for method in map(Method.named, asked)}
    known = [full for method in methods.values() for full in method.settings]
    for name in settings:
        if not any(_means(name, full) for full in known):
            shown = {full if "." in name else full.partition(".")[2] for full in known}
            raise unknown_setting(",".join(methods), name, sorted(shown))
    if len(asked) == 1:
        raise InputError("--methods names no method. `evengraph methods` lists them.")
    found = [Entrant(CONSTANT)]
    for method in methods.values():
        found += _strengths(task, method, settings, frontier)
    return found


def _strengths(
    task: Task, method: Method, settings: Mapping[str, object], frontier: bool
) -> list[Entrant]:
    given = {
        full: value
        for name, value in settings.items()
        for full in method.settings
        if _means(name, full)
    }
    recipe = recipe_named(method.name, given)
    recipe.require(task)
    usual = Entrant(method.name, "", given, None, recipe.needs_groups or task == "link")
    if not frontier:
        return [usual]
    if recipe.max_gap is not None:
        return [
            Entrant(method.name, f"max-gap={bound:g}", given, bound, usual.reads_groups)
            for bound in _BOUNDS
        ]
    found = {}
    for strength in method.strengths:
        varied = {full: value for full, value in strength.items() if full not in given}
        words = " ".join(f"{full.partition('.')[2]}={value}" for full, value in varied.items())
        found[words] = Entrant(method.name, words, given | varied, None, usual.reads_groups)
    return list(found.values()) or [usual]


def _means(typed: str, full: str) -> bool:
    """Whether a setting as typed, `KEY` or `PART.KEY`, is this one."""
    typed, full = (name.strip().lower().replace("-", "_") for name in (typed, full))
    return typed in (full, full.partition(".")[2])
