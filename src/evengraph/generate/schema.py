"""The shape of the user's tables, so that synthetic nodes come out in the same terms."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from evengraph.errors import InputError
from evengraph.generate.kinds import Nodes
from evengraph.generate.values import CROWD, Values
from evengraph.graph.arrays import Ints
from evengraph.graph.edges import adjacency_of
from evengraph.graph.features import kind_of, numbers_in
from evengraph.graph.graph import Graph, TableFormat
from evengraph.graph.groups import Groups
from evengraph.graph.labels import Labels
from evengraph.graph.roles import Roles
from evengraph.graph.spelling import Value, renumbered


@dataclass(frozen=True)
class Ids:
    """New ids of the real ones' type, and none of them (unless those are row numbers)."""

    dtype: str
    start: int = 0
    prefix: str | None = None

    @classmethod
    def unlike(cls, ids: pd.Index) -> Self:
        if pd.api.types.is_integer_dtype(ids):
            if ids.min() == 0 and ids.max() == len(ids) - 1:
                return cls(str(ids.dtype))
            digits = str(max(ids.max(), 1))
            start = (int(digits[0]) + 1) * 10 ** (len(digits) - 1)
            if start < 2**63 - 2**40:
                return cls(str(ids.dtype), start)
        prefix = "synthetic-"
        while ids.astype("str").str.startswith(prefix).any():
            prefix += "s"
        return cls("str", prefix=prefix)

    def draw(self, size: int) -> pd.Index:
        numbers = pd.Index(np.arange(size) + self.start)
        if self.prefix is not None:
            return self.prefix + numbers.astype("str")
        return numbers.astype(self.dtype) if numbers[-1] <= np.iinfo(self.dtype).max else numbers


@dataclass(frozen=True)
class Schema:
    size: int
    order: list[str]
    roles: Roles
    ids: Ids
    edge_columns: tuple[str, str]
    table_format: TableFormat
    features: list[Values]
    groups: list[str]
    classes: list[Value]
    positive: int | None
    # For the sensitive columns and the label: their values in each group or class, then in none.
    by_kind: dict[str, list[Values]]
    notes: list[str]

    @classmethod
    def fit(cls, graph: Graph, rng: np.random.Generator) -> tuple[Self, Nodes, Ints]:
        """The schema, the real nodes' kinds, and the levels of their features."""
        roles, table, labels = graph.roles, graph.nodes, graph.labels
        order = [name for name in table.columns if name not in roles.drop]
        taken = set(roles.taken())
        fitted = [
            Values.left_out(column) if _names_nodes(column, graph.ids) else Values.fit(column, rng)
            for name, column in table.items()
            if name not in taken
        ]
        codes = np.empty((len(graph), len(fitted)), np.uint8)
        for at, (_, levels) in enumerate(fitted):
            codes[:, at] = levels
        groups, kept_groups = _common(graph.groups.codes)
        classes, kept_classes = _common(labels.codes if labels else np.full(len(graph), -1))

        def values_by_kind(name: str, kinds: Ints, real: Ints) -> list[Values]:
            rows = [kinds == kind for kind in range(kinds.max() + 1)] + [real < 0]
            return [_kind_values(table[name][members], rng) for members in rows]

        by_kind = {
            name: values_by_kind(name, groups, graph.groups.codes) for name in roles.sensitive
        }
        names, positive = [], None
        if labels is not None and roles.label is not None:
            if len(kept_classes) < 2 or labels.positive not in (None, *kept_classes):
                raise InputError(
                    f"Label '{roles.label}' needs {CROWD} or more nodes in each of two classes, "
                    "the positive one among them, or they could be identified. Label more nodes, "
                    "or leave --label out and --drop the column."
                )
            by_kind[roles.label] = values_by_kind(roles.label, classes, labels.codes)
            names = [labels.classes[code] for code in kept_classes]
            positive = None if labels.positive is None else kept_classes.index(labels.positive)
        hidden = {
            "group": (groups != -1).sum() - graph.groups.known.sum(),
            "class": (classes != -1).sum() - (labels.known.sum() if labels else 0),
        }
        notes = [
            f"Nodes in a {kind} of under {CROWD} were treated as having none: {-count:,}."
            for kind, count in hidden.items()
            if count
        ]
        schema = cls(
            len(graph),
            order,
            replace(roles, drop=(), positive=None if positive is None else names[positive]),
            Ids.unlike(graph.ids),
            graph.edge_columns,
            graph.table_format,
            [values for values, _ in fitted],
            [graph.groups.names[code] for code in kept_groups],
            names,
            positive,
            by_kind,
            notes,
        )
        return schema, Nodes(groups, classes, np.full(len(graph), -1), graph.degrees), codes

    def table(self, nodes: Nodes, codes: Ints, rng: np.random.Generator) -> pd.DataFrame:
        """Every column but the label."""
        columns = {one.name: one.decode(codes[:, at], rng) for at, one in enumerate(self.features)}
        columns |= {name: self._by_kind(name, nodes.groups, rng) for name in self.roles.sensitive}
        if self.roles.id:
            columns[self.roles.id] = pd.Series(self.ids.draw(len(codes)))
        return pd.DataFrame(columns)

    def graph(
        self, table: pd.DataFrame, nodes: Nodes, pairs: Ints, rng: np.random.Generator
    ) -> Graph:
        labels = None
        if self.roles.label:
            table = table.assign(
                **{self.roles.label: self._by_kind(self.roles.label, nodes.labels, rng)}
            )
            labels = Labels(tuple(self.classes), nodes.labels, self.positive)
        return Graph(
            nodes=table[self.order],
            ids=self.ids.draw(len(table)),
            adjacency=adjacency_of(pairs, len(table)),
            roles=self.roles,
            groups=Groups.of(table, self.roles),
            labels=labels,
            edge_columns=self.edge_columns,
            table_format=self.table_format,
        )

    def coded(self, graph: Graph, nodes: Nodes) -> Graph:
        """The graph with this schema's own numbering of groups and classes."""
        labels = Labels(tuple(self.classes), nodes.labels, self.positive)
        return replace(graph, groups=Groups(tuple(self.groups), nodes.groups), labels=labels)

    def _by_kind(self, name: str, kinds: Ints, rng: np.random.Generator) -> pd.Series:
        parts = []
        for kind in np.unique(kinds):
            rows, values = np.flatnonzero(kinds == kind), self.by_kind[name][kind]
            sizes = values.level_counts
            levels = rng.choice(len(sizes), len(rows), p=sizes / sizes.sum())
            parts.append(values.decode(levels, rng).astype(object).set_axis(rows))
        return self.by_kind[name][0].typed(pd.concat(parts).sort_index())

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        by_kind = state["by_kind"].items()
        return replace(
            cls(**state),
            roles=Roles.of(**state["roles"]),
            ids=Ids(**state["ids"]),
            edge_columns=tuple(state["edge_columns"]),
            features=[Values(**one) for one in state["features"]],
            by_kind={name: [Values(**one) for one in values] for name, values in by_kind},
        )


def _common(codes: Ints) -> tuple[Ints, list[int]]:
    """The codes anew, with those of too few nodes turned into -1, and the codes that are kept."""
    kept = np.flatnonzero(np.bincount(codes[codes >= 0]) >= CROWD).tolist()
    return renumbered(codes, kept), kept


def _kind_values(column: pd.Series, rng: np.random.Generator) -> Values:
    """A bin with too few rows for ranges gets its mean, so that the group is not lost."""
    values = Values.fit(column, rng)[0]
    if values.form != "left out" or column.count() < CROWD or kind_of(column) != "number":
        return values
    numbers = numbers_in(column, "number")
    mean = np.nanmean(numbers).round(3 if (numbers % 1 > 0).any() else 0)
    return Values.fit(column.mask(column.notna(), mean), rng)[0]


def _names_nodes(column: pd.Series, ids: pd.Index) -> bool:
    """Whether a column holds other nodes' ids, as a referrer or a manager does."""
    if not pd.api.types.is_integer_dtype(ids):
        return bool(column.dropna().astype("str").str.strip().isin(ids).mean() > 0.5)
    span = float(ids.max()) - float(ids.min())
    if span == len(ids) - 1 and ids.min() <= 1:  # row numbers say nothing of anyone
        return False
    numbers = column.dropna()
    if kind_of(column) == "category":
        numbers = pd.to_numeric(numbers.astype(object), errors="coerce").dropna()
    if numbers.empty or not pd.api.types.is_numeric_dtype(numbers):
        return False
    # Among small ids, any age or count is also an id; but it does not spread over them.
    spread = float(numbers.max()) - float(numbers.min()) > span / 2 or numbers.min() > 10**4
    return bool(spread and numbers.isin(ids).mean() > 0.9)
