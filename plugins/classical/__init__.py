"""Numeric agents, the basic channels and the classical update rules."""
