"""`evengraph generate` and `evengraph sample`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from evengraph.cli.flags import (
    CRITERION_HELP,
    Device,
    GraphFlags,
    Seed,
    ViewFlags,
    with_shared_flags,
)
from evengraph.cli.setting_flags import SettingFlags
from evengraph.cli.worker_flags import WorkerFlags

if TYPE_CHECKING:
    from evengraph.generate.generator import Generator
    from evengraph.graph.graph import Graph
    from evengraph.studies.generate import Samples
    from evengraph.studies.workers import Workers


@dataclass(kw_only=True)
class DrawFlags:
    """What to draw, and where to."""

    out: Annotated[Path, Option(metavar="DIR", help="For nodes.*, edges.* and the card.")]
    fairness: Annotated[
        float | None, Option(metavar="F", help="From 0, as the real graph, to 1.  [default: 1]")
    ] = None
    size: Annotated[int | None, Option(metavar="N", help="Nodes.  [default: as many]")] = None
    samples: Annotated[int, Option(min=1, metavar="K", help="Several go into 1/, 2/…")] = 1
    without_sensitive: Annotated[
        bool, Option("--without-sensitive", help="Leave the sensitive columns out.")
    ] = False
    seed: Seed = 0
    device: Device = None

    def write(
        self,
        generator: Generator,
        real: Graph | None,
        *,
        force: bool,
        workers: Workers | None = None,
    ) -> Samples:
        from evengraph.studies.generate import write_samples

        return write_samples(
            generator,
            self.out,
            self.samples,
            real=real,
            force=force,
            workers=workers,
            fairness=self.fairness,
            size=self.size,
            seed=self.seed,
            without_sensitive=self.without_sensitive,
        )


@with_shared_flags
def generate(
    *,
    given: GraphFlags,
    draw: DrawFlags,
    criterion: Annotated[
        str | None,
        Option(metavar="NAME", help=f"For labels: {CRITERION_HELP}  [default: opportunity]"),
    ] = None,
    method: Annotated[
        str,
        Option(
            metavar="NAME",
            help="fairwire; or, to compare with, graphmaker, fairwire-dense, adversarial or walks.",
        ),
    ] = "fairwire",
    tuning: SettingFlags,
    save_model: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the generator, for `sample`.")
    ] = None,
    view: ViewFlags,
) -> None:
    """Make a synthetic graph that trains fair models, to share in place of the real one."""
    from evengraph.generate.catalogue import generator_named
    from evengraph.nn.sharing import across_processes

    view.check(*given.files, folders=[draw.out, save_model])
    generator = generator_named(
        method, tuning.named, draw.fairness, criterion=criterion, seed=draw.seed, device=draw.device
    )
    generator.check_sampling(draw.fairness, draw.size)
    if save_model:
        generator.check_saving()
    graph = given.read()
    with across_processes() as writes:
        generator.fit(graph)
    if not writes:
        return
    samples = draw.write(generator, graph, force=view.force)
    if save_model:
        generator.save(save_model, force=view.force)
    view.show(samples, draw.out, save_model)


@with_shared_flags
def sample(
    *,
    model: Annotated[Path, Argument(help="A folder that `generate --save-model` wrote.")],
    draw: DrawFlags,
    spread: WorkerFlags,
    view: ViewFlags,
) -> None:
    """Draw from a saved generator, without the real data."""
    from evengraph.io.store import MANIFEST
    from evengraph.studies.load import load_generator

    view.check(model / MANIFEST, folders=[draw.out])
    workers = spread.on(draw.device)
    generator = load_generator(model)
    generator.device = draw.device
    view.show(draw.write(generator, None, force=view.force, workers=workers), draw.out)
