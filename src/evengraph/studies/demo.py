"""The first run: all three jobs on a made-up graph."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evengraph.generate.fairwire import FairWire
from evengraph.graph.demo import demo_graph
from evengraph.io.output import AnyPath, staged_folder
from evengraph.report.document import Document, Section
from evengraph.report.result import Result
from evengraph.studies.audit import audit
from evengraph.studies.evaluate import evaluate
from evengraph.studies.train import train


@dataclass(frozen=True, eq=False, repr=False)
class Demo(Result):
    folder: Path
    steps: dict[str, Result]

    def document(self) -> Document:
        # A report may be passed on, so it names no absolute path.
        elsewhere = self.folder.is_absolute()
        folder, sections = Path() if elsewhere else self.folder, []
        for job, result in self.steps.items():
            command = ["evengraph", job, str(folder / "loans")]
            command += ["--sensitive", "gender", "--label", "repaid"]
            command += {"train": ["--out", "model"], "generate": ["--out", "synthetic"]}.get(
                job, []
            )
            findings = [f"- {finding}" for finding in result.document().findings]
            sections.append(Section(f"$ {shlex.join(command)}", findings))
        opening = (
            "A made-up network of borrowers, audited, decided and copied. These are the findings; "
            "run a command yourself for the figures behind them."
        )
        reports = (
            f"For the same with pictures, open {folder / 'audit.html'} in a browser, or "
            "train.html or evaluate.html beside it."
        )
        where = ["Paths start from the output folder."] * elsewhere
        return Document("evengraph demo", [opening, reports, *where], sections)

    def figures(self) -> dict[str, Any]:
        return {job: result.figures() for job, result in self.steps.items()}


def demo(folder: AnyPath, *, seed: int = 0, device: str | None = None, force: bool = False) -> Demo:
    """Writes the graph to `loans/`, a model to `model/` and a synthetic graph to `synthetic/`.

    The reports are `audit.html`, `train.html` and `evaluate.html`.
    """
    graph = replace(demo_graph(seed=seed), table_format="csv")
    trained = train(graph, seed=seed, device=device)
    synthetic = FairWire(seed=seed, device=device).fit(graph).sample()
    audited = audit(graph, seed=seed)
    reports = {
        "audit": audited,
        "train": trained,
        "evaluate": evaluate(synthetic, graph, brief=True, seed=seed, device=device),
    }
    with staged_folder(folder, force=force) as staged:
        for job, result in reports.items():
            result.save_report(staged / f"{job}.html")
        graph.write(staged / "loans")
        trained.save(staged / "model")
        synthetic.write(staged / "synthetic")
    steps = {"audit": audited, "train": trained, "generate": synthetic.card}
    return Demo(Path(folder), steps)
