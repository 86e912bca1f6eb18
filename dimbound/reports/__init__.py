"""Plots, the HTML report, notebook display, and the output files of a sweep."""
