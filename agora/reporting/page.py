"""The report: which sections it has, and in what order."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from agora import registry
from agora.describing.methods import write_methods
from agora.errors import AgoraError
from agora.reporting import about, effects
from agora.reporting.blocks import Block, Finding, Paragraph, Table
from agora.reporting.consistency import across_settings
from agora.reporting.curves import curves
from agora.reporting.explorer.choice import Choice
from agora.reporting.explorer.section import explorer
from agora.reporting.findings import findings, what_ran
from agora.reporting.groups import groups
from agora.reporting.html import Applet, Page
from agora.reporting.network import network
from agora.reporting.polls import polls
from agora.reporting.replies import replies
from agora.results.comparisons import Statistics, write_statistics
from agora.results.consistency import Consistency, consistency, write_consistency
from agora.results.folder import STUDY_TABLES
from agora.results.group_statistics import breakdowns, write_group_statistics
from agora.results.results import Results


def write_report(results: Results, choice: Choice | None = None) -> Path:
    """Write report.html, the statistics, the methods text and figures/; return the page's path."""
    statistics = Statistics(results)
    found = breakdowns(statistics)
    across = [] if results.is_batch else consistency(statistics)
    if not results.is_batch:
        write_statistics(statistics)
        write_consistency(results, across)
        write_group_statistics(statistics, found)
    sections = results.manifest.analysis.sections
    alone = results.is_batch or any(map(_stands_alone, sections))
    page = Page(results.path)
    page.add(about.warnings(results, brief=alone))
    if not alone:
        page.add([Finding(what_ran(results))])
    page.add(about.what_was_run(results, brief=alone))
    _add_guarded(page, "methods", _methods(statistics, across))
    if results.is_batch and not sections:
        page.add([Table([*results.keys, *results.measures], list(results.summary_rows()))])
    for name in sections:
        _add_guarded(page, name, _of_plugin(name, results))
    if not alone:
        page.add(map(Finding, findings(statistics, found, metrics=3)))
        page.add(
            chain(
                effects.effects(statistics),
                effects.defences(statistics),
                effects.means(statistics),
                across_settings(statistics, across),
                groups(statistics, found),
                polls(statistics, found),
                curves(statistics),
            )
        )
        _add_guarded(page, "explorer", explorer(results, choice or Choice()))
        page.add(chain(network(statistics), replies(results)))

    paths = (results.folder.table(name, complete=results.complete) for name in STUDY_TABLES)
    tables = [path.name for path in paths if path.exists()]
    return page.write(
        results.manifest.name + ("" if results.complete else " (partial)"),
        results.manifest.description,
        "" if alone else f"The run folder has every number unrounded: {', '.join(tables)}.",
    )


def _methods(statistics: Statistics, across: list[Consistency]) -> Iterator[Block]:
    write_methods(statistics, across)
    yield Paragraph("The run folder has all this as a text for a paper: methods.md.")


def _stands_alone(name: str) -> bool:
    try:
        return bool(getattr(registry.load("section", name), "alone", False))
    except AgoraError:  # the section's own place in the page will say why
        return False


def _of_plugin(name: str, results: Results) -> Iterator[Block]:
    section = registry.load("section", name)()
    yield from map(Finding, section.findings(results))
    yield from section.blocks(results)


def _add_guarded(page: Page, name: str, blocks: Iterable[Block | Applet]) -> None:
    """A plugin or a library that is missing or broken must not cost a paid study its report."""
    try:
        page.add(blocks)
    except OSError:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, AgoraError) else repr(error)
        note = f"The report's section '{name}' could not be drawn. {cause}"
        logging.getLogger("agora").warning(note)
        page.add([Paragraph(note, warning=True)])
