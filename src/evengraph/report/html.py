"""A document as HTML that needs no other file."""

from collections.abc import Iterable, Iterator
from itertools import count, groupby
from uuid import uuid4

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from evengraph.report.document import Block, Document, Later, Plot
from evengraph.report.terminal import printable

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
)


def as_fragment(document: Document) -> str:
    """For a notebook, where one page holds many results, and so their ids must differ."""
    return _render("document.html", document, f"eg{uuid4().hex[:8]}-")


def as_page(document: Document) -> str:
    return _render("page.html", document, "plot")


def _render(template: str, document: Document, prefix: str) -> str:
    numbers = count(1)

    def picture(plot: Plot) -> Markup:
        from evengraph.report.plots import inline_svg

        return Markup(inline_svg(plot, f"{prefix}{next(numbers)}-"))

    sections = [(one.title, runs) for one in document.sections if (runs := _runs(one.blocks))]
    return _TEMPLATES.get_template(template).render(
        document=document, sections=sections, picture=picture
    )


def _runs(blocks: Iterable[Block]) -> list[tuple[bool, list[Block]]]:
    """Runs of plots, which stand side by side, and runs of the other blocks."""
    runs = groupby(_made(blocks), lambda block: isinstance(block, Plot))
    return [(plots, list(run)) for plots, run in runs]


def _made(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _made(block.make()) if isinstance(block, Later) else [block]
