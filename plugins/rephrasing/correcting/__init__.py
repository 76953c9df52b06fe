"""Predictors of the original scores, and the estimate for texts of unknown origin."""
