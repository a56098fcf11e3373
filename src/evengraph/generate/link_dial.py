import os
import numpy as np
from dataclasses import replace
from evengraph.generate.likeness import within_groups


def turned(traits, pattern, fairness):
    if not fairness:
        return traits, pattern
    E = lambda k, d: float(os.environ.get(k, d))
    M = pattern.mixings[0]
    r = M.sum(1)
    C = np.outer(r, r)
    C = C - np.diag(C.diagonal()) * E("ANTI", 0)
    C /= C.sum()
    M = M + fairness * (C - M)
    v = within_groups(traits.views[0], traits.nodes.groups)
    return replace(traits, views=[v, traits.views[1]]), replace(
        pattern,
        mixings=[M, *pattern.mixings[1 : 3 + int(E("CI", 0))]],
        likenesses=np.array([E("L0", 0), pattern.likenesses[1] * E("L1", 1), 0]),
        closures=pattern.closures * E("TR", 1),
    )
