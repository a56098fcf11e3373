"""Rates, gaps, intervals and the sources of bias."""
