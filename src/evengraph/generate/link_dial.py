"""The fairness dial for links.

Mixing the groups is not enough: a model never sees them, and learns from which group a node looks
like. So both move to chance, while most of the likeness that groups do not explain is kept.
"""

from dataclasses import replace

import numpy as np

from evengraph.generate.pattern import Pattern

# Triangles teach a model to trust whatever varies most among neighbours, the groups included.
_TRIANGLES_GIVEN_UP = 0.42
# Even beyond the groups' means, like nodes tend to share a group, and a model finds that out.
_LIKENESS_GIVEN_UP = 0.25


def turned(pattern: Pattern, fairness: float) -> Pattern:
    """The pattern of a graph that teaches a link model less about the groups."""
    if not fairness:
        return pattern
    # Circles and the learnt likeness are made of the groups, so they no longer guide the wiring.
    likenesses = {name: mean for name, mean in pattern.likenesses.items() if name != "learnt"}
    mixings = {name: shares for name, shares in pattern.mixings.items() if name != "circle"}
    likenesses["apparent group"] *= 1 - fairness
    likenesses["beyond group"] *= 1 - fairness * _LIKENESS_GIVEN_UP
    real = mixings["group"]
    mixings["group"] = real + fairness * (np.outer(real.sum(axis=0), real.sum(axis=0)) - real)
    closures = pattern.closures * (1 - fairness * _TRIANGLES_GIVEN_UP)
    return replace(pattern, likenesses=likenesses, closures=closures, mixings=mixings)
