"""Output that appears whole or not at all, and replaces nothing unasked."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from evengraph.errors import InputError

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
    if not force and (not folder or any(path.iterdir())):
        raise InputError(f"{path} already exists. Choose another name, or replace it with --force.")


@contextmanager
def staged_file(path: AnyPath, *, force: bool) -> Iterator[Path]:
    """Yields a temporary name to write to, which becomes `path` once the block succeeds."""
    path = Path(path)
    check_output(path, folder=False, force=force)
    with _scratch(path.parent) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def staged_folder(path: AnyPath, *, force: bool, outdates: Iterable[str] = ()) -> Iterator[Path]:
    """Yields a temporary folder to fill, whose files move to `path` once the block succeeds.

    In an existing folder, files of other names stay, except those named in `outdates`.
    """
    path = Path(path)
    check_output(path, folder=True, force=force)
    with _scratch(path if path.exists() else path.parent) as scratch:
        (new := scratch / "new").mkdir()
        yield new
        for name in outdates:
            if (path / name).is_file() and not (new / name).exists():
                (path / name).unlink()
        _move_in(new, path)


def _move_in(new: Path, path: Path) -> None:
    if not (new.is_dir() and path.is_dir()):
        new.replace(path)
        return
    for entry in list(new.iterdir()):
        _move_in(entry, path / entry.name)


@contextmanager
def _scratch(beside: Path) -> Iterator[Path]:
    """On the same file system as the output, so that moving is one step."""
    beside.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".evengraph-", dir=beside) as name:
        yield Path(name)
