"""Methods on the same splits, beside controls, with each one's strength chosen on validation."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from evengraph.errors import InputError
from evengraph.graph.graph import Graph
from evengraph.io.journal import Journal
from evengraph.io.output import AnyPath, staged_file
from evengraph.io.tables import write_table
from evengraph.measure.columns import Telltale, find_leaks
from evengraph.measure.criteria import CRITERIA, GAP_NAMES, criterion_named
from evengraph.methods.part import task_named
from evengraph.nn.runtime import pick_device
from evengraph.progress import say
from evengraph.report.document import Document
from evengraph.report.graph import graph_figures
from evengraph.report.provenance import Provenance, table_hash
from evengraph.report.result import Result
from evengraph.studies import compare_view
from evengraph.studies.compare_plan import CONTROLS, USUAL, Entrant, entrants
from evengraph.studies.compare_trials import Figures, LinkTrial, NodeTrial, Trial
from evengraph.studies.workers import Workers

RESULTS, REPORT = "results.csv", "report.html"
_TRIALS: dict[str, type[Trial]] = {"node": NodeTrial, "link": LinkTrial}
_NOT_FIGURES = ("method", "strength", "seed", "chosen", "reads_groups", "error")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    graph: Graph
    task: str
    criterion: str
    split: str | None
    settings: Mapping[str, object]
    seeds: range
    runs: pd.DataFrame  # a row for each method, strength and seed, as in results.csv
    resumed: int  # how many of them an earlier call had finished
    leaks: list[Telltale]

    @property
    def failures(self) -> pd.DataFrame:
        return self.runs.loc[self.runs["error"] != "", ["method", "strength", "seed", "error"]]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By method, each test figure's `mean` and `std` over the seeds' chosen runs."""
        return _over_seeds(self.runs[self.runs["chosen"]], ["method"])

    @cached_property
    def frontier(self) -> pd.DataFrame:
        """The same by method and strength, from weak to strong."""
        return _over_seeds(self.runs[self.runs["error"] == ""], ["method", "strength"])

    def document(self) -> Document:
        return compare_view.document(self)

    def provenance(self) -> Provenance:
        settings = {
            "task": self.task,
            "methods": list(self.runs["method"].unique()),
            "criterion": self.criterion,
            "split": self.split,
            "set": self.settings,
            "seeds": len(self.seeds),
        }
        return Provenance({"Graph": self.graph}, settings, self.seeds.start)

    def figures(self) -> dict[str, Any]:
        def spread(row: pd.Series) -> dict[str, Any]:
            return {name: row[name].to_dict() for name in row.index.unique(0)}

        chosen, methods = self.runs[self.runs["chosen"]], {}
        for name, row in self.summary.iterrows():
            own, points = chosen[chosen["method"] == name], self.frontier.loc[name].iterrows()
            methods[name] = {
                "control": name in CONTROLS,
                "reads_groups": own["reads_groups"].iloc[0],
                "chosen": dict(zip(own["seed"], own["strength"], strict=True)),
                **spread(row),
                "frontier": [{"strength": strength} | spread(one) for strength, one in points],
            }
        return {
            **graph_figures(self.graph),
            "task": self.task,
            "criterion": self.criterion,
            "seeds": list(self.seeds),
            "runs": len(self.runs),
            "resumed": self.resumed,
            "methods": methods,
            "failures": self.failures.to_dict("records"),
            "leaks": list(map(asdict, self.leaks)),
        }


def compare(
    graph: Graph,
    methods: str | Sequence[str] | None = None,
    *,
    task: str = "node",
    seeds: int = 3,
    settings: Mapping[str, object] | None = None,
    criterion: str = "opportunity",
    frontier: bool = True,
    split: str | None = None,
    out: AnyPath | None = None,
    force: bool = False,
    workers: int = 1,
    ray: str | None = None,
    seed: int = 0,
    device: str | None = None,
) -> Comparison:
    """Trains each method at each of its strengths (or, without `frontier`, at its default).

    `out` gets `results.csv` and `report.html`, and keeps each run as it ends: the same call then
    resumes, and one with more methods or seeds adds to it. `force` starts afresh.
    """
    graph.groups.require_two()
    task, criterion, settings = task_named(task), criterion_named(criterion), dict(settings or {})
    if seeds < 1:
        raise InputError(f"--seeds {seeds} must be 1 or more.")
    names = USUAL[task] if methods is None else methods
    names = names.split(",") if isinstance(names, str) else names
    field = entrants(task, names, settings, frontier=frontier)
    trial, crew = _TRIALS[task](graph, criterion, split, device), Workers(workers, ray, device)
    if ray is None:
        pick_device(device)
    journal = None
    if out is not None:
        journal = Journal(out, _about(task, trial, settings), force=force)

    numbers = range(seed, seed + seeds)
    jobs = [(entrant, number) for entrant in field for number in numbers]
    done, resumed = _finished(trial, jobs, crew, journal)
    runs = _table(jobs, done, criterion)
    leaks = find_leaks(graph) if task == "node" else []
    result = Comparison(graph, task, criterion, split, settings, numbers, runs, resumed, leaks)
    if journal is not None:
        with staged_file(journal.folder / RESULTS, force=True) as staged:
            write_table(runs, staged)
            result.save_report(journal.folder / REPORT, force=True)
        journal.finish()
    return result


def _about(task: str, trial: Trial, settings: Mapping[str, object]) -> dict[str, Any]:
    """What must agree for runs to stand in one table."""
    graph = trial.graph
    return {
        "graph": table_hash(
            graph.nodes, pd.DataFrame(graph.pairs, dtype="int64"), graph.edge_values
        ),
        "roles": asdict(graph.roles),
        "task": task,
        "criterion": trial.criterion,
        "split": trial.split,
        "settings": {name: str(value) for name, value in settings.items()},
        "version": version("evengraph"),
    }


def _finished(
    trial: Trial, jobs: list[tuple[Entrant, int]], crew: Workers, journal: Journal | None
) -> tuple[dict[str, Figures], int]:
    """Every job's figures by key, and how many the journal had. Failed ones are tried again."""
    keys = [entrant.key(seed) for entrant, seed in jobs]
    done = {key: kept for key in keys if journal and (kept := journal.get(key))}
    waiting = [job for job, key in zip(jobs, keys, strict=True) if key not in done]
    if resumed := len(done):
        say(f"Resuming: {resumed:,} of {len(jobs):,} runs are done.")
    # Seed by seed, so that a method that cannot run shows early.
    waiting.sort(key=lambda job: job[1])
    for (entrant, seed), figures in crew.run(trial, waiting, "Comparing"):
        done[entrant.key(seed)] = figures
        if "error" in figures:
            say(f"A run of '{entrant.method}' failed, with seed {seed}. The others go on.")
        elif journal:
            journal.put(entrant.key(seed), figures)
    return done, resumed


def _table(
    jobs: list[tuple[Entrant, int]], done: dict[str, Figures], criterion: str
) -> pd.DataFrame:
    runs = pd.DataFrame(
        {
            "method": entrant.method,
            "strength": entrant.strength,
            "seed": seed,
            "chosen": False,
            "reads_groups": entrant.reads_groups,
            **done[entrant.key(seed)],
        }
        for entrant, seed in jobs
    )
    runs["error"] = runs.pop("error").fillna("") if "error" in runs else ""
    failed = runs[runs["error"] != ""]
    if set(runs.drop(failed.index)["method"]) <= set(CONTROLS) and len(failed):
        last = failed.iloc[-1]
        raise InputError(f"No method could be trained. For '{last['method']}': {last['error']}")
    runs["chosen"] = runs.index.isin(_best(runs.drop(failed.index), criterion))
    return runs


def _best(runs: pd.DataFrame, criterion: str) -> pd.Series:
    """Each method's run for each seed. Seeds choose apart: one's validation is another's test."""
    gaps = runs[[f"validation_{GAP_NAMES[rate]}" for rate in CRITERIA[criterion]]]
    merit = runs["validation_accuracy"] - gaps.max(axis=1).fillna(0)
    # A constant has no gap, and wins only where no run of the method learnt anything.
    merit -= np.where(runs["validation_constant"].astype(bool), 2, 0)
    return merit.groupby([runs["method"], runs["seed"]]).idxmax()


def _over_seeds(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    tested = [name for name in runs if name not in _NOT_FIGURES and "validation_" not in name]
    grouped = runs[tested].astype(float).groupby([runs[key] for key in keys], sort=False)
    return grouped.agg(["mean", "std"])
