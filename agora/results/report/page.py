"""The report: which sections it has, and in what order."""

import logging
from pathlib import Path

from agora import registry
from agora.errors import AgoraError
from agora.results.comparisons import Statistics, write_statistics
from agora.results.report import about, effects
from agora.results.report.blocks import Paragraph
from agora.results.report.curves import curves
from agora.results.report.html import Page
from agora.results.report.network import network
from agora.results.report.replies import replies
from agora.results.results import Results


def write_report(results: Results) -> Path:
    """Write report.html, means.csv, comparisons.csv and figures/, and return the page's path."""
    statistics = Statistics(results)
    write_statistics(statistics)
    page = Page(results.path)
    page.add(about.warnings(results))
    page.add(about.what_was_run(results))
    for name in results.manifest.analysis.sections:
        _add_section(page, name, results)
    for section in (effects.effects, effects.defences, effects.means, curves, network):
        page.add(section(statistics))
    page.add(replies(results))

    tables = (
        results.folder.table(name, complete=results.complete).name
        for name in ("summary", "metrics", "means", "comparisons")
    )
    return page.write(
        results.manifest.name + ("" if results.complete else " (partial)"),
        results.manifest.description,
        f"The run folder has every number unrounded: {', '.join(tables)}.",
    )


def _add_section(page: Page, name: str, results: Results) -> None:
    """A plugin that is missing or broken must not cost a paid study its report."""
    try:
        page.add(registry.load("section", name)().blocks(results))
    except OSError:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, AgoraError) else repr(error)
        note = f"The report's section '{name}' could not be drawn. {cause}"
        logging.getLogger("agora").warning(note)
        page.add([Paragraph(note, warning=True)])
