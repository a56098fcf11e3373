"""How much memory work may use."""

import os
from math import isfinite

import psutil

from evengraph.errors import InputError

GIB = 2**30
VARIABLE = "EVENGRAPH_MEMORY"


def allowed_bytes() -> float:
    """The machine's memory, unless the environment gives another figure, in GiB."""
    text = os.environ.get(VARIABLE)
    if not text:
        return float(psutil.virtual_memory().total)
    try:
        if isfinite(size := float(text)) and size > 0:
            return size * GIB
    except ValueError:
        pass
    raise InputError(f"{VARIABLE} is '{text}'. Set it to a number of GiB, such as 8, or unset it.")


def require_memory(need: float, work: str, remedy: str) -> None:
    if need > (allowed := allowed_bytes()):
        raise InputError(
            f"{work} needs at least {need / GIB:,.2f} GiB of memory, and {allowed / GIB:,.2f} is "
            f"allowed (all of this machine's, unless {VARIABLE} sets another figure). {remedy}"
        )
