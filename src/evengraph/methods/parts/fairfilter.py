"""Fair graph filters, before every aggregation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, cast

from numpy.random import Generator

from evengraph.graph.edges import normalised_matrix
from evengraph.methods.part import Learnt, Part
from evengraph.methods.settings import setting
from evengraph.methods.view import View
from evengraph.transforms import filters

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True, kw_only=True)
class FairFilter(Part):
    name = "fairfilter"
    summary = "Before each aggregation, weakens the graph signals that tell groups apart"
    source = "Kose, Mateos and Shen, IEEE JSTSP 2024"
    strength = "budget", (0.25, 1.0, 5.0, 20.0)
    order, sets, needs = 35, ("filter",), ("network", "edges")

    design: str = setting("direct", "of the filter", choices=filters.DESIGNS)
    budget: float = setting(
        filters.BUDGET, "direct, lp: directions removed per further group", least=0
    )
    degree: int = setting(filters.ORDER, "polynomial: its degree", most=50)
    passed: float = setting(filters.PASSED, "polynomial: τ, its least mean response", most=1)

    @property
    def needs_groups(self) -> bool:
        return self.design != "polynomial"

    def learn(self, view: View, rng: Generator, device: torch.device) -> Learnt:
        if self.design != "polynomial":
            return {}
        designed = self._designed(view, rng)
        assert isinstance(designed, filters.PolynomialFilter)
        return {"coefficients": designed.coefficients}

    def filter(
        self, view: View, learnt: Learnt, rng: Generator, device: torch.device
    ) -> Callable[[torch.Tensor], torch.Tensor] | None:
        import torch

        from evengraph.nn import Aggregation

        if self.design == "polynomial":
            aggregate = Aggregation(normalised_matrix(view.adjacency), device, symmetric=True)
            weights = learnt["coefficients"].tolist()
            return partial(filters.through_polynomial, coefficients=weights, aggregate=aggregate)
        if len(set(view.groups[view.groups >= 0].tolist())) < 2:
            return None  # with one group, no signal tells groups apart
        designed = self._designed(view, rng)
        assert isinstance(designed, filters.LowRankFilter)
        on_device = partial(torch.as_tensor, dtype=torch.float32, device=device)
        basis, removed = on_device(designed.basis), on_device(designed.removed)
        return partial(filters.without_directions, basis=basis, removed=removed)

    def _designed(self, view: View, rng: Generator) -> filters.Filter:
        return filters.design_filter(
            view.adjacency,
            view.groups,
            rng,
            cast("filters.Design", self.design),
            budget=self.budget,
            order=self.degree,
            passed=self.passed,
        )
