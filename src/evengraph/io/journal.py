"""A folder that keeps each finished piece of long work, so that the work can resume."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evengraph.errors import InputError, listing
from evengraph.io.output import AnyPath, check_output, staged_file

_ABOUT, _ENTRIES = "compare.json", "runs"


class Journal:
    """`about` is what all entries have in common. A folder about anything else is refused.

    With `force`, a new round begins. The earlier one's entries stay until `finish`.
    """

    def __init__(self, folder: AnyPath, about: Mapping[str, Any], *, force: bool) -> None:
        self.folder, self.about = Path(folder), json.loads(json.dumps(about))
        earlier = _read(self.folder / _ABOUT)
        self.round = (earlier or {}).get("round", 0) + (force or earlier is None)
        if force or earlier is None:
            check_output(folder, folder=True, force=force)
            _write(self.folder / _ABOUT, self.about | {"round": self.round})
        elif differing := [name for name in about if earlier.get(name) != self.about[name]]:
            raise InputError(
                f"{folder} holds runs that differ from these in {listing(differing)}, and the two "
                "cannot be mixed. Choose another folder, or start afresh with --force."
            )

    def finish(self) -> None:
        for path in self.folder.glob(f"{_ENTRIES}/run-*.json"):
            if not path.name.startswith(f"run-{self.round}-"):
                path.unlink(missing_ok=True)

    def get(self, key: str) -> dict[str, Any] | None:
        return _read(self._entry(key))

    def put(self, key: str, entry: Mapping[str, Any]) -> None:
        _write(self._entry(key), entry)

    def _entry(self, key: str) -> Path:
        # `about` is in the name too, in case another comparison takes the folder over meanwhile.
        digest = hashlib.sha256(json.dumps([self.about, key], sort_keys=True).encode()).hexdigest()
        return self.folder / _ENTRIES / f"run-{self.round}-{digest[:16]}.json"


def _read(path: Path) -> dict[str, Any] | None:
    """None for a file that is missing, or that a power cut left short."""
    try:
        found = json.loads(path.read_bytes())
    except FileNotFoundError, NotADirectoryError, ValueError:
        return None
    return found if isinstance(found, dict) else None


def _write(path: Path, content: Mapping[str, Any]) -> None:
    with staged_file(path, force=True) as staged:
        staged.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
