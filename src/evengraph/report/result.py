"""The views that every result has."""

from abc import ABC, abstractmethod
from dataclasses import replace
from math import isfinite
from typing import Any

import numpy as np

from evengraph.io.output import AnyPath, staged_file
from evengraph.report.document import Document
from evengraph.report.html import as_fragment, as_page
from evengraph.report.provenance import Provenance
from evengraph.report.terminal import as_text


class Result(ABC):
    """Prints as text, shows as HTML in a notebook, and converts to what `--json` gives."""

    @abstractmethod
    def document(self) -> Document: ...

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """The figures by name. They may hold arrays, and NaN where undefined."""

    def provenance(self) -> Provenance | None:
        """The inputs, settings and seed that the HTML ends with. Nothing else asks for them."""
        return None

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. Rates are fractions, and an undefined figure is None."""
        return _jsonable(self.figures())

    def save_report(self, path: AnyPath, *, force: bool = False) -> None:
        """Writes one HTML file that works offline."""
        with staged_file(path, force=force) as staged:
            staged.write_text(as_page(self._with_provenance()), encoding="utf-8")

    def __str__(self) -> str:
        return as_text(self.document())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return as_fragment(self._with_provenance())

    def _with_provenance(self) -> Document:
        document, made = self.document(), self.provenance()
        if made is None:
            return document
        return replace(document, sections=[*document.sections, made.section()])


def _jsonable(value: Any) -> Any:
    match value:
        case np.ndarray() | np.generic():
            return _jsonable(value.tolist())
        case dict():
            return {str(name): _jsonable(item) for name, item in value.items()}
        case list() | tuple():
            return [_jsonable(item) for item in value]
        case float() if not isfinite(value):
            return None
    return value
