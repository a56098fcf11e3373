"""A fitted model for links."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd
import torch
from scipy.special import expit, logit

from evengraph.decide.ranking import TriedPools
from evengraph.decide.rule import Rule, tie_breaks, worth_of
from evengraph.errors import InputError, listing
from evengraph.graph.arrays import Floats, Ints, Mask, one_hot
from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.graph.groups import Groups
from evengraph.graph.roles import Roles
from evengraph.graph.table import Table
from evengraph.io.output import AnyPath, staged_folder
from evengraph.io.pairs import PairSource, read_pairs
from evengraph.io.store import State, write_state
from evengraph.measure.links import sides_of
from evengraph.methods.links.boosted import FittedBoosted
from evengraph.methods.links.learner import FittedLink
from evengraph.methods.links.lists import Lister
from evengraph.methods.links.profiles import Profiler
from evengraph.methods.links.scene import Scene
from evengraph.methods.named_links import FittedNamedLinks
from evengraph.methods.node_model import PREDICTIONS, strangers_notes
from evengraph.nn.runtime import pick_device

_KINDS: dict[str, type[FittedLink]] = {
    fitted.kind: fitted for fitted in (FittedBoosted, FittedNamedLinks)
}


@dataclass(frozen=True)
class LinkSettings:
    """What the user asked of training."""

    method: str
    criterion: str
    max_gap: float | None
    prior: float  # the share of true edges among the pairs that will be asked about
    time: str | None
    split: str | None
    seed: int
    method_settings: dict[str, str]  # those that the user gave


@dataclass(frozen=True, eq=False, repr=False)
class LinkModel:
    kind: ClassVar[str] = "link model"

    settings: LinkSettings
    roles: Roles
    groups: tuple[str, ...]
    profiler: Profiler
    scorer: FittedLink
    ranker: FittedLink | None
    calibration: tuple[float, float]  # slope and offset on the logit, for a prior of one half
    own_scores: bool
    reads_group_names: bool  # else it matters only who is in one group with whom
    effort: float  # how many candidates the lists were tried with
    tuning_lists: TriedPools
    test_lists: TriedPools
    rule: Rule | None = None

    def __repr__(self) -> str:
        return f"<LinkModel: {self.settings}>"

    @property
    def encoder(self) -> Encoder:
        return self.profiler.encoder

    def predict(
        self, graph: Graph, pairs: PairSource, *, device: str | None = None
    ) -> pd.DataFrame:
        """`source`, `target`, `score` and `decision` (0 or 1) for `pairs`, in the order asked."""
        graph = self.adopt(graph)
        return self.answer(graph, read_pairs(pairs, graph).rows, pick_device(device))

    def recommend(
        self,
        graph: Graph,
        top: int = 10,
        *,
        nodes: Iterable[object] | None = None,
        candidates: PairSource | None = None,
        device: str | None = None,
    ) -> pd.DataFrame:
        """`source`, `target`, `rank` and `score`: a list for every node, or for the ids `nodes`.

        `candidates` are another system's pairs, to choose from in place of our own.
        """
        graph = self.adopt(graph)
        lister = self.lister(self.scene(graph), top, pick_device(device))
        return lister.lists(nodes, candidates).table()

    def adopt(self, graph: Graph) -> Graph:
        """The graph with the model's groups, and no label."""
        roles = replace(self.roles, id=None).present_in(graph.nodes.columns)
        if not roles.sensitive:
            raise InputError(
                f"A link model reads the groups, so it needs {listing(self.roles.sensitive)} in "
                "the node table. Add the column; a cell may be empty."
            )
        roles = replace(roles.found_in(Table(graph.nodes, "The node table")), id=graph.roles.id)
        groups, notes = Groups.of(graph.nodes, roles), graph.notes
        notes += strangers_notes(groups, self.groups) if self.reads_group_names else ()
        return replace(graph, roles=roles, groups=groups, labels=None, notes=notes)

    def scene(self, graph: Graph) -> Scene:
        return Scene(graph, self.profiler.read(graph))

    def lister(self, scene: Scene, top: int, device: torch.device) -> Lister:
        logits_of = (self.ranker or self.scorer).on(scene, device)
        # The saved lists number the groups as training did.
        known = Groups(self.groups, np.arange(len(self.groups)))
        codes = np.append(known.codes_among(scene.graph.groups.names), -1)
        tuning, test = (
            replace(one, groups=codes[one.groups]) for one in (self.tuning_lists, self.test_lists)
        )
        return Lister(scene, logits_of, top, self.effort, self.settings.max_gap, tuning, test)

    def chances(self, logits: Floats) -> Floats:
        """Of no link and of a link, where true edges are the share `prior` of the pairs asked."""
        slope, offset = self.calibration
        odds = slope * logits + offset + logit(self.settings.prior)
        return expit(np.column_stack([-odds, odds]))

    def scores(self, logits: Floats) -> Floats:
        return expit(logits) if self.own_scores else self.chances(logits)[:, 1]

    def decide(self, graph: Graph, pairs: Ints, logits: Floats, rule: Rule | None) -> Mask:
        worth = worth_of(self.chances(logits), 1)
        if rule is None:
            return worth[:, 1] > 0.5
        sides = one_hot(sides_of(graph.groups.codes, *pairs.T), 2)
        return rule.options(worth, sides, tie_breaks(pair_ids(graph, pairs), 2, rule.seed)) == 1

    def answer(self, graph: Graph, pairs: Ints, device: torch.device) -> pd.DataFrame:
        """For pairs of row numbers of an adopted graph."""
        logits = self.scorer.on(self.scene(graph), device)(pairs)
        return pd.DataFrame(
            {
                "source": graph.ids[pairs[:, 0]],
                "target": graph.ids[pairs[:, 1]],
                "score": self.scores(logits),
                "decision": self.decide(graph, pairs, logits, self.rule).astype(int),
            }
        )

    def save(self, folder: AnyPath, *, force: bool = False) -> None:
        with staged_folder(folder, force=force, outdates=[PREDICTIONS]) as staged:
            self.write_into(staged)

    def write_into(self, folder: Path) -> None:
        state = vars(self) | {
            "settings": asdict(self.settings),
            "roles": asdict(self.roles),
            "profiler": self.profiler.state(),
            "scorer": [self.scorer.kind, self.scorer.state()],
            "ranker": self.ranker and [self.ranker.kind, self.ranker.state()],
            "tuning_lists": vars(self.tuning_lists),
            "test_lists": vars(self.test_lists),
            "rule": self.rule and self.rule.state(),
        }
        write_state(folder, self.kind, state)

    @classmethod
    def from_state(cls, state: State) -> Self:
        def fitted(kind: str, own: State) -> FittedLink:
            return _KINDS[kind].from_state(own)

        built: State = {
            "settings": LinkSettings(**state["settings"]),
            "roles": Roles.of(**state["roles"]),
            "groups": tuple(state["groups"]),
            "profiler": Profiler.from_state(state["profiler"]),
            "scorer": fitted(*state["scorer"]),
            "ranker": state["ranker"] and fitted(*state["ranker"]),
            "tuning_lists": TriedPools(**state["tuning_lists"]),
            "test_lists": TriedPools(**state["test_lists"]),
            "rule": state["rule"] and Rule.from_state(state["rule"]),
        }
        return cls(**state | built)


def pair_ids(graph: Graph, pairs: Ints) -> pd.Index:
    """A number for each pair, from its ends' ids in either order."""
    used, ends = np.unique(pairs, return_inverse=True)
    hashes = pd.util.hash_array(graph.ids[used].astype("str").to_numpy(object))
    return pd.Index(hashes[ends].sum(axis=1))
