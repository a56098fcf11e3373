"""A fitted model for node decisions."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import torch

from evengraph.decide.rule import Rule, likeliest, worth_of
from evengraph.errors import InputError, listing
from evengraph.graph.arrays import Floats, Ints, one_hot
from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.graph.groups import Groups
from evengraph.graph.labels import Labels
from evengraph.graph.roles import Roles
from evengraph.graph.spelling import Value, match_column
from evengraph.graph.splits import TEST, parts_in
from evengraph.graph.table import Table
from evengraph.io.output import AnyPath, staged_folder
from evengraph.io.store import State, write_state
from evengraph.methods.inputs import Inputs, Reader
from evengraph.methods.scorer import Scorer
from evengraph.nn.runtime import pick_device

PREDICTIONS = "predictions.csv"
_MOST_STRANGERS = 0.1  # more nodes than this in new groups means that the names changed


@dataclass(frozen=True)
class Settings:
    """What the user asked of training."""

    method: str
    criterion: str
    max_gap: float | None
    aware: bool
    split: str | None
    seed: int
    method_settings: dict[str, Any] = field(default_factory=dict)  # those that the user gave


@dataclass(frozen=True, eq=False, repr=False)
class NodeModel:
    kind: ClassVar[str] = "node model"

    settings: Settings
    roles: Roles
    groups: tuple[str, ...]
    classes: tuple[Value, ...]
    positive: int | None
    reader: Reader
    scorer: Scorer
    guesser: Scorer | None = None  # of the group, for a blind rule
    rule: Rule | None = None

    def __repr__(self) -> str:
        return f"<NodeModel of '{self.roles.label}': {self.settings}>"

    @property
    def encoder(self) -> Encoder:
        return self.reader.encoder

    def predict(self, graph: Graph, *, device: str | None = None) -> pd.DataFrame:
        """`id`, `score` and `decision` for every node. The columns' roles are the model's."""
        graph = self.adopt(graph)
        return self.table(graph.ids, *self.decide(graph, pick_device(device)))

    def adopt(self, graph: Graph) -> Graph:
        """The graph with the model's groups and classes, as far as it has those columns."""
        table = Table(graph.nodes, "The node table")
        roles = replace(self.roles, id=None).present_in(graph.nodes.columns).found_in(table)
        if self.settings.aware and not roles.sensitive:
            how = "--aware" if self.reader.groups else f"--method {self.settings.method}"
            raise InputError(
                f"This model was trained with {how}, so it needs {listing(self.roles.sensitive)} "
                "in the node table. Add the column, or train a blind model."
            )
        labels = Labels(self.classes, np.full(len(graph), -1), self.positive)
        if label := match_column(graph.nodes.columns, self.roles.label or ""):
            labels = labels.of_later(graph.nodes[label], self.roles.unlabelled)
        roles = replace(roles, id=graph.roles.id, label=label)
        groups, notes = Groups.of(graph.nodes, roles), graph.notes
        notes += strangers_notes(groups, self.groups) if self.settings.aware else ()
        return replace(graph, roles=roles, groups=groups, labels=labels, notes=notes)

    def decide(self, graph: Graph, device: torch.device) -> tuple[Floats, Ints]:
        """The chances and the decided classes on an adopted graph."""
        inputs = self.reader.read(graph)
        chances = self.scorer.chances(inputs, visible_labels(graph, self.settings.split), device)
        if self.rule is None:
            return chances, likeliest(chances, self.positive)
        membership = self.membership(graph, inputs, device)
        return chances, self.rule.decide(chances, membership, graph.ids)

    def membership(self, graph: Graph, inputs: Inputs, device: torch.device) -> Floats:
        """Each node's chance of each group: guessed from its inputs, unless the model is aware."""
        if self.guesser is None:
            return one_hot(graph.groups.codes_among(self.groups), len(self.groups))
        return self.guesser.guess(inputs, device)

    def table(self, ids: pd.Index, chances: Floats, decisions: Ints) -> pd.DataFrame:
        """The score is the chance of the positive class; with none, that of the decided class."""
        worth = worth_of(chances, self.positive)
        scores = worth[np.arange(len(ids)), decisions if self.positive is None else 1]
        values = pd.Series(self.classes).take(decisions).array
        return pd.DataFrame({"id": ids, "score": scores, "decision": values})

    def save(self, folder: AnyPath, *, force: bool = False) -> None:
        with staged_folder(folder, force=force, outdates=[PREDICTIONS]) as staged:
            self.write_into(staged)

    def write_into(self, folder: Path) -> None:
        state = vars(self) | {
            "settings": asdict(self.settings),
            "roles": asdict(self.roles),
            "reader": self.reader.state(),
            "scorer": self.scorer.state(),
            "guesser": self.guesser and self.guesser.state(),
            "rule": self.rule and self.rule.state(),
        }
        write_state(folder, self.kind, state)

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(
            Settings(**state["settings"]),
            Roles.of(**state["roles"]),
            tuple(state["groups"]),
            tuple(state["classes"]),
            state["positive"],
            Reader.from_state(state["reader"]),
            Scorer.from_state(state["scorer"]),
            state["guesser"] and Scorer.from_state(state["guesser"]),
            state["rule"] and Rule.from_state(state["rule"]),
        )


def visible_labels(graph: Graph, split: str | None) -> Ints:
    """The labels that a model may read: all but those that a split column marks as test."""
    assert graph.labels is not None
    column = split and match_column(graph.nodes.columns, split)
    if not column:
        return graph.labels.codes
    return np.where(parts_in(graph.nodes[column]) == TEST, -1, graph.labels.codes)


def strangers_notes(groups: Groups, known: tuple[str, ...]) -> tuple[str, ...]:
    """For a model that reads the groups by name. Many nodes in other groups are an error."""
    strangers = groups.known & (groups.codes_among(known) < 0)
    if not strangers.any():
        return ()
    names = listing(groups.names[code] for code in np.unique(groups.codes[strangers]))
    problem = f"The model knows the groups {listing(known)}, and not {names}"
    if strangers.mean() > _MOST_STRANGERS:
        raise InputError(f"{problem}. Spell them as in training, or train again.")
    return (f"{problem}: {strangers.sum():,} nodes are decided as of unknown group.",)
