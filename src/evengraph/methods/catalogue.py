"""The recipes by name."""

from collections.abc import Mapping
from dataclasses import replace

from evengraph.methods.joining import Method
from evengraph.methods.linear import Linear
from evengraph.methods.named_nodes import Named
from evengraph.methods.network import Network
from evengraph.methods.part import Task
from evengraph.methods.recipe import Recipe
from evengraph.methods.trees import Trees

AUTO = Recipe("auto", learners=(Network(), Trees(), Linear(focus=1.0)), max_gap=0.01)
PLAIN = replace(AUTO, name="plain", max_gap=None, takes_rule=False)

RECIPES = {recipe.name: recipe for recipe in (AUTO, PLAIN)}


def recipe_named(
    name: str, settings: Mapping[str, object] | None = None, task: Task = "node"
) -> Recipe:
    """`+` joins parts, in any order. `joining.methods()` has their names."""
    method = Method.named(name, settings, task)
    if method.shape is not None:
        return Recipe(method.name, (Named(method),), method=method)
    blend, *others = method.parts
    transforms = tuple(filter(None, (part.transform() for part in others)))
    return replace(RECIPES[blend.name], name=method.name, transforms=transforms, method=method)
