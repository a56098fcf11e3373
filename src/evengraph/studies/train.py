"""Node decisions or links within a fairness bound."""

from collections.abc import Mapping
from typing import Literal, TypedDict, Unpack, overload

from evengraph.errors import InputError
from evengraph.graph import needs
from evengraph.graph.graph import Graph
from evengraph.graph.spelling import find_column
from evengraph.measure.criteria import check_max_gap, criterion_named
from evengraph.methods.catalogue import recipe_named
from evengraph.methods.links.model import LinkSettings
from evengraph.methods.links.trainer import fit_links
from evengraph.methods.node_model import Settings
from evengraph.methods.part import task_named
from evengraph.methods.recipe import Recipe
from evengraph.methods.trainer import fit_nodes
from evengraph.nn.runtime import pick_device
from evengraph.studies.trained_links import TrainedLinks
from evengraph.studies.trained_nodes import Trained, assess_nodes


class TrainOptions(TypedDict, total=False):
    method: str | Recipe
    settings: Mapping[str, object] | None
    max_gap: float | None
    criterion: str
    aware: bool
    split: str | None
    time: str | None
    prior: float | None
    seed: int
    device: str | None


@overload
def train(
    graph: Graph, *, task: Literal["node"] = ..., **options: Unpack[TrainOptions]
) -> Trained: ...
@overload
def train(
    graph: Graph, *, task: Literal["link"], **options: Unpack[TrainOptions]
) -> TrainedLinks: ...
@overload
def train(
    graph: Graph, *, task: str, **options: Unpack[TrainOptions]
) -> Trained | TrainedLinks: ...
def train(
    graph: Graph,
    *,
    task: str = "node",
    method: str | Recipe = "auto",
    settings: Mapping[str, object] | None = None,
    max_gap: float | None = None,
    criterion: str = "opportunity",
    aware: bool = False,
    split: str | None = None,
    time: str | None = None,
    prior: float | None = None,
    seed: int = 0,
    device: str | None = None,
) -> Trained | TrainedLinks:
    """Fits the most accurate decisions whose gap by `criterion` is within `max_gap` (0.01).

    A node model is blind, unless `aware` makes the group an input. `split` names a column of
    `train`, `validation` and `test`; without it, every labelled node is held out once (for
    a named method, a fifth of them). `settings` are the method's, as `evengraph methods` lists.

    With `task="link"`, the groups compared are pairs inside a group and pairs across groups.
    `split` and `time` name columns of the edge list; with `time` the latest edges are the test.
    `prior` (0.5) is the share of true edges among the pairs that will be asked about.
    """
    task, given = task_named(task), dict(settings or {})
    if given and not isinstance(method, str):
        raise InputError("settings are for a method given by name. A Recipe holds its own.")
    recipe = recipe_named(method, given, task) if isinstance(method, str) else method
    if max_gap is not None:
        check_max_gap(max_gap)
        if not recipe.takes_rule:
            raise InputError(
                f"Method '{recipe.name}' has no rule, so it cannot keep to --max-gap. "
                "Use --method auto, or leave the bound out."
            )
    shared = recipe.name, criterion_named(criterion), recipe.max_gap if max_gap is None else max_gap
    texts = {name: str(value) for name, value in given.items()}
    needs.TRAIN.check(graph)
    on = pick_device(device)
    if task == "link":
        for_links = LinkSettings(*shared, 0.5 if prior is None else prior, time, split, seed, texts)
        return TrainedLinks(graph, fit_links(graph, recipe, for_links, on), on)
    if time is not None or prior is not None:
        raise InputError("--time and --prior are for links. Add --task link, or leave them out.")
    if split is not None:
        split = find_column(graph.nodes.columns, split, "The node table")
        graph = graph.without(split)
    asked = Settings(*shared, aware, split, seed, texts)
    return assess_nodes(graph, fit_nodes(graph, recipe, asked, on))
