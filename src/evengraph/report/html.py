"""A document as HTML that needs no other file."""

from jinja2 import Environment, PackageLoader

from evengraph.report.document import Document

_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True)


def as_fragment(document: Document) -> str:
    return _TEMPLATES.get_template("document.html").render(document=document)


def as_page(document: Document) -> str:
    return _TEMPLATES.get_template("page.html").render(document=document)
