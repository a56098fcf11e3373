"""The fairness criteria, and the rates that each keeps together."""

from typing import Literal

from evengraph.errors import InputError, suggestion

type Rate = Literal["selection", "true_positive", "false_positive"]

CRITERIA: dict[str, tuple[Rate, ...]] = {
    "opportunity": ("true_positive",),
    "parity": ("selection",),
    "both": ("selection", "true_positive"),
    "odds": ("true_positive", "false_positive"),
}
GAP_NAMES: dict[Rate, str] = {
    "selection": "parity_gap",
    "true_positive": "opportunity_gap",
    "false_positive": "false_positive_gap",
}
GAP_WORDS: dict[Rate, str] = {
    "selection": "parity gap",
    "true_positive": "opportunity gap",
    "false_positive": "false-positive gap",
}


def criterion_named(name: str) -> str:
    if name.strip().lower() not in CRITERIA:
        raise InputError(f"There is no criterion '{name}'. {suggestion(name, CRITERIA)}")
    return name.strip().lower()


def check_max_gap(max_gap: float) -> None:
    if not 0 <= max_gap <= 1:
        raise InputError(
            f"--max-gap {max_gap:g} is not between 0 and 1. It is a fraction: 0.01 is one point."
        )
