"""Spreads a study over processes or a cluster.

Workers compute runs and carry calls. The process that the user started keeps the folder, the
cache, the cap and the pacing, and clears every call, so all of those hold for the whole study.
"""
