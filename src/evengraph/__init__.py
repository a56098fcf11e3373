"""Fair machine learning on graphs: audit bias, train within a bound, share a synthetic graph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evengraph.decide.stream import FairStream as FairStream
    from evengraph.errors import InputError as InputError
    from evengraph.generate.fairwire import FairWire as FairWire
    from evengraph.graph.demo import demo_graph as demo_graph
    from evengraph.graph.graph import Graph as Graph
    from evengraph.io.folders import read_graph as read_graph
    from evengraph.studies.audit import audit as audit
    from evengraph.studies.compare import compare as compare
    from evengraph.studies.debias import debias as debias
    from evengraph.studies.evaluate import evaluate as evaluate
    from evengraph.studies.load import load as load
    from evengraph.studies.partition import partition as partition
    from evengraph.studies.train import train as train

# Each name is imported on first use, so that `--help` loads no pandas and `audit` no torch.
_HOMES = {
    "FairStream": "decide.stream",
    "FairWire": "generate.fairwire",
    "Graph": "graph.graph",
    "InputError": "errors",
    "audit": "studies.audit",
    "compare": "studies.compare",
    "debias": "studies.debias",
    "demo_graph": "graph.demo",
    "evaluate": "studies.evaluate",
    "load": "studies.load",
    "partition": "studies.partition",
    "read_graph": "io.folders",
    "train": "studies.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
