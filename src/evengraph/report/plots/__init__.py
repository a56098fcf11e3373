"""Plots as pictures. Importing this loads matplotlib, so import it only to draw."""

from evengraph.report.plots.files import inline_svg, save_plot

__all__ = ["inline_svg", "save_plot"]
