"""Recipes, and the models that they make."""
