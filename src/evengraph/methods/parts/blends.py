"""The default scorer, with and without the rule. `catalogue` holds their learners."""

from dataclasses import dataclass

from evengraph.methods.part import Part


@dataclass(frozen=True, kw_only=True)
class Plain(Part):
    name = "plain"
    summary = "A blend of trees and networks, with no rule"
    source = "evengraph"
    order, sets, needs, lacks = 0, ("blend",), (), ("network", "loss")


@dataclass(frozen=True, kw_only=True)
class Auto(Plain):
    name = "auto"
    summary = "The default: that blend, then the most accurate rule within --max-gap"
    source = "evengraph; the rule is after Menon and Williamson, FAT* 2018"
