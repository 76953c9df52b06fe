"""What closes a run: its table, its findings, and what a reader must know of them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from rich.cells import cell_len

from agora import registry
from agora.cli.printing import plain_console
from agora.core.terminal import printable
from agora.reporting import wording
from agora.reporting.findings import findings
from agora.results.comparisons import RATE, Comparison, Statistics
from agora.results.group_statistics import Breakdown, breakdowns
from agora.results.groups import MEAN_OPINION
from agora.results.manifest import StoredVariant
from agora.results.results import Results
from agora.results.stats import Estimate

#: Tables after the first are printed while all of them together have no more rows than this.
_ROWS = 36


class Column(NamedTuple):
    title: str
    #: By variant id.
    cells: Mapping[str, str]

    @property
    def width(self) -> int:
        return 2 + max(map(cell_len, [self.title, *self.cells.values()]))


class Part(NamedTuple):
    metrics: list[str]
    corner: str
    columns: list[Column]


def print_results(results: Results) -> None:
    console = plain_console(soft_wrap=True)
    statistics = Statistics(results)
    parts = list(_parts(statistics, console.width))
    shown = max(1, _ROWS // (len(statistics.variants) + 2))
    found = breakdowns(statistics)
    more = list(_parts_by_group(statistics, found, console.width))[:shown]
    for part in parts[:shown] + more:
        console.print()
        for line, bold in _lines(statistics, part, console.width):
            console.print(printable(line), style="bold" if bold else None)
    left_out = [metric for part in parts[shown:] for metric in part.metrics]
    for texts, style in (
        (_legend(statistics, left_out), "dim"),
        (["", *_of_sections(results), *findings(statistics, found, metrics=1), ""], None),
        (_spending(results), None),
        (_warnings(results), "bold"),
    ):
        for text in texts:
            console.print(printable(text), style=style, soft_wrap=not console.is_terminal)


def _parts(statistics: Statistics, width: int) -> Iterator[Part]:
    """A table for each metric that is compared, then as many of the others to a table as fit."""
    families, plain = statistics.comparisons["baseline"], []
    for metric, twin in statistics.metrics.items():
        if metric not in families:
            plain += [metric, *filter(None, [twin])]
            continue
        size = _size(statistics, metric)
        columns = [
            Column("mean", _means(statistics, metric)),
            Column("vs baseline ", _differences(families[metric], size)),
        ]
        if twin and twin in families:
            columns.append(Column("ordinary users ", _differences(families[twin], size)))
        yield Part([metric], metric, columns)
    columns = [Column(metric, _means(statistics, metric)) for metric in plain]
    for some in _side_by_side(statistics, columns, width):
        yield Part([one.title for one in some], "", some)


def _outline(statistics: Statistics) -> list[tuple[str, StoredVariant | None]]:
    """A study's only variant needs no label, which leaves the room to its metrics."""
    first, *others = statistics.variants.values()
    return list(wording.outline([first, *others])) if others else [("", first)]


def _side_by_side(
    statistics: Statistics, columns: list[Column], width: int
) -> Iterator[list[Column]]:
    labels = [label for label, one in _outline(statistics) if one]
    room, some = width - min(max(map(cell_len, labels)), width // 2), list[Column]()
    for column in columns:
        if some and sum(one.width for one in (*some, column)) > room:
            yield some
            some = []
        some.append(column)
    if some:
        yield some


def _parts_by_group(
    statistics: Statistics, found: Sequence[Breakdown], width: int
) -> Iterator[Part]:
    """Mean opinions with a column for each group, and polls with one for each step."""
    tables: dict[str, list[Column]] = {}
    for one in found:
        if not one.by:
            asked = statistics.polls[one.measure]
            title, groups = f"poll {asked.name}", {"": f"step {asked.step:,}"}
        elif one.measure == MEAN_OPINION:
            title, groups = f"mean opinion by {one.by}", {name: name for name in one.groups}
        else:
            continue
        size = max(map(abs, statistics.bounds(one.measure))) * 0.99
        for group, name in groups.items():
            cells = {key: wording.cell(one.mean(key, group), size) for key in one.values}
            tables.setdefault(title, []).append(Column(printable(name), cells))
    for title, columns in tables.items():
        for some in _side_by_side(statistics, columns, width):
            yield Part([], title, some)


def _size(statistics: Statistics, metric: str) -> float:
    found = statistics.means[metric].values()
    return max((abs(one.value or 0) for one in found if isinstance(one, Estimate)), default=0)


def _means(statistics: Statistics, metric: str) -> dict[str, str]:
    size, seeds = _size(statistics, metric), len(statistics.results.seeds)
    return {
        name: wording.of_seeds(one, seeds, size) for name, one in statistics.means[metric].items()
    }


def _differences(family: Mapping[str, Comparison], size: float) -> dict[str, str]:
    return {
        name: wording.cell(one.difference, size) + ("*" if one.differs else " ")
        for name, one in family.items()
    }


def _lines(statistics: Statistics, part: Part, width: int) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is a heading. A long label gets a line of its own, uncut."""
    widths = [one.width for one in part.columns]
    rows = [(part.corner, [one.title for one in part.columns])]
    for label, variant in _outline(statistics):
        cells = [one.cells.get(variant.id, "") for one in part.columns] if variant else []
        rows.append((label, cells))
    room = max(0, min(width - sum(widths), max(cell_len(label) for label, cells in rows if cells)))
    for number, (label, cells) in enumerate(rows):
        bold = not (number and cells)
        if cells and cell_len(label) > room:
            yield label, bold
            label = ""
        padded = (
            " " * (size - cell_len(one)) + one for one, size in zip(cells, widths, strict=False)
        )
        yield (label + " " * (room - cell_len(label)) + "".join(padded)).rstrip(), bold


def _legend(statistics: Statistics, left_out: list[str]) -> Iterator[str]:
    if (seeds := len(statistics.results.seeds)) > 1:
        starred = f"; * q < {RATE}, paired by seed" * bool(statistics.comparisons["baseline"])
        yield f"Means of {seeds} seeds ± 95% intervals{starred}."
        if statistics.any_constant:
            yield "A figure that is the same in every seed has no interval."
    if left_out:
        yield f"Also in the report: {', '.join(left_out)}."


def _of_sections(results: Results) -> Iterator[str]:
    for name in results.manifest.analysis.sections:
        with suppress(Exception):  # writing the report has told the user of any fault
            yield from registry.load("section", name)().findings(results)


def _spending(results: Results) -> Iterator[str]:
    if results.manifest.replies:
        yield wording.spending(results.manifest)
    for name, usage in wording.by_model(results).items():
        yield f"  {name}: {wording.counted(usage.calls, 'call')}, at {wording.price(usage)}."


def _warnings(results: Results) -> Iterator[str]:
    if any(run.outcome.stand_in for run in results.runs):
        yield "Numeric agents stood in for language agents."
    yield from results.manifest.caveats
    if results.manifest.unreadable:
        yield wording.readability(results.manifest)
    if not results.complete:
        yield wording.partial_notice(results)
