import warnings
from math import nan
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

from evengraph import InputError
from evengraph.measure.gaps import Estimate
from evengraph.report.document import Bars, Drawing, Frontier, Intervals, Lines, Matrix, Point
from evengraph.report.plots import inline_svg, save_plot
from evengraph.report.plots.curves import draw_frontier
from evengraph.report.plots.rows import draw_bars

NAMES = ["$1 to $\\x", "<script>", "日本語 हिन्दी", '_id="a"', "a\x00b"]


def every_plot(names):
    size = len(names)
    values = np.linspace(0.1, 0.9, size)
    square = np.tile(values, (size, 1))
    return [
        Intervals("T", "C", "x", names, {"s": [Estimate(v, v - 0.05, v + 0.05) for v in values]}),
        Bars("T", "C", "x", names, {"a": values, "b": -values}, total="sum"),
        Matrix("T", "C", names, square, square.T),
        Frontier("T", "C", {n: [Point(v, v)] for n, v in zip(names[:9], values, strict=False)}),
        Lines("T", "C", "x", "y", dict.fromkeys(names[:9], (values, values))),
        Drawing("T", "C", names, np.arange(min(size, 30)), np.array([[0, 1], [1, 2]])),
    ]


def kind(plot):
    return type(plot).__name__


def texts(plot):
    with warnings.catch_warnings(action="error"):
        return [text.text for text in ElementTree.fromstring(inline_svg(plot, "p")).iter("text")]


@pytest.mark.parametrize("plot", every_plot(NAMES), ids=kind)
def test_users_text_is_drawn_as_it_is(plot):
    assert {*NAMES[:4], "a\\x00b"} <= set(texts(plot))


@pytest.mark.parametrize("plot", every_plot([f"{'長' * 200}{n}" for n in range(500)]), ids=kind)
def test_many_long_names_are_cut_and_stay_apart(plot):
    names = {text for text in texts(plot) if "長" in text}
    assert 6 <= len(names) <= 20
    assert max(map(len, names)) < 30


def test_of_many_groups_those_that_make_the_gap_are_shown():
    rates = np.random.default_rng(0).permutation(100) / 100
    series = {"s": [*map(Estimate, rates), Estimate()]}
    shown = texts(Intervals("T", "C", "x", [*(f"g{rate}" for rate in rates), "empty"], series))
    assert {"g0.0", "g0.99", "20 of 101: the highest and the lowest"} <= set(shown)
    assert not {"g0.5", "empty"} & set(shown)


def test_undefined_figures_are_not_drawn_as_numbers():
    assert "none" in texts(Intervals("T", "C", "x", ["a"], {"s": [Estimate()]}))
    assert "none" in texts(Bars("T", "C", "x", ["a"], {"s": [nan]}))
    assert "lost" not in texts(Frontier("T", "C", {"lost": [Point(nan, 0.5)], "empty": []}))


def test_parts_stack_on_their_own_side_of_zero():
    (axes,) = draw_bars(Bars("T", "C", "x", ["a"], {"p": [3], "q": [-1], "r": [2]}, total="=")).axes
    assert [(bar.get_x(), bar.get_width()) for bar in axes.patches] == [(0, 3), (0, -1), (3, 2)]
    assert list(axes.lines[0].get_xdata()) == [4]


def test_names_of_crowded_points_do_not_cover_each_other():
    series = {f"method {n}": [Point(0.05 + n / 1e4, 0.8)] for n in range(6)}
    figure = draw_frontier(Frontier("T", "C", series, {"far": Point(0.1, 0.7)}))
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 7


def test_the_callers_settings_neither_matter_nor_change(tmp_path):
    plot = every_plot(["a", "b", "c"])[1]
    save_plot(plot, tmp_path / "first.svg")
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        before = matplotlib.rcParams.copy(), warnings.filters.copy()
        save_plot(plot, tmp_path / "second.svg")
        assert dict.__eq__(matplotlib.rcParams, before[0])
        assert warnings.filters == before[1]
    assert (tmp_path / "first.svg").read_bytes() == (tmp_path / "second.svg").read_bytes()


def test_a_plot_saves_as_png_and_replaces_nothing_unasked(tmp_path):
    plot = every_plot(["a", "b", "c"])[3]
    save_plot(plot, tmp_path / "plot.png")
    with Image.open(tmp_path / "plot.png") as image:
        assert image.format == "PNG"
        assert image.getpixel((0, 0)) == (255, 255, 255, 255)
    with pytest.raises(InputError, match="already exists"):
        save_plot(plot, tmp_path / "plot.png")
    with pytest.raises(InputError, match=r"\.svg or \.png"):
        save_plot(plot, tmp_path / "plot.gif")
