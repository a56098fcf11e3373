"""What a result says, apart from how it is shown. Every string is plain text, never markup."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from evengraph.graph.arrays import Floats, Ints
from evengraph.measure.gaps import Estimate


@dataclass(frozen=True)
class Grid:
    """A table. The first column names the rows, and the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Facts:
    """Names, each with a value or a meaning. Only HTML shows them."""

    pairs: Sequence[tuple[str, str]]
    code: bool = False  # whether the values are for a machine, as hashes are


@dataclass(frozen=True, eq=False)
class Plot:
    """A picture, as data. Only HTML draws it. Shares are fractions, and NaN is left out."""

    title: str
    caption: str  # what it shows, in words that also serve a reader who cannot see it


@dataclass(frozen=True, eq=False)
class Intervals(Plot):
    """Shares with their intervals: a row for each name, and in it a mark for each series."""

    axis: str
    names: Sequence[str]
    series: Mapping[str, Sequence[Estimate]]
    gaps: bool = False  # whether they are gaps, and so in points


@dataclass(frozen=True, eq=False)
class Bars(Plot):
    """A row for each name, and in it a bar for each series."""

    axis: str
    names: Sequence[str]
    series: Mapping[str, ArrayLike]
    shares: bool = False  # whether to show the values as percentages
    total: str | None = None  # if given, the bars stack, and a mark of this name shows their sum
    most: float | None = None  # where the scale ends, if it has an end


@dataclass(frozen=True, eq=False)
class Matrix(Plot):
    """Shares between each two names, shaded by how far they are from chance."""

    names: Sequence[str]
    found: Floats
    chance: Floats
    row_axis: str = ""
    column_axis: str = ""


@dataclass(frozen=True)
class Point:
    gap: float
    utility: float
    gap_spread: float = 0.0  # drawn to either side
    utility_spread: float = 0.0


@dataclass(frozen=True, eq=False)
class Frontier(Plot):
    """Utility against a gap. A series' points are joined in the order given."""

    series: Mapping[str, Sequence[Point]]
    controls: Mapping[str, Point] = field(default_factory=dict)
    chosen: Point | None = None
    bound: float | None = None
    gap_axis: str = "Gap"
    utility_axis: str = "Accuracy"


@dataclass(frozen=True, eq=False)
class Lines(Plot):
    """Curves, each as its x and y values: distributions, or losses by epoch."""

    x_axis: str
    y_axis: str
    series: Mapping[str, tuple[ArrayLike, ArrayLike]]
    shares: bool = False  # whether to show y as percentages
    steps: bool = False  # whether y holds until the next x
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True, eq=False)
class Drawing(Plot):
    """A few hundred nodes at most, marked by group. `pictures.drawing` samples a graph for it."""

    names: Sequence[str]
    groups: Ints  # each node's position in `names`, or -1
    pairs: Ints


@dataclass(frozen=True)
class Later:
    """Blocks that only HTML shows. They are made then, so the terminal and JSON pay nothing."""

    make: Callable[[], Sequence[Block]]


type Block = str | Grid | Facts | Plot | Later


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    findings: Sequence[str]  # the plain sentences that open it
    sections: Sequence[Section] = ()
    headline: str = ""  # the main finding in one sentence without jargon, which opens the HTML
