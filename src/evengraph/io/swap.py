"""Changing several files of a folder in what others see as one step."""

import ctypes
import os
import shutil
import sys
from itertools import islice
from pathlib import Path

from evengraph.errors import InputError
from evengraph.io.scratch import uninterrupted

_MOST_LINKS = 10_000  # a folder with more entries is not just this command's


def update_folder(folder: Path, new: Path, outdated: list[str], scratch: Path) -> None:
    """Moves the files of `new` into `folder`, and removes the `outdated` ones that it lacks.

    A stand-in of hard links, already updated, takes the folder's name meanwhile, so that a kill
    leaves all the old files or all the new. Then the folder itself returns, which matters to a
    shell that stands in it. Where the system cannot do that, the files move one by one.
    """
    for entry in new.rglob("*"):
        old = folder / entry.relative_to(new)
        if old.exists() and old.is_dir() != entry.is_dir():
            raise InputError(f"{old} is in the way of the output. Move it, or choose another name.")
    outdated = [
        name for name in outdated if (folder / name).is_file() and not (new / name).exists()
    ]
    aside = scratch / "stand-in"
    ready = scratch.parent != folder and _stand_in(folder, new, outdated, aside)
    with uninterrupted():
        if ready and _exchange(aside, folder):
            _update(aside, new, outdated)
            _exchange(aside, folder)
        else:
            _update(folder, new, outdated)


def _stand_in(folder: Path, new: Path, outdated: list[str], place: Path) -> bool:
    if next(islice(folder.rglob("*"), _MOST_LINKS, None), None):
        return False
    # What lies behind a link to a folder is not a copy, and would change at once.
    if any((folder / one.relative_to(new)).is_symlink() for one in new.rglob("*/")):
        return False
    if any((folder / name).parent.is_symlink() for name in outdated):
        return False
    try:
        shutil.copytree(folder, place, symlinks=True, copy_function=os.link)
        _update(
            place, shutil.copytree(new, new.with_name("links"), copy_function=os.link), outdated
        )
    except OSError:
        return False
    return True


def _update(folder: Path, new: Path, outdated: list[str]) -> None:
    for entry in list(new.iterdir()):
        if entry.is_dir() and (folder / entry.name).is_dir():
            _update(folder / entry.name, entry, [])
        else:
            entry.replace(folder / entry.name)
    for name in outdated:
        (folder / name).unlink(missing_ok=True)


def _exchange(one: Path, other: Path) -> bool:
    """Swaps two names at once, if the system and the file system can."""
    first, second, swap, here = os.fsencode(one), os.fsencode(other), 2, -100
    library = None if sys.platform == "win32" else ctypes.CDLL(None)
    if linux := getattr(library, "renameat2", None):
        return linux(here, first, here, second, swap) == 0
    if mac := getattr(library, "renamex_np", None):
        return mac(first, second, swap) == 0
    return False
