"""The tables that pass from step to step."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from agora import InputError, suggest, write_table

from .. import tables
from ..tables import Frame, Out, Source, column, name_of

# The IBM corpus's names for the text, the claim, the sign and the labellers' confidence in it.
_IBM = ["argument", "topic"], ["stance_WA", "stance_WA_conf"]


def load(source: Source, needs: Sequence[str] = (), numbers: Sequence[str] = ()) -> Frame:
    """With the counts that `ingest` wrote to a file as whole numbers again."""
    table = tables.load(source, needs, numbers)
    if not isinstance(source, str | Path):
        return table
    for name in table.columns.difference(numbers):
        if name in ("votes", "created_utc") and name not in needs:
            with suppress(OverflowError, TypeError, ValueError):  # then they are not `ingest`'s
                table[name] = table[name].astype("Int64")
    return table


def check_out(out: Out, *inputs: Source) -> None:
    """Refuse before the work, and not after it."""
    if out is None:
        return
    path = Path(out).expanduser()
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{path.name} should end in .csv or .parquet.")
    for source in inputs:
        if isinstance(source, str | Path) and Path(source).expanduser().resolve() == path.resolve():
            raise InputError(f"{path.name} would replace its own input. Choose another --out.")


def saved(table: Frame, out: Out) -> Frame:
    if out is not None:
        write_table(out, table)
    return table


def labelled(source: Source, claim: str | None, split: str | None) -> Frame:
    """Rows of text, claim and stance. `split` keeps one value of a column `set` or `split`."""
    name = name_of(source)
    try:
        table = load(source, ["text"], ["stance"])
    except InputError:
        table = None
        with suppress(InputError):
            table = load(source, *_IBM)
        if table is None:
            raise
        table = table.rename(columns={"argument": "text", "topic": "claim"})
        table["stance"] = table["stance_WA"] * table["stance_WA_conf"]
    if claim is None and column(table, "claim") is None:
        raise InputError(f"{name} has no column 'claim'. Add one, or give --claim.")
    table["claim"] = claim if claim is not None else table[column(table, "claim")]
    low, high = table["stance"].min(), table["stance"].max()
    if not -1 <= low < 0 or high > 1:
        raise InputError(
            f"The stances in {name} run from {low:g} to {high:g}. Put them on a scale from -1 "
            "(against) to 1 (in favour), with both sides present."
        )
    if split is not None:
        if (title := column(table, "set", "split")) is None:
            raise InputError(f"{name} has no column 'set' or 'split' in which to find '{split}'.")
        parts = table[title].str.strip().str.casefold()
        if not (wanted := parts == split.casefold()).any():
            raise InputError(f"{name} has no '{split}' rows. {suggest(split, set(parts.dropna()))}")
        table = table[wanted]
    table["claim"] = table["claim"].str.split().str.join(" ")
    for title in ("text", "claim", "stance"):
        empty = table[title].isna() | (table[title].astype(str).str.strip() == "")
        if empty.any():
            raise InputError(
                f"{name} has no {title} in {empty.sum():,} of its rows, first in row "
                f"{empty.idxmax() + 1:,}. Fill them in, or delete them."
            )
    return table.reset_index(drop=True)
