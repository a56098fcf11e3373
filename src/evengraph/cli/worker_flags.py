"""The flags that spread work over processes or machines."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from evengraph.studies.workers import Workers


@dataclass(kw_only=True)
class WorkerFlags:
    workers: Annotated[int, Option(min=1, metavar="N", help="Processes on this machine.")] = 1
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="A running Ray cluster: HOST:PORT, or auto.")
    ] = None

    def on(self, device: str | None) -> Workers:
        from evengraph.studies.workers import Workers

        return Workers(self.workers, self.ray, device)
