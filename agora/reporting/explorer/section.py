"""The explorer as a section of the report, filled with as many runs as its budget allows."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from matplotlib.colors import to_hex

from agora.engine.simulation import ORDINARY_SUFFIX
from agora.reporting import export, style, wording
from agora.reporting.blocks import Block, Heading, Paragraph
from agora.reporting.explorer import extract
from agora.reporting.explorer.choice import Choice
from agora.reporting.explorer.encoding import packed
from agora.reporting.explorer.library import bokeh
from agora.reporting.html import Applet, template
from agora.results.grouping import Grouping, in_order
from agora.results.results import Results, RunResult

#: Users wait for the report, so each megabyte of room also allows only so much work.
RUNS_PER_MEGABYTE, ROWS_PER_MEGABYTE = 15, 2_000_000
_HERE = Path(__file__).parent
_SCRIPTS = (
    "dom",
    "saving",
    "address",
    "run",
    "moves",
    "colours",
    "plots",
    "network",
    "lists",
    "main",
)


class Contents:
    """The packed runs and networks. A run comes in with its baseline or not at all."""

    def __init__(self, megabytes: float, groupings: Sequence[Grouping]) -> None:
        self._groupings = groupings
        self.parts: list[str] = []
        #: The positions in `parts` of each run, and of its network if it is drawn.
        self.runs: dict[RunResult, tuple[int, int | None]] = {}
        self._networks: dict[bytes, int] = {}
        self._megabytes, self._size, self._rows = megabytes, 0, 0

    def add(self, group: list[RunResult]) -> bool:
        """Whether the runs fitted."""
        new = [run for run in group if run not in self.runs]
        room = int(self._megabytes * 1e6)
        too_many = len(self.runs) + len(new) > self._megabytes * RUNS_PER_MEGABYTE
        if new and self.runs and (too_many or self._rows > self._megabytes * ROWS_PER_MEGABYTE):
            return False
        parts: list[str] = []
        runs, networks = {}, dict(self._networks)
        for run in new:
            one, network = extract.Extract(run, self._groupings), None
            self._rows += one.rows
            if one.drawn:
                if (key := b"%d %b" % (one.ties.size, one.ties.codes.tobytes())) not in networks:
                    networks[key] = len(self.parts) + len(parts)
                    parts.append(extract.network(one.ties))
                    self._rows += extract.layout_rows(one.ties)
                network = networks[key]
            # Under half, so that any run fits with its baseline and their network.
            if (text := one.within(room * 2 // 5)) is None:
                return False
            runs[run] = len(self.parts) + len(parts), network
            parts.append(text)
        if (size := self._size + sum(map(len, parts))) > room:
            return False
        self._size, self._networks = size, networks
        self.parts += parts
        self.runs |= runs
        return True


def explorer(results: Results, choice: Choice) -> Iterator[Block | Applet]:
    if not choice.megabytes:
        return
    library, groups = bokeh(), choice.groups(results)
    contents = Contents(choice.megabytes, results.groupings)
    fitted = all(map(contents.add, groups))
    yield Heading("Explorer")
    if len(contents.runs) < len(results.runs):
        yield Paragraph(_left_out(results, contents, choice, fitted))
    if not contents.runs:
        return
    script = "\n".join((_HERE / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    script = f'(() => {{\n"use strict";\n{script}}})();'
    markup = template(_HERE / "explorer.jinja").render(
        index=packed(_index(results, contents, groups[0][0])),
        parts=contents.parts,
        library=library,
        script=script,
    )
    yield Applet(markup, [script, library.source])


def _left_out(results: Results, contents: Contents, choice: Choice, fitted: bool) -> str:
    cause = "as was asked"
    if not fitted:
        cause = (
            f"which is what its budget of {choice.megabytes:g} MB allows in size and in time. They "
            "were taken seed by seed, and not by their results"
        )
    return (
        f"The explorer holds {len(contents.runs):,} of the {len(results.runs):,} runs, {cause}. "
        "For others, run “agora report FOLDER” with --only CONDITION, --seed N or a "
        "larger --explorer-mb. The rest of this report covers every run."
    )


def _colours(grouping: Grouping, contents: Contents) -> dict[str, Any]:
    found = {name for run in contents.runs for name in grouping.codes(run.graph)[0]}
    colours = map(to_hex, style.palette(len(found)))
    return {
        "name": grouping.name,
        "colours": list(zip(sorted(found, key=in_order), colours, strict=True)),
    }


def _same_users(results: Results) -> dict[tuple[str, int], list[Any]]:
    """For each run, its references' metrics over its own ordinary users, as in the effects."""
    found: dict[tuple[str, int], list[Any]] = {}
    variants = {one.id: one for one in results.variants}
    stored = (results.path / "paired.parquet").exists()  # not in a study that was killed
    for row in results.paired_table().to_pylist() if stored else ():
        variant, metric = variants[row["variant"]], row["metric"]
        for kind, reference in (("baseline", variant.baseline), ("parent", variant.parent)):
            if metric.endswith(ORDINARY_SUFFIX) and row[kind] is not None:
                entry = reference, metric, float(f"{row[kind]:.4g}")
                found.setdefault((row["variant"], row["seed"]), []).append(entry)
    return found


def _index(results: Results, contents: Contents, first: RunResult) -> dict[str, Any]:
    """Read at once by the page; each run waits until it is picked."""
    runs: dict[str, list[dict[str, Any]]] = {}
    same_users = _same_users(results)
    for run, (part, network) in contents.runs.items():
        runs.setdefault(run.variant.id, []).append(
            {"seed": str(run.seed), "part": part, "network": network}
            | {"sameUsers": same_users.get((run.variant.id, run.seed), [])}
        )
    labels = wording.short_labels(results.variants)
    return {
        "first": first.variant.id,
        "palette": [to_hex(colour) for colour in style.OPINIONS(range(style.OPINIONS.N))],
        "latex": export.LATEX,
        "groupings": [_colours(one, contents) for one in results.groupings],
        "variants": [
            {
                "id": name,
                "label": label,
                "baseline": one.baseline,
                "runs": runs[name],
            }
            for one, label in zip(results.variants, labels, strict=True)
            if (name := one.id) in runs
        ],
    }
