"""The command: flags in, a view out. A command imports its work when called, for a fast start."""

import sys
from typing import Annotated

import typer

from evengraph.cli import (
    audit,
    compare,
    datasets,
    debias,
    demo,
    evaluate,
    generate,
    methods,
    partition,
    predict,
    stream,
    train,
)
from evengraph.errors import InputError

app = typer.Typer(
    help="Fair machine learning on graphs: audit bias, train within a bound, share a synthetic "
    "graph.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    audit.audit,
    train.train,
    predict.predict,
    compare.compare,
    debias.debias,
    generate.generate,
    generate.sample,
    evaluate.evaluate,
    stream.stream,
    partition.partition,
    methods.methods,
    datasets.datasets,
    demo.demo,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from evengraph import __version__

        print(f"evengraph {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="evengraph")
    except (InputError, OSError) as error:
        from evengraph.report.terminal import printable

        remedy = ". Check the path, its permissions and the free space." * isinstance(
            error, OSError
        )
        print(f"Error: {printable(str(error))}{remedy}", file=sys.stderr)
        sys.exit(2)
