"""Manipulation and mitigation of polarization among language agents."""
