"""The report."""

from pathlib import Path

from agora.results.results import Results


def write_report(results: Results) -> Path:
    return results.path / "report.html"
