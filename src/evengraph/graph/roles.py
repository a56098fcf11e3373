"""What each column of the node table is for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypedDict, Unpack

from evengraph.errors import InputError
from evengraph.graph.spelling import Value, key, match_column, plain
from evengraph.graph.table import Table


class RoleOptions(TypedDict, total=False):
    """The keywords that every way of making a graph takes."""

    sensitive: str | Sequence[str]
    label: str | None
    positive: Value | None
    unlabelled: Value | None
    id: str | None
    bins: Mapping[str, Sequence[float]]
    drop: str | Sequence[str]
    source: str | None
    target: str | None


@dataclass(frozen=True)
class Roles:
    sensitive: tuple[str, ...] = ()
    label: str | None = None
    positive: Value | None = None
    unlabelled: Value | None = None
    id: str | None = None
    bins: dict[str, tuple[float, ...]] = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    source: str | None = None
    target: str | None = None

    @classmethod
    def of(cls, **options: Unpack[RoleOptions]) -> Self:
        def several(names: str | Sequence[str]) -> tuple[str, ...]:
            return (names,) if isinstance(names, str) else tuple(names)

        def value(given: Value | None) -> Value | None:
            return None if given is None else plain(given)

        unknown = options.keys() - RoleOptions.__annotations__.keys()
        if unknown:
            raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
        return cls(
            sensitive=several(options.get("sensitive", ())),
            label=options.get("label"),
            positive=value(options.get("positive")),
            unlabelled=value(options.get("unlabelled")),
            id=options.get("id"),
            bins={
                name: tuple(sorted({float(cut) for cut in cuts}))
                for name, cuts in options.get("bins", {}).items()
            },
            drop=several(options.get("drop", ())),
            source=options.get("source"),
            target=options.get("target"),
        )

    def over(self, usual: Roles) -> Roles:
        """These roles, and where they are silent the `usual` ones. Dropped columns add up."""
        named = {key(name) for name in self.taken()}

        def free(*names: str | None) -> tuple[str, ...]:
            return tuple(name for name in names if name and key(name) not in named)

        sensitive = self.sensitive or free(*usual.sensitive)
        label = self.label or next(iter(free(usual.label)), None)
        values = usual if label and usual.label and key(label) == key(usual.label) else Roles()
        cut = {key(name) for name in sensitive} - {key(name) for name in self.bins}
        return replace(
            self,
            sensitive=sensitive,
            label=label,
            positive=values.positive if self.positive is None else self.positive,
            unlabelled=values.unlabelled if self.unlabelled is None else self.unlabelled,
            id=self.id or next(iter(free(usual.id)), None),
            bins={name: cuts for name, cuts in usual.bins.items() if key(name) in cut} | self.bins,
            drop=self.drop + free(*usual.drop),
        )

    def id_column(self, table: Table) -> str | None:
        return table.column(self.id) if self.id else match_column(table.frame.columns, "id")

    def found_in(self, table: Table) -> Roles:
        """These roles, with each column spelt as the table spells it."""
        roles = Roles(
            sensitive=tuple(dict.fromkeys(map(table.column, self.sensitive))),
            label=table.column(self.label) if self.label else None,
            positive=self.positive,
            unlabelled=self.unlabelled,
            id=self.id_column(table),
            bins={table.column(name): cuts for name, cuts in self.bins.items()},
            drop=tuple(dict.fromkeys(map(table.column, self.drop))),
            source=self.source,
            target=self.target,
        )
        roles._check()
        return roles

    def present_in(self, columns: Collection[str]) -> Roles:
        """The roles that a later table still fills. It may lack the groups and the label."""
        grouped = all(match_column(columns, name) for name in self.sensitive)
        return replace(
            self,
            sensitive=self.sensitive if grouped else (),
            bins=self.bins if grouped else {},
            id=None if self.id and key(self.id) == "id" else self.id,
            drop=tuple(name for name in self.drop if match_column(columns, name)),
            label=None,  # its classes are the model's, whatever this table happens to hold
            unlabelled=None,
        )

    def taken(self) -> list[str]:
        """The columns that are not features."""
        return [name for name in (self.id, self.label, *self.sensitive, *self.drop) if name]

    def _check(self) -> None:
        taken = self.taken()
        for name in taken:
            if taken.count(name) > 1:
                raise InputError(
                    f"Column '{name}' has two roles. Name it in only one of --id, --sensitive, "
                    "--label and --drop."
                )
        for name in self.bins.keys() - set(self.sensitive):
            raise InputError(f"--bins cuts a sensitive column into groups; '{name}' is not one.")
        if self.label is None and self.unlabelled is not None:
            raise InputError("--unlabelled names a value of the label. Add --label COLUMN.")
