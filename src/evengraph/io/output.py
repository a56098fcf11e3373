"""Output that appears whole or not at all, and replaces nothing unasked."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from evengraph.errors import InputError
from evengraph.io.scratch import is_scratch, scratch_for, scratch_in
from evengraph.io.swap import update_folder

type AnyPath = str | os.PathLike[str]


def check_output(
    path: AnyPath, *, folder: bool, force: bool, inputs: Iterable[Path | None] = ()
) -> None:
    """Refuses an output that would lose something. Call it before long work, too."""
    path = Path(path)
    for source in filter(None, inputs):
        if path.resolve() in (source.resolve(), source.resolve().parent):
            raise InputError(f"{path} holds this command's input. Choose another place to write.")
    above = next(parent for parent in (path.absolute() / "_").parents[1:] if parent.exists())
    if not above.is_dir():
        raise InputError(f"{above} is a file, so nothing can go under it. Choose another place.")
    if not path.exists():
        return
    if path.is_dir() != folder:
        wanted, found = ("folder", "file") if folder else ("file", "folder")
        raise InputError(f"{path} is a {found}, and the output is a {wanted}. Choose another name.")
    if not force and (not folder or not all(map(is_scratch, path.iterdir()))):
        raise InputError(f"{path} already exists. Choose another name, or replace it with --force.")


@contextmanager
def staged_file(path: AnyPath, *, force: bool) -> Iterator[Path]:
    """Yields a temporary name to write to, which becomes `path` once the block succeeds."""
    path = Path(path)
    check_output(path, folder=False, force=force)
    with scratch_in(path.parent) as scratch:
        yield scratch / path.name
        _flush(scratch / path.name)
        (scratch / path.name).replace(path)


@contextmanager
def staged_folder(path: AnyPath, *, force: bool, outdates: Iterable[str] = ()) -> Iterator[Path]:
    """Yields a temporary folder to fill, whose files move to `path` once the block succeeds.

    In an existing folder, files of other names stay, except those named in `outdates`.
    """
    check_output(path, folder=True, force=force)
    path = Path(path).resolve()
    with scratch_for(path) as scratch:
        (new := scratch / "new").mkdir()
        yield new
        for file in filter(Path.is_file, new.rglob("*")):
            _flush(file)
        if path.exists():
            update_folder(path, new, list(outdates), scratch)
        else:
            new.rename(path)


def _flush(file: Path) -> None:
    """Some file systems report a full disk only now, and after a power cut keep only this."""
    with file.open("r+b") as opened:
        os.fsync(opened.fileno())
