"""Graphs of other libraries, in and out."""
