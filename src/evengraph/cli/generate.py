"""`evengraph generate` and `evengraph sample`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import evengraph
from evengraph.cli.flags import (
    CRITERION_HELP,
    Device,
    GraphFlags,
    Seed,
    ViewFlags,
    with_shared_flags,
)

if TYPE_CHECKING:
    from evengraph.generate.fairwire import FairWire
    from evengraph.studies.generate import Samples


@dataclass(kw_only=True)
class DrawFlags:
    """What to draw, and where to."""

    out: Annotated[Path, Option(metavar="DIR", help="For nodes.*, edges.* and card.txt.")]
    fairness: Annotated[float, Option(metavar="F", help="From 0 (as the real graph) to 1.")] = 1.0
    size: Annotated[int | None, Option(metavar="N", help="Nodes.  [default: as many]")] = None
    samples: Annotated[int, Option(min=1, metavar="K", help="Several go into 1/, 2/…")] = 1
    without_sensitive: Annotated[
        bool, Option("--without-sensitive", help="Leave the sensitive columns out.")
    ] = False
    seed: Seed = 0
    device: Device = None

    def write(self, generator: FairWire, *, force: bool) -> Samples:
        from evengraph.studies.generate import write_samples

        return write_samples(
            generator,
            self.out,
            self.samples,
            force=force,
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
        str, Option(metavar="NAME", help=f"For labels: {CRITERION_HELP}")
    ] = "opportunity",
    save_model: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the generator, for `sample`.")
    ] = None,
    view: ViewFlags,
) -> None:
    """Make a synthetic graph that trains fair models, to share in place of the real one."""
    from evengraph.generate.fairwire import check_sampling

    view.check(*given.files, folders=[draw.out, save_model])
    check_sampling(draw.fairness, draw.size)
    generator = evengraph.FairWire(criterion, draw.seed, draw.device).fit(given.read())
    samples = draw.write(generator, force=view.force)
    if save_model:
        generator.save(save_model, force=view.force)
    view.show(samples, draw.out, save_model)


@with_shared_flags
def sample(
    *,
    model: Annotated[Path, Argument(help="A folder that `generate --save-model` wrote.")],
    draw: DrawFlags,
    view: ViewFlags,
) -> None:
    """Draw from a saved generator, without the real data."""
    from evengraph.io.store import MANIFEST
    from evengraph.studies.load import load_as

    view.check(model / MANIFEST, folders=[draw.out])
    generator = load_as(model, evengraph.FairWire)
    generator.device = draw.device
    view.show(draw.write(generator, force=view.force), draw.out)
