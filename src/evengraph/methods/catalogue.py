"""The methods by name."""

from dataclasses import replace

from evengraph.errors import InputError, suggestion
from evengraph.methods.linear import Linear
from evengraph.methods.network import Network
from evengraph.methods.recipe import Recipe
from evengraph.methods.trees import Trees

AUTO = Recipe("auto", learners=(Network(), Trees(), Linear(focus=1.0)), max_gap=0.01)
PLAIN = replace(AUTO, name="plain", max_gap=None, takes_rule=False)

RECIPES = {recipe.name: recipe for recipe in (AUTO, PLAIN)}


def recipe_named(name: str) -> Recipe:
    if name.strip().lower() not in RECIPES:
        raise InputError(f"There is no method '{name}'. {suggestion(name, RECIPES)}")
    return RECIPES[name.strip().lower()]
