"""`evengraph methods`."""

from typing import Annotated

from typer import Argument, Option

from evengraph.cli.flags import ViewFlags


def methods(
    name: Annotated[str | None, Argument(help="A method whose settings to show.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead.")] = False,
) -> None:
    """List the methods, with their sources and what each needs."""
    from evengraph.studies.methods import list_methods

    ViewFlags(as_json=as_json).show(list_methods(name))
