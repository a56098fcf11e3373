"""The folder of a saved model or generator: JSON, safetensors and text, and never a pickle."""

import json
import re
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from evengraph.errors import InputError
from evengraph.io.output import AnyPath

FORMAT = 1
MANIFEST = "model.json"
_WEIGHTS = "weights.safetensors"

type State = dict[str, Any]


class Text(str):
    """A string in a state that gets a file of its own."""


def write_state(folder: Path, kind: str, state: State) -> None:
    """Saves nested JSON values, arrays and `Text` into `folder`, which the caller has staged."""
    arrays: dict[str, Any] = {}
    files: dict[str, bytes] = {}

    def pack(value: Any, path: str) -> Any:
        match value:
            case np.ndarray():
                arrays[path] = np.array(value, order="C")
                return {"$array": path}
            case Text():
                name = f"text-{len(files) + 1}.txt"
                files[name] = value.encode()
                return {"$text": name}
            case dict():
                return {name: pack(item, f"{path}/{name}") for name, item in value.items()}
            case list() | tuple():
                return [pack(item, f"{path}/{at}") for at, item in enumerate(value)]
            case np.generic():
                return value.item()
        return value

    packed = pack(state, "")
    files[_WEIGHTS] = safetensors.numpy.save(arrays)
    manifest = {
        "format": FORMAT,
        "kind": kind,
        "version": version("evengraph"),
        "sha256": {name: sha256(data).hexdigest() for name, data in files.items()},
        "state_sha256": _digest(packed),
        "state": packed,
    }
    files[MANIFEST] = json.dumps(manifest, indent=1, allow_nan=False).encode()
    for name, data in files.items():
        (folder / name).write_bytes(data)


def read_state(folder: AnyPath) -> tuple[str, State]:
    """The kind of thing that a folder holds, and its state."""
    folder = Path(folder)
    if not ((folder / MANIFEST).is_file() or (folder / _WEIGHTS).is_file()):
        raise InputError(
            f"{folder} has no {MANIFEST}. Give a folder that `train --out` or "
            "`generate --save-model` wrote."
        )
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] <= FORMAT:
            return manifest["kind"], _unpack(folder, manifest)
    except (ValueError, LookupError, TypeError, AttributeError, FileNotFoundError) as error:
        raise damaged(folder, error) from error
    raise InputError(
        f"{folder} was saved by a newer evengraph, in format {manifest['format']}; this one reads "
        f"up to format {FORMAT}. Upgrade evengraph."
    )


def damaged(folder: AnyPath, error: Exception) -> InputError:
    """The error for a folder that does not open. A later release may have added what it holds."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        manifest = json.loads((Path(folder) / MANIFEST).read_bytes())
        if _release(manifest["version"]) > _release(version("evengraph")):
            return InputError(
                f"{folder} was saved by a newer evengraph, {manifest['version']}, and this one "
                f"cannot open it ({error}). Upgrade evengraph."
            )
    return InputError(f"{folder} is damaged ({error}). Restore it from a copy, or fit it again.")


def _release(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)[:3]]


def _digest(packed: Any) -> str:
    return sha256(json.dumps(packed).encode()).hexdigest()


def _unpack(folder: Path, manifest: dict[str, Any]) -> State:
    # The first saved folders have no hash of their state.
    if manifest.get("state_sha256") not in (None, _digest(manifest["state"])):
        raise ValueError(f"{MANIFEST} has changed since it was saved")
    files = {name: (folder / Path(name).name).read_bytes() for name in manifest["sha256"]}
    for name, data in files.items():
        if sha256(data).hexdigest() != manifest["sha256"][name]:
            raise ValueError(f"{name} has changed since it was saved")
    arrays = safetensors.numpy.load(files[_WEIGHTS])

    def unpack(value: Any) -> Any:
        match value:
            case {"$array": name}:
                return arrays[name].copy()
            case {"$text": name}:
                return Text(files[name].decode())
            case dict():
                return {name: unpack(item) for name, item in value.items()}
            case list():
                return [unpack(item) for item in value]
        return value

    return unpack(manifest["state"])
