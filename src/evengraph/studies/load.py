"""Opening what was saved."""

from collections.abc import Callable

from evengraph.errors import InputError
from evengraph.generate.catalogue import generator_from_state
from evengraph.generate.generator import Generator
from evengraph.io.output import AnyPath
from evengraph.io.store import State, damaged, read_state
from evengraph.methods.links.model import LinkModel
from evengraph.methods.node_model import NodeModel

type Saved = NodeModel | LinkModel | Generator

_KINDS: dict[str, Callable[[State], Saved]] = {
    NodeModel.kind: NodeModel.from_state,
    LinkModel.kind: LinkModel.from_state,
    Generator.kind: generator_from_state,
}


def load(folder: AnyPath) -> Saved:
    """The model or generator in a folder. Nothing in the folder is run as code."""
    kind, state = read_state(folder)
    try:
        return _KINDS[kind](state)
    except (LookupError, TypeError, RuntimeError) as error:
        raise damaged(folder, error) from error


def load_model(folder: AnyPath) -> NodeModel | LinkModel:
    saved = load(folder)
    if isinstance(saved, Generator):
        raise _other_kind(folder, saved, "model")
    return saved


def load_generator(folder: AnyPath) -> Generator:
    saved = load(folder)
    if not isinstance(saved, Generator):
        raise _other_kind(folder, saved, Generator.kind)
    return saved


def _other_kind(folder: AnyPath, saved: Saved, wanted: str) -> InputError:
    return InputError(
        f"{folder} holds a {saved.kind}, and this command needs a {wanted}. `predict` takes what "
        "`train` saved, and `sample` what `generate --save-model` saved."
    )
