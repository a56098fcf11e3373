"""Hidden folders for unfinished output, which outlive neither an error nor a signal for long."""

import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

_PREFIX = ".evengraph-"
_STOPS = [one for one in signal.Signals if one.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def is_scratch(path: Path) -> bool:
    return path.name.startswith(_PREFIX) and len(path.name) == len(_PREFIX) + 8


@contextmanager
def scratch_in(folder: Path, *, or_beside: bool = False) -> Iterator[Path]:
    """On the same file system as the output, so that moving is one step.

    It is locked while in use. Unlocked ones were left by a kill, and are cleared.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for place in (folder, folder.parent)[: 1 + or_beside]:
        _clear_abandoned(place)
    # By default these signals end Python on the spot, and nothing is cleaned up.
    fatal = [one for one in _STOPS if signal.getsignal(one) == signal.SIG_DFL]
    with _handled(fatal, lambda number, _: sys.exit(128 + number)), ExitStack() as held:
        scratch = Path(mkdtemp(prefix=_PREFIX, dir=folder))
        try:
            with suppress(OSError):
                held.enter_context(_locked(scratch))
            if or_beside:
                with suppress(OSError):  # a mount point, or a parent that is not ours
                    scratch = scratch.rename(folder.parent / scratch.name)
            yield scratch
        finally:
            with uninterrupted():
                shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def scratch_for(folder: Path) -> Iterator[Path]:
    """Beside an output folder where that is possible, and else inside it."""
    exists = folder.exists()
    with scratch_in(folder if exists else folder.parent, or_beside=exists) as scratch:
        yield scratch


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C and the like take effect after the block."""
    caught: list[int] = []
    try:
        with _handled(_STOPS, lambda number, _: caught.append(number)):
            yield
    finally:
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def _handled(signals: list[signal.Signals], handler: Callable[[int, Any], Any]) -> Iterator[None]:
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for one in signals:
                if signal.getsignal(one) is not None:  # else it is not Python's to restore
                    restore.callback(signal.signal, one, signal.signal(one, handler))
        yield


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system releases the lock when its process dies. Windows cannot open a folder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _clear_abandoned(folder: Path) -> None:
    for found in filter(is_scratch, folder.glob(f"{_PREFIX}*")):
        with suppress(OSError):
            if any(found.iterdir()):  # an empty one may be about to be locked
                with _locked(found):
                    shutil.rmtree(found)
