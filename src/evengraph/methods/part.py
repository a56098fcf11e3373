"""What a named method is made of. A subclass with a `name` is a method from then on.

Parts import torch only when they are run, so that listing them is quick.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from evengraph.errors import InputError, suggestion
from evengraph.methods.settings import Value, setting

if TYPE_CHECKING:
    import torch
    from numpy.random import Generator
    from torch import Tensor, nn

    from evengraph.graph.arrays import Ints, Mask
    from evengraph.methods.learner import Stages
    from evengraph.methods.teaching import Lesson, Scene, Step
    from evengraph.methods.view import View
    from evengraph.nn import GraphEncoder
    from evengraph.transforms import Transform

type Task = Literal["node", "link"]
type Need = Literal["network", "edges", "vectors", "loss"]
type Learnt = dict[str, Any]
type Term = Callable[[Step], Tensor]

TASKS: tuple[Task, ...] = ("node", "link")
LINK_DEFAULTS = {"layers": 1, "width": 128}  # the predictor that FairWire's tables use
PARTS: dict[str, type[Part]] = {}


def task_named(name: str) -> Task:
    for task in TASKS:
        if name.strip().lower().removesuffix("s") == task:
            return task
    raise InputError(f"There is no task '{name}'. {suggestion(name, TASKS)}")


@dataclass(frozen=True, kw_only=True)
class Shape:
    """The settings that every named method has."""

    layers: int = setting(2, "graph layers; 1 for links, unless a part has its own", most=16)
    width: int = setting(32, "of each layer; 128 for links, likewise", most=4096)
    activation: str = setting("relu", "after each layer", choices=("relu", "sigmoid"))
    dropout: float = setting(0.0, "after each activation", least=0, most=0.95)
    epochs: int = setting(300, "the most steps on the task")
    patience: int = setting(50, "epochs without a gain on held-out data before it stops")
    rate: float = setting(0.01, "Adam's learning rate", most=1)
    decay: float = setting(0.0, "weight decay", least=0, most=1)
    redraw: int = setting(10, "steps between draws, for parts that draw views of the graph")


@dataclass(frozen=True, kw_only=True)
class Part:
    """Its fields are its settings. It overrides the hooks that it needs."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    source: ClassVar[str] = ""
    as_published: ClassVar[bool] = False  # else reconstructed from a talk or an abstract
    tasks: ClassVar[tuple[Task, ...]] = TASKS
    strength: ClassVar[tuple[str, tuple[Value, ...]] | None] = None  # a setting, weak to strong
    defaults: ClassVar[Mapping[str, Value]] = {}  # for `Shape`

    # How it joins others
    order: ClassVar[int] = 50  # lower runs first
    sets: ClassVar[tuple[str, ...]] = ()  # what only one part of a recipe can do
    needs: ClassVar[tuple[Need, ...]] = ("network",)
    lacks: ClassVar[tuple[Need, ...]] = ()

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            PARTS[cls.name] = cls

    @property
    def needs_groups(self) -> bool:
        """Whether deciding reads the groups, which makes the model aware."""
        return False

    def transform(self) -> Transform | None:
        """How it joins `auto` and `plain`: as one change to the graph that they learn from."""
        return None

    def learn(self, view: View, rng: Generator, device: torch.device) -> Learnt:
        """Arrays worked out once from the training graph, and saved with the model."""
        return {}

    def read(self, view: View, learnt: Learnt) -> View:
        """Changes every graph that the network is given."""
        return view

    def redraw(self, view: View, rng: Generator) -> View:
        """A random view for the next few steps of training."""
        return view

    def settle(self, view: View, rng: Generator) -> View:
        """Changes the graph that decisions are made on."""
        return view

    def filter(
        self, view: View, learnt: Learnt, rng: Generator, device: torch.device
    ) -> Callable[[Tensor], Tensor] | None:
        """A linear map of the nodes, which goes before every aggregation."""
        return None

    def layer(self, inputs: int, outputs: int, *, first: bool, last: bool) -> nn.Module | None:
        """Called as `layer(x, edges)`."""
        return None

    def norm(self, width: int, group_count: int) -> nn.Module | None:
        """Called as `norm(x, groups)`, after each layer."""
        return None

    def regulariser(self, encoder: GraphEncoder) -> Tensor | float:
        """A loss on the encoder's last pass, in pre-training too."""
        return 0.0

    def pretrain(self, lesson: Lesson) -> None:
        """Trains the encoder before the task."""

    def term(self, lesson: Lesson) -> Term | None:
        """A loss for each step of the task.

        If it is a module, its weights are trained too, and it has no say in which epoch is kept.
        """
        return None

    def adapt(self, scene: Scene, encoder: GraphEncoder, epoch: int | None) -> None:
        """Changes the scene's aggregation before an epoch, or with None before deciding."""

    def choose(
        self, stages: Stages, groups: Ints, positive: int | None, judges: Mask
    ) -> int | None:
        """The checked epoch to keep, by the held-out nodes `judges`. None is the least loss."""
        return None
