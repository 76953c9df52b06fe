"""The table of pairs in a corpus's run folder."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agora import FolderError, Results, RunResult, load, write_table

from ..tables import Frame
from .generation import OTHER, REPHRASED, STATUSES


class Generated:
    """A rephrased corpus. All of it comes from the run's stored tables, and so replays."""

    def __init__(self, results: Results) -> None:
        if any(one.scenario["agent"]["type"] != "rephraser" for one in results.variants):
            raise FolderError(f"{results.path} holds a simulation, not a rephrased corpus.")
        self.results, self.path = results, results.path
        #: The names of the two columns of texts.
        self.sides: list[str] = list(results.variants[0].scenario["agent"]["columns"])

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
            texts = len(run.table("posts", ["post"]))
            causes = run.table("voids", ["cause"])["cause"].to_pylist()
            found = {status: causes.count(status) for status in STATUSES}
            rows.append({**labels(run), "rows": texts, **found, REPHRASED: texts - len(causes)})
        return pandas.DataFrame(rows).groupby(["model", "prompt"], sort=False).sum().reset_index()

    def parts(self) -> Iterator[pa.Table]:
        """The pairs of each run, in the corpus's order."""
        return map(self.part, self.results.runs)

    def part(self, run: RunResult) -> pa.Table:
        posts = run.table("posts", ["post", "author", "text"]).sort_by("author")
        voids, attributes = run.table("voids"), run.graph.attributes
        causes = voids["cause"].take(pc.index_in(posts["post"], voids["post"]))
        rows = posts["author"].to_numpy()

        def repeated(value: Any) -> pa.Array:
            return pa.repeat(value, len(rows))

        columns = {
            "row": np.asarray(attributes["row"][rows], np.int64),
            self.sides[0]: pa.array(attributes["text"][rows], pa.string()),
            self.sides[1]: posts["text"],
            "prompt": repeated(labels(run)["prompt"]),
            "model": repeated(labels(run)["model"]),
            "sample": repeated(run.seed + 1),
            "status": causes.fill_null(REPHRASED),
        }
        # Readers find columns whatever their case, so a `Model` of the user's would clash too.
        ours = {name.casefold() for name in columns}
        for key in (key for key in attributes if key.startswith(OTHER)):
            name = key.removeprefix(OTHER)
            if name.casefold() in ours:
                while OTHER + name in attributes or name in columns:
                    name = f"corpus_{name}"
            columns[name] = pa.array(attributes[key][rows], pa.string())
        return pa.table(columns)

    def write(self) -> Path:
        """Write pairs.csv and pairs.parquet. A stopped run's have other names."""
        for suffix in ("parquet", "csv"):
            whole, partial = (self.path / f"{stem}.{suffix}" for stem in ("pairs", "pairs.partial"))
            partial.unlink(missing_ok=True)
            path = write_table(whole if self.results.complete else partial, self.parts())
        return path


def labels(run: RunResult) -> dict[str, str]:
    """A study file of the user's own may lack the two axes that `generate` makes."""
    axes, scenario = run.variant.axes, run.variant.scenario
    provider = scenario["provider"] or {}
    return {
        "model": str(axes.get("model", provider.get("model") or provider.get("type", ""))),
        "prompt": str(axes.get("prompt", scenario["agent"]["prompt"])),
    }


def read_generated(run: str | Path) -> Generated:
    """Open the folder that `generate` wrote, or the file that `agora pack` made of it."""
    return Generated(load(run))
