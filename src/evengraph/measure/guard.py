"""Whether measured decisions keep to a bound."""

from dataclasses import dataclass

from evengraph.errors import InputError
from evengraph.measure.criteria import CRITERIA, GAP_WORDS, Rate
from evengraph.measure.decisions import DecisionMeasures

_ROUNDING = 1e-12  # so that 0.8 - 0.7 is within 0.1


@dataclass(frozen=True)
class Verdict:
    criterion: str | None
    max_gap: float
    checked: tuple[Rate, ...]
    exceeded: tuple[Rate, ...]
    within_noise: bool | None  # whether each exceeded gap's interval reaches down to the bound

    @property
    def passed(self) -> bool:
        return not self.exceeded


def judge(
    measures: DecisionMeasures, criterion: str | None, max_gap: float, noun: str = "node"
) -> Verdict:
    """With no criterion, whichever of the parity and opportunity gaps is defined must hold."""
    rates = CRITERIA[criterion or "both"]
    gaps = {rate: [one.gaps[rate] for one in measures.classes] for rate in rates}
    over = {
        rate: [gap for gap in found if gap.value > max_gap + _ROUNDING]
        for rate, found in gaps.items()
    }
    exceeded = tuple(rate for rate in rates if over[rate])
    checked = tuple(rate for rate in rates if measures.gap(rate).defined or rate in exceeded)
    if not exceeded and (not checked or (criterion and checked != rates)):
        rate = next(rate for rate in rates if rate not in checked)
        raise InputError(
            f"--max-gap cannot be checked: the {GAP_WORDS[rate]} is undefined, since "
            f"{str(measures.gap(rate).reason).replace('no node', f'no {noun}', 1)}. "
            "Supply what is missing, or choose another --criterion."
        )
    noise = all(gap.low <= max_gap for rate in exceeded for gap in over[rate])
    return Verdict(criterion, max_gap, checked, exceeded, noise if exceeded else None)
