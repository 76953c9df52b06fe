"""Graphs, and the distributions that populate them."""
