"""The report of a rephrased corpus."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agora import Block, Heading, Paragraph, Results, RunResult, Section, Table, wording

from ..pairs import SIDES
from .pairs import Generated, labels
from .task import CUT_OFF, LONGEST, NO_REPLY, REFUSED, REPHRASED, STATUSES, TOO_LONG

_EXAMPLES, _SHOWN = 3, 600


class CorpusSection(Section):
    """What became of a corpus's texts. It also writes pairs.csv and pairs.parquet."""

    def blocks(self, results: Results) -> Iterator[Block]:
        generated = Generated(results)
        file, first = generated.write().name, results.runs[0]
        groups: dict[tuple[str, ...], list[RunResult]] = {}
        for run in results.runs:
            groups.setdefault(tuple(labels(run).values()), []).append(run)

        yield Heading("What became of the texts")
        texts, size = first.outcome.steps, len(results.rows)
        which = f"All {size:,}" if texts == size else f"A random {texts:,} of the {size:,}"
        following = ""
        if generated.sides == list(SIDES):
            following = (
                f" To measure the shift in sentiment: agora rephrase compare {file} --out DIR"
            )
        yield Paragraph(
            f"{which} texts, with {wording.counted(len(results.seeds), 'sample')} of each from "
            f"each model and prompt. "
            f"{file} has a row for every sample. Where its status is not '{REPHRASED}', "
            f"its column '{generated.sides[1]}' is empty, and no score is made of it." + following
        )
        yield from (Paragraph(note) for note in results.manifest.notes)
        yield from (Paragraph(text, warning=True) for text in cautions(generated))
        counts = generated.counts
        rows = [[*row[:2], *(f"{n:,}" for n in row[2:])] for row in counts.itertuples(index=False)]
        yield Table(list(counts.columns), rows)

        yield Heading("The rephrasings")
        lengths, examples = [], []
        for names, runs in groups.items():
            table = pa.concat_tables(generated.part(run).select(generated.sides) for run in runs)
            if len(table := table.drop_null()):
                lengths.append([*names, *_lengths(table)])
                picks = np.unique(np.arange(_EXAMPLES) * len(table) // (_EXAMPLES * len(runs)))
                for pair in table.take(picks).to_pylist():
                    examples.append([*names, *map(shortened, pair.values())])
        if not lengths:
            yield Paragraph("No text was rephrased.", warning=True)
        else:
            header = ["model", "prompt", "characters before", "characters after", "unchanged"]
            yield Table(header, lengths, "Mean lengths, and the share returned word for word")
            yield Table(["model", "prompt", *generated.sides], examples, "Some pairs")
        firsts = ((names, _unused(runs[0], results.rows)) for names, runs in groups.items())
        if unused := [[*names, *row] for names, found in firsts for row in found]:
            header = ["model", "prompt", "row", "status", "text", "reply"]
            yield Table(header, unused, "Some replies that were not used")
        used = {names[1]: runs[0].outcome.prompts.values() for names, runs in groups.items()}
        rows = [[prompt, text] for prompt, texts in used.items() for text in texts]
        yield Table(["prompt", "template"], rows, "The instructions", folded=True)


def account(generated: Generated) -> Iterator[str]:
    """The lines that close a command."""
    yield from generated.counts.to_string(index=False).splitlines()
    yield from cautions(generated)
    yield wording.spending(generated.results.manifest)


def cautions(generated: Generated) -> Iterator[str]:
    """What was lost, and what would bring it back."""
    totals = generated.counts[list(STATUSES)].sum()
    if unused := int(totals[[REFUSED, CUT_OFF, NO_REPLY]].sum()):
        yield (
            f"Replies that were refusals, cut off or empty: {unused:,}. Their texts may differ "
            "from the rest, so a shift in sentiment describes only those that were rephrased."
        )
    if totals[CUT_OFF] or totals[TOO_LONG]:
        yield (
            f"A larger --max-tokens, with a new --out, makes room for cut-off replies and for "
            f"texts over {LONGEST:,} bytes."
        )


def shortened(text: str) -> str:
    return text[:_SHOWN] + "…" * (len(text) > _SHOWN)


def _lengths(pairs: pa.Table) -> list[str]:
    before, after = map(pc.utf8_trim_whitespace, pairs.columns)
    means = (pc.mean(pc.utf8_length(side)).as_py() for side in (before, after))
    return [*(f"{one:,.0f}" for one in means), f"{pc.mean(pc.equal(before, after)).as_py():.1%}"]


def _unused(run: RunResult, rows: pa.Table) -> Iterator[list[str]]:
    lost = run.table("answers").select(["position", "problem", "reply"]).drop_null()
    for status in STATUSES:
        for one in lost.filter(pc.equal(lost["problem"], status))[:_EXAMPLES].to_pylist():
            row = rows.slice(one["position"], 1).to_pylist()[0]
            yield [f"{row['row']:,}", status, shortened(row["text"]), shortened(one["reply"])]
