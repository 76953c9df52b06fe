"""The run folder, its statistics, figures and report."""
