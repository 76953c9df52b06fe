"""A study file becomes validated runs."""
