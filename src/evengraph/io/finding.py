"""Which files in a folder are a graph's."""

import re
from pathlib import Path

from evengraph.errors import InputError, listing
from evengraph.io.graphml import is_graphml
from evengraph.io.tables import TABLE_SUFFIXES

# A folder may hold only one of each, so a new graph outdates them all.
GRAPH_FILES = tuple(stem + suffix for stem in ("nodes", "edges") for suffix in TABLE_SUFFIXES)

_WORDS = {"nodes": "nodes?|vertices", "edges": "edges?|edgelist|links|relationships?"}


def table_in(folder: Path, stem: str) -> Path | None:
    """`nodes.*` or `edges.*`; without it, the one file that could be that table."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name[0] not in ".~")
    named = [path for path in files if path.name.lower().startswith(f"{stem}.")]
    tables = [path for path in files if path.name.lower().endswith(TABLE_SUFFIXES)]
    # A file of another kind is kept if it is the only one, for the reader to refuse by name.
    found = [path for path in named if path.name.lower() in GRAPH_FILES] or named[:1]
    found = found or [path for path in tables if _says(path, stem)]
    if not found and stem == "nodes":
        found = [
            path for path in tables if not _says(path, "edges") and ".txt" not in path.suffixes
        ]
        found += filter(is_graphml, files)
    if len(found) > 1:
        raise InputError(
            f"{folder} has {listing(path.name for path in found)}. Pick one with --{stem} FILE."
        )
    return found[0] if found else None


def _says(path: Path, stem: str) -> bool:
    return any(re.fullmatch(_WORDS[stem], word) for word in re.split("[^a-z]+", path.name.lower()))
