"""The table of pairs in a corpus's run folder."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from agora import FolderError, Results, RunResult, load, write_table

from ...tables import Frame
from .task import OTHER, REPHRASED, STATUSES


class Generated:
    """A rephrased corpus. All of it comes from the run's stored tables, and so replays."""

    def __init__(self, results: Results) -> None:
        if any(one.scenario.get("task", {}).get("type") != "rephraser" for one in results.variants):
            raise FolderError(f"{results.path} does not hold a rephrased corpus.")
        self.results, self.path = results, results.path
        #: The names of the two columns of texts.
        self.sides: list[str] = list(results.variants[0].scenario["task"]["columns"])

    def __repr__(self) -> str:
        return f"<Rephrased corpus in {self.path}>"

    @cached_property
    def pairs(self) -> Frame:
        """A row for each text, model, prompt and sample. See `status` where a side is missing."""
        return pa.concat_tables(self.parts()).to_pandas()

    @cached_property
    def counts(self) -> Frame:
        """For each model and prompt, how many rows there are, and how many have each status."""
        import pandas

        rows = []
        for run in self.results.runs:
            statuses = Counter(run.table("answers")["problem"].fill_null(REPHRASED).to_pylist())
            found = {status: statuses[status] for status in STATUSES}
            rows.append({**labels(run), "rows": statuses.total(), **found})
        return pandas.DataFrame(rows).groupby(["model", "prompt"], sort=False).sum().reset_index()

    def parts(self) -> Iterator[pa.Table]:
        """The pairs of each run, in the corpus's order."""
        return map(self.part, self.results.runs)

    def part(self, run: RunResult) -> pa.Table:
        answers = run.table("answers")
        rows = self.results.rows.take(answers["position"])
        columns = {
            "row": rows["row"],
            self.sides[0]: rows["text"].cast(pa.string()),
            self.sides[1]: answers["answer"].cast(pa.string()),
            "prompt": pa.repeat(labels(run)["prompt"], len(rows)),
            "model": pa.repeat(labels(run)["model"], len(rows)),
            "sample": pa.repeat(run.seed + 1, len(rows)),
            "status": answers["problem"].fill_null(REPHRASED),
        }
        # Readers find columns whatever their case, so a `Model` of the user's would clash too.
        ours = {name.casefold() for name in columns}
        for key in (key for key in rows.column_names if key.startswith(OTHER)):
            name = key.removeprefix(OTHER)
            if name.casefold() in ours:
                while OTHER + name in rows.column_names or name in columns:
                    name = f"corpus_{name}"
            columns[name] = rows[key].cast(pa.string())
        return pa.table(columns)

    def write(self) -> Path:
        """Write pairs.csv and pairs.parquet. A stopped run's have other names."""
        for suffix in ("parquet", "csv"):
            whole, partial = (self.path / f"{stem}.{suffix}" for stem in ("pairs", "pairs.partial"))
            partial.unlink(missing_ok=True)
            path = write_table(whole if self.results.complete else partial, self.parts())
        return path


def labels(run: RunResult) -> dict[str, str]:
    """A batch of the user's own may lack the two labels that `generate` makes."""
    axes, scenario = run.variant.axes, run.variant.scenario
    provider = scenario["provider"] or {}
    return {
        "model": str(axes.get("model", provider.get("model") or provider.get("type", ""))),
        "prompt": str(axes.get("prompt", scenario["task"]["prompt"])),
    }


def read_generated(run: str | Path) -> Generated:
    """Open the folder that `generate` wrote, or the file that `agora pack` made of it."""
    return Generated(load(run))
