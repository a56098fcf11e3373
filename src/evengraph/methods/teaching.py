"""How the parts of a named method make one network and train it, whatever the task."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import count, pairwise
from typing import Any, Literal, Protocol, Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from evengraph.errors import InputError
from evengraph.graph.arrays import Floats, Ints
from evengraph.methods.joining import Method
from evengraph.methods.part import Learnt, Part, Shape
from evengraph.methods.parts.networks import GCN
from evengraph.methods.view import View
from evengraph.nn import Aggregation, GraphEncoder, Neighbourhood, Training, fit
from evengraph.nn.convolutions import Features
from evengraph.nn.norms import recording_statistics
from evengraph.nn.runtime import fits_whole, load_weights, seeded, weights_of

_CHECK_EVERY = 5
_SEEDS = 1024  # nodes that each step samples around, where the whole graph does not fit


@dataclass(frozen=True, eq=False)
class Scene:
    """A view on a device."""

    view: View
    features: Features
    edges: Neighbourhood
    groups: Tensor

    def encode(self, encoder: GraphEncoder) -> Tensor:
        vectors = encoder(self.features, self.edges, self.groups)
        assert isinstance(vectors, Tensor)
        return vectors

    def among(self, pairs: Tensor) -> Tensor:
        """Those of the whole graph's [2, pairs] that have both ends in the view, renumbered."""
        if len(self.view) == len(self.view.ids):
            return pairs
        pairs = torch.as_tensor(self.view.places(), device=pairs.device)[pairs]
        return pairs[:, (pairs >= 0).all(dim=0)]


@dataclass(frozen=True, eq=False)
class Step:
    """One pass of the network."""

    scene: Scene
    vectors: Tensor  # from the encoder
    outputs: Tensor  # each node's logits, or for links the vectors whose dot products are logits


@dataclass(frozen=True, eq=False)
class Design:
    """A method's network for one problem: all that is saved of it, but for its weights."""

    method: Method
    learnt: dict[str, Learnt]  # by part
    inputs: int
    classes: int | None  # None for links
    group_count: int
    seed: int

    @property
    def shape(self) -> Shape:
        assert self.method.shape is not None
        return self.method.shape

    @property
    def frozen(self) -> bool:
        """Whether the task trains only the head."""
        return any("vectors" in part.lacks for part in self.method.parts)

    @property
    def width(self) -> int:
        """Of the encoder's vectors."""
        return self.shape.width if self.shape.layers else self.inputs

    def network(self) -> nn.ModuleDict:
        shape, parts = self.shape, (*self.method.parts, GCN())
        layers, norms = [], []
        for at, ends in enumerate(pairwise([self.inputs] + [shape.width] * shape.layers), 1):
            made = (part.layer(*ends, first=at == 1, last=at == shape.layers) for part in parts)
            layers.append(next(one for one in made if one is not None))
            made = (part.norm(shape.width, self.group_count) for part in parts)
            norms += [one for one in made if one is not None]
        # For links, the last layer itself gives the vectors whose dot products are the logits.
        headless = self.classes is None and not self.frozen
        activation = getattr(torch, shape.activation)
        encoder = GraphEncoder(
            layers, norms, activation, dropout=shape.dropout, linear_end=headless
        )
        head = nn.Identity() if headless else nn.Linear(self.width, self.classes or self.width)
        return nn.ModuleDict({"encoder": encoder, "head": head})

    def scene(
        self,
        view: View,
        change: Literal["redraw", "settle"],
        rng: np.random.Generator,
        device: torch.device,
    ) -> Scene:
        parts = self.method.parts
        view = reduce(lambda view, part: getattr(part, change)(view, rng), parts, view)
        filters = (part.filter(view, self.learnt[part.name], rng, device) for part in parts)
        edges = Neighbourhood.of(view.adjacency, device, next(filter(None, filters), None))
        features: Features
        if sp.issparse(view.features):
            features = Aggregation(view.features, device)
        else:
            features = torch.as_tensor(view.features, device=device).contiguous()
        return Scene(view, features, edges, torch.as_tensor(view.groups, device=device).long())

    def deciding(self, view: View, device: torch.device) -> Scene:
        """The same view always gives the same scene."""
        return self.scene(view, "settle", np.random.default_rng(self.seed), device)


def _read(method: Method, learnt: dict[str, Learnt], view: View) -> View:
    return reduce(lambda view, part: part.read(view, learnt[part.name]), method.parts, view)


@dataclass(frozen=True, eq=False)
class Taught:
    """A design with its weights."""

    design: Design
    weights: dict[str, Floats]

    @torch.no_grad()
    def outputs(self, view: View, device: torch.device) -> Floats:
        design = self.design
        with seeded(0, device):  # building a module draws random numbers
            network = load_weights(design.network().to(device), self.weights)
        encoder = network["encoder"]
        assert isinstance(encoder, GraphEncoder)
        scene = design.deciding(_read(design.method, design.learnt, view), device)
        for part in design.method.parts:
            part.adapt(scene, encoder, None)
        return network["head"](scene.encode(encoder)).cpu().numpy()

    def state(self) -> dict[str, Any]:
        method = self.design.method
        saved = {"method": method.name, "settings": method.settings, "weights": self.weights}
        return vars(self.design) | saved

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        state = dict(state)
        method = Method.named(state.pop("method"), state.pop("settings"))
        weights = state.pop("weights")
        return cls(Design(method, **state), weights)


class Objective(Protocol):
    """The task."""

    anchors: Ints  # the nodes that have something to teach

    def loss(self, step: Step) -> Tensor: ...

    def check(self, step: Step, penalty: float, taught: Taught) -> float:
        """Records the network as it is now, and returns its held-out loss plus `penalty`."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """What a part may use in training."""

    design: Design
    view: View  # the whole training graph
    encoder: GraphEncoder
    rng: np.random.Generator
    device: torch.device

    @cached_property
    def deciding(self) -> Scene:
        return self.design.deciding(self.view, self.device)

    def scenes(self) -> Callable[[], Scene]:
        """A stream that gives one scene for each step, and redraws it every few."""
        if all(type(part).redraw is Part.redraw for part in self.design.method.parts):
            return lambda: self.deciding
        draw = partial(self.design.scene, self.view, "redraw", self.rng, self.device)
        stream = (one for _ in count() for one in [draw()] * self.design.shape.redraw)
        return partial(next, stream)

    def batches(self, anchors: Ints) -> Callable[[], Scene]:
        """As `scenes`, or where the graph does not fit, a sample around some of the `anchors`."""
        design, view, rng = self.design, self.view, self.rng
        layers = design.shape.layers
        # Several copies of each layer's vectors and edge weights wait for the backward pass.
        need = 4 * layers * (6 * design.width * len(view) + 8 * view.adjacency.nnz)
        learns_edges = any(type(part).adapt is not Part.adapt for part in design.method.parts)
        if learns_edges or fits_whole(need, self.device):
            return self.scenes()

        def sample() -> Scene:
            seeds = rng.choice(anchors, min(_SEEDS, len(anchors)), replace=False)
            return design.scene(view.around(seeds, layers, rng), "redraw", rng, self.device)

        return sample

    def regulariser(self) -> Tensor | float:
        return sum(part.regulariser(self.encoder) for part in self.design.method.parts)


def teach(
    method: Method,
    view: View,
    objective: Objective,
    *,
    classes: int | None,
    seed: int,
    device: torch.device,
) -> None:
    """Trains the method's network, and shows it to `objective.check` every few epochs."""
    rng = np.random.default_rng([seed, 1])
    with seeded(seed, device):
        learnt = {part.name: part.learn(view, rng, device) for part in method.parts}
        view = _read(method, learnt, view)
        group_count = int(view.groups.max()) + 1
        design = Design(method, learnt, view.features.shape[1], classes, group_count, seed)
        network = design.network().to(device)
        encoder = network["encoder"]
        assert isinstance(encoder, GraphEncoder)
        lesson = Lesson(design, view, encoder, rng, device)
        for part in method.parts:
            part.pretrain(lesson)
        _fit_task(lesson, network, objective)


def _fit_task(lesson: Lesson, network: nn.ModuleDict, objective: Objective) -> None:
    design, encoder, head = lesson.design, lesson.encoder, network["head"]
    parts, shape = design.method.parts, design.shape
    terms = [term for part in parts if (term := part.term(lesson)) is not None]
    opponents = [term for term in terms if isinstance(term, nn.Module)]
    scenes, epochs = lesson.batches(objective.anchors), count()

    def step_on(scene: Scene, vectors: Tensor) -> Step:
        return Step(scene, vectors, head(vectors))

    def deciding_vectors() -> Tensor:
        with torch.no_grad(), recording_statistics(encoder.eval()):
            return lesson.deciding.encode(encoder)

    fixed = deciding_vectors() if design.frozen else None

    def loss() -> Tensor:
        if fixed is not None:
            step = step_on(lesson.deciding, fixed)
            return sum((term(step) for term in terms), objective.loss(step))
        scene, epoch = scenes(), next(epochs)
        for part in parts:
            part.adapt(scene, encoder, epoch)
        step = step_on(scene, scene.encode(encoder))
        total = objective.loss(step) + lesson.regulariser()
        return sum((term(step) for term in terms), total)

    def check() -> float:
        step = step_on(lesson.deciding, deciding_vectors() if fixed is None else fixed)
        if not step.outputs.isfinite().all():
            raise InputError(f"Training '{design.method.name}' diverged. Lower --set rate.")
        # Without its penalties, the best epoch would be one from before they took hold.
        penalty = sum(float(term(step)) for term in terms if term not in opponents)
        penalty += float(lesson.regulariser()) if fixed is None else 0
        return objective.check(step, penalty, Taught(design, weights_of(network)))

    patience = max(shape.patience // _CHECK_EVERY, 1)
    training = Training(shape.epochs, shape.rate, shape.decay, _CHECK_EVERY, patience)
    trained = nn.ModuleList([head if design.frozen else network, *opponents]).to(lesson.device)
    fit(trained, loss, check, training, f"Method {design.method.name}")
