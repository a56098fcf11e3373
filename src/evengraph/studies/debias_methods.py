"""The transforms that `debias` knows, by name."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from evengraph import transforms
from evengraph.errors import InputError, suggestion
from evengraph.methods.settings import Allowed, unknown_setting
from evengraph.transforms.filters import AGGREGATIONS, DESIGNS
from evengraph.transforms.graphs import RANGES

DEFAULT = "fairaug-add"  # the one that loses nothing
TRANSFORMS: dict[str, type[Any]] = {
    "fairaug": transforms.FairAug,
    "fairaug-sample": transforms.SampleNodes,
    "fairaug-delete": transforms.DeleteEdges,
    "fairaug-add": transforms.AddEdges,
    "fairaug-mask": transforms.MaskColumns,
    "fairdrop": transforms.FairDrop,
    "fairfilter": transforms.FairFilter,
    # The steps as `train` names them.
    "sample-nodes": transforms.SampleNodes,
    "delete-edges": transforms.DeleteEdges,
    "add-edges": transforms.AddEdges,
    "mask-columns": transforms.MaskColumns,
}
_ALLOWED = {name: Allowed(least=least, most=most) for name, (least, most) in RANGES.items()} | {
    "design": Allowed(choices=DESIGNS),
    "aggregation": Allowed(choices=AGGREGATIONS),
}


def transforms_named(method: str, settings: Mapping[str, object]) -> list[transforms.Transform]:
    """`+` joins them, from left to right. A setting goes to each one that has it."""
    names = [name.strip().lower() for name in method.split("+")]
    for name in set(names) - TRANSFORMS.keys():
        raise InputError(f"There is no transform '{name}'. {suggestion(name, TRANSFORMS)}")
    kinds = [TRANSFORMS[name] for name in names]
    defaults = {one.name: one.default for kind in kinds for one in fields(kind)}
    values = {}
    for typed, given in settings.items():
        if (name := typed.strip().lower().replace("-", "_")) not in defaults:
            raise unknown_setting(method, typed, defaults)
        values[name] = _ALLOWED[name].read(name, given, defaults[name])
    return [
        kind(**{one.name: values[one.name] for one in fields(kind) if one.name in values})
        for kind in kinds
    ]
