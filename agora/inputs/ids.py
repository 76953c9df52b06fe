"""Agents' names: one spelling and one order for each, however a file wrote them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agora.core.arrays import Array, Ints
from agora.errors import InputError
from agora.inputs.cells import text_column
from agora.inputs.sheet import Column
from agora.inputs.values import MISSING, NUMBER, all_match, matching
from agora.inputs.wording import counted, quoted, some


def normalized_ids(names: Column) -> Column:
    """Trimmed and composed, and without the ".0" that a float column adds to a whole number."""
    names = pc.utf8_normalize(pc.utf8_trim_whitespace(names), "NFC")
    # Three zeros may be thousands.
    return pc.replace_substring_regex(names, r"^(-?\d+)\.(?:00?|0{4,})$", r"\1")


def index_ids(columns: list[Column], origin: str) -> tuple[Array, list[Ints]]:
    """The ids in these columns in canonical order, and each cell's position among them."""
    chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
    cells = pa.chunked_array(chunks, pa.string())
    if cells.null_count:
        raise InputError(
            f"{origin} has {counted(cells.null_count, 'empty cell')} where an id belongs, "
            f"first in row {_first_gap(columns):,} of its data. Fill in or remove those rows."
        )
    names, places = _index_integers(cells) or _index_text(cells, origin)
    bounds = np.cumsum([len(column) for column in columns])[:-1]
    return names.to_numpy(zero_copy_only=False), np.split(places, bounds)


def _first_gap(columns: list[Column]) -> int:
    gaps = (pc.index(pc.is_null(column), True).as_py() for column in columns if column.null_count)
    return int(min(gaps)) + 1


def _index_integers(cells: Column) -> tuple[Column, Ints] | None:
    """The usual case in large files. Plain whole numbers have one spelling, and need no checks."""
    lengths = pc.binary_length(cells)
    if not pc.all(pc.ascii_is_decimal(cells)).as_py() or pc.max(lengths).as_py() > 19:
        return None
    if pc.any(pc.and_(pc.starts_with(cells, "0"), pc.greater(lengths, 1))).as_py():
        return None
    values = cells.cast(pa.uint64())
    if (highest := pc.max(values).as_py()) > 4 * len(values):
        coded = values.dictionary_encode().combine_chunks()
        order = coded.dictionary.to_numpy().argsort()
        places = order.argsort()[coded.indices.to_numpy()]
        return coded.dictionary.take(order).cast(pa.string()), places
    # Where they lie close together, a look-up table is several times faster than a hash.
    values, seen = values.to_numpy().view(np.int64), np.zeros(highest + 1, dtype=bool)
    seen[values] = True
    return pa.array(np.flatnonzero(seen)).cast(pa.string()), (np.cumsum(seen) - 1)[values]


def _index_text(cells: Column, origin: str) -> tuple[Column, Ints]:
    coded = cells.dictionary_encode().combine_chunks()
    names = coded.dictionary
    if all_match(names, r"^\d\.\d{18}e\+(0\d|1[0-4])$"):  # as numpy.savetxt writes them
        names = text_column(names.cast(pa.float64()))
    spelt = normalized_ids(names).dictionary_encode()
    names = spelt.dictionary
    _check(names, origin)
    keys = {"text": names}
    if all_match(names, NUMBER):
        # Length settles ids too long for a float to tell apart.
        keys = {"value": names.cast(pa.float64()), "length": pc.binary_length(names), **keys}
    order = pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys]).to_numpy()
    places = np.argsort(order)[spelt.indices.to_numpy()]
    return names.take(order), places[coded.indices.to_numpy()]


def _check(names: Column, origin: str) -> None:
    if len(rounded := matching(names, r"^\d([.,]\d+)?[eE]\+\d+$")):
        raise InputError(
            f"{origin} has ids such as {quoted(rounded[0])}: a spreadsheet has rounded them, which "
            "merges agents. Export them again, with the id columns formatted as text."
        )
    if len(failed := matching(names, r"^#(N/A|NAME\?|REF!|VALUE!|NUM!)$|^```")):
        raise InputError(
            f"{origin} has {quoted(failed[0])} where an id belongs: a spreadsheet error, or left "
            "over from copying. Restore those ids, or remove their rows."
        )
    thousands = r"^[1-9]\d{0,2}([,.' \x{a0}\x{202f}]\d{3})+$"
    grouped = matching(names, thousands)
    if len(grouped) and all_match(names, rf"{thousands}|^\d+$"):
        raise InputError(
            f"{origin} has ids such as {quoted(grouped[0])}, which seem to have a thousands mark. "
            "Write them without one."
        )
    # Among words, "NA" or "None" may well be someone's name.
    gaps = matching(names, MISSING).to_pylist()
    if gaps and ("" in gaps or len(gaps) + len(matching(names, NUMBER)) == len(names)):
        raise InputError(
            f"{origin} has {quoted(min(gaps))} where an id belongs. Fill in or remove those rows."
        )


def near_duplicates(ids: Array, origin: str) -> list[str]:
    """A note on ids that may be one agent typed in two ways."""
    if not len(ids) or ids[-1].isdecimal():
        return []
    folded = pc.utf8_lower(pc.utf8_normalize(pa.array(ids, pa.string()), "NFKC"))
    groups = pc.utf8_trim(folded, "@.,;").dictionary_encode().indices.to_numpy()
    alike = np.flatnonzero(np.bincount(groups)[groups] > 1)
    alike = alike[np.argsort(groups[alike], kind="stable")]
    note = (
        f"{len(alike):,} ids in {origin} differ from another only in case or punctuation, and "
        f"count as separate agents: {some(ids[alike], 4)}."
    )
    return [note] if len(alike) else []


def positions(names: Array, among: Array) -> Ints:
    """Where each name stands in `among`, or -1."""
    if len(names) == len(among) and np.array_equal(names, among):
        return np.arange(len(names))
    found = pc.index_in(normalized_ids(pa.array(names, pa.string())), pa.array(among, pa.string()))
    return np.array(pc.fill_null(found, -1), dtype=np.int64)
