"""Opening what was saved."""

from evengraph.errors import InputError
from evengraph.generate.fairwire import FairWire
from evengraph.io.output import AnyPath
from evengraph.io.store import damaged, read_state
from evengraph.methods.node_model import NodeModel

type Saved = NodeModel | FairWire

_KINDS: dict[str, type[Saved]] = {saved.kind: saved for saved in (NodeModel, FairWire)}


def load(folder: AnyPath) -> Saved:
    """The model or generator in a folder. Nothing in the folder is run as code."""
    kind, state = read_state(folder)
    try:
        return _KINDS[kind].from_state(state)
    except (LookupError, TypeError, RuntimeError) as error:
        raise damaged(folder, error) from error


def load_as[T: Saved](folder: AnyPath, wanted: type[T]) -> T:
    saved = load(folder)
    if not isinstance(saved, wanted):
        raise InputError(
            f"{folder} holds a {saved.kind}, and this command needs a {wanted.kind}. "
            "`predict` takes what `train` saved, and `sample` what `generate --save-model` saved."
        )
    return saved
