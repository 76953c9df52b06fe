"""Edge lists, with or without a header, and Gephi's node and edge tables."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agora.core.arrays import Bools
from agora.core.graph import Direction
from agora.errors import InputError
from agora.inputs.ids import normalized_ids
from agora.inputs.listing import Listing
from agora.inputs.names import ID_NAMES, key
from agora.inputs.nominations import columns_of, read_nominations
from agora.inputs.sheet import TOP, Column, Expected, Row, Sheet, skipped
from agora.inputs.tables import read_sheet
from agora.inputs.values import NUMBER, all_match
from agora.inputs.wording import some

_ENDS = [
    ("source", "target"),
    ("source", "destination"),
    ("source", "dest"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("from", "to"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("author", "reader"),
    ("follower", "followee"),
    ("follower", "followed"),
    ("follower", "following"),
    ("follower", "follows"),
    ("ego", "alter"),
    ("user", "friend"),
    ("name", "friend"),
    ("person", "friend"),
]
_ROW_NUMBER = "|id|index|unnamed0|(edge|row|tie|link)(id|number|no)?"
_ROLE = "source|target|author|follow|tweet|send|receiv|recipient|screenname|username|parent|child"
_NODE = "node|vertex|user|agent|actor|person|name|id"


def _ends(cells: list[str]) -> tuple[int, int] | None:
    """Which cells of a header stand over an edge's source and its target."""
    stems = [re.sub(f"(?<=.)(?:{_NODE})?(?:id)?$", "", cell) for cell in cells]
    for names in (cells, stems):
        for source, target in _ENDS:
            if source in names and target in names:
                return names.index(source), names.index(target)
    return None


def _direction(source: str, target: str) -> Direction | None:
    """Only a header in the words of following or of reading says who reads whom."""
    if re.match("follow(s|ing|ed|ee)", target):
        return "follows"
    return "influences" if source.startswith("author") and target.startswith("reader") else None


def _is_header(cells: list[str]) -> int:
    return 2 * bool(_ends(cells) or columns_of(cells))


def read_edges(path: Path, nodes: Path | None) -> Listing:
    sheet = read_sheet(path, Expected(_is_header, is_list=True))
    if len(sheet.columns) < 2:
        raise InputError(
            f"{sheet.name} is not an edge list: its rows have one cell, as in "
            f"{some(sheet.columns[0], 2)}. Give two ids a row, parted by a comma, a tab or a space."
        )
    if sheet.header is None:
        sheet = _with_guessed_header(sheet)
    header = [key(title) for title in sheet.header or []]
    if not _ends(header) and (found := columns_of(header)):
        listing = read_nominations(sheet, *found)
        listing.direction = _direction("", header[found[1][0]])
    else:
        listing = _edges(sheet, header)
    if nodes:
        _add_nodes(listing, nodes)
    return listing


def _edges(sheet: Sheet, header: list[str]) -> Listing:
    source, target = _ends(header) or _unnamed_ends(sheet, header)
    if not _ends(header) and ("opinion" in header or header[:2] == ["id", "label"]):
        raise InputError(
            f"{sheet.name} looks like a table of agents, not of edges. Give it with --agents, or "
            "name its columns source and target."
        )
    at = sheet.find("type")
    directed = None if at is None else _directed(sheet.columns[at])
    used = {source, target, None if directed is None else at}
    others = [column for at, column in enumerate(sheet.columns) if at not in used]
    titles = sheet.others(used)
    if titles and not sheet.header:
        titles[0] = "weight"  # as networkx and KONECT write it
    listing = Listing(
        sheet.name,
        sheet.columns[source],
        sheet.columns[target],
        directed,
        edge_data=dict(zip(titles, others, strict=True)),
        notes=sheet.notes,
    )
    if sheet.header and not _ends(header):
        listing.notes.append(
            f"Edges run between the columns {some([sheet.header[source], sheet.header[target]])}."
        )
    elif sheet.header:
        listing.direction = _direction(header[source], header[target])
    return listing


def _unnamed_ends(sheet: Sheet, header: list[str]) -> tuple[int, int]:
    """The first two columns, unless the first only numbers the rows."""
    if header and len(header) > 2 and re.fullmatch(_ROW_NUMBER, header[0]):
        return 1, 2
    return (1, 0) if header and _are_numbered(header[1], header[0]) else (0, 1)


def _are_numbered(first: str, second: str) -> bool:
    """Whether they are names such as node1 and node2, or user_a and user_b."""
    return bool(re.fullmatch(rf"((?:{_NODE}|v)(?:id)?)[1a](id)? \1[2b](id)?", f"{first} {second}"))


def _with_guessed_header(sheet: Sheet) -> Sheet:
    """Tells a header of unknown names, or a title, from the first edge."""
    _refuse_matrix(sheet)
    top = list(zip(*(column[:TOP].to_pylist() for column in sheet.columns), strict=True))
    if not (above := _rows_above_edges(sheet, top)):
        return sheet
    header = [cell or "" for cell in top[above - 1]]
    columns = [column[above:] for column in sheet.columns]
    return Sheet(sheet.name, header, columns, sheet.notes + skipped(sheet.name, top[: above - 1]))


def _refuse_matrix(sheet: Sheet) -> None:
    width = len(sheet.columns)
    square = width >= 3 and abs(len(sheet) - width) <= 1 and not sheet.columns[-1].null_count
    if square and (width >= 5 or all(all_match(c[-width:], "^[01]$") for c in sheet.columns)):
        raise InputError(
            f"{sheet.name} looks like an adjacency matrix. Save it as an edge list or, if it is "
            "one, add a header that starts with source and target."
        )


def _rows_above_edges(sheet: Sheet, top: Sequence[Row]) -> int:
    in_words = [not any(re.match(NUMBER, (cell or "").strip()) for cell in row[:2]) for row in top]
    if len(top) < 2 or not in_words[0]:
        return 0
    if len(top[0]) > 2 and re.fullmatch(_ROW_NUMBER, key(top[0][0])):
        return 1
    # Rows of words are no edges where all other ids are numbers.
    if False in in_words:
        above = in_words.index(False)
        if all(all_match(_trimmed(column[above:]), NUMBER) for column in sheet.columns[:2]):
            return above
    if not _occurs_once(sheet, first := top[0][:2]):
        return 0
    one, other = map(key, first)
    if _are_numbered(one, other) or _are_numbered(other, one):
        return 1
    if re.search(_ROLE, f"{one} {other}"):
        raise InputError(
            f"The first row of {sheet.name}, {some(first)}, looks like a header, but does not say "
            "which column is which. Name them source and target."
        )
    sheet.notes.append(
        f"The first row, {some(first)}, was read as an edge. If it is a header, name those "
        "columns source and target."
    )
    return 0


def _trimmed(column: Column) -> Column:
    return pc.utf8_trim_whitespace(column)


def _occurs_once(sheet: Sheet, names: Row) -> bool:
    pair = pa.array(names, pa.string())
    return not any(pc.any(pc.is_in(column[1:], pair)).as_py() for column in sheet.columns[:2])


def _directed(types: Column) -> Bools | None:
    """Gephi's Type column. Another column of that name says nothing of direction."""
    types = pc.utf8_lower(_trimmed(types))
    found = set(pc.unique(types).to_pylist()) - {None}
    if not found or not found <= {"directed", "undirected", "mutual"}:
        return None
    return np.asarray(pc.fill_null(pc.equal(types, "directed"), True))  # Gephi's default


def _add_nodes(listing: Listing, path: Path) -> None:
    sheet = read_sheet(path, Expected(lambda cells: sum(cell in ID_NAMES for cell in cells)))
    at = sheet.find(*ID_NAMES)
    at = sheet.need("id") if at is None else at
    listing.name += f" and {sheet.name}"
    listing.nodes = normalized_ids(sheet.columns[at])
    others = sheet.columns[:at] + sheet.columns[at + 1 :]
    listing.attributes = dict(zip(sheet.others([at]), others, strict=True))
    listing.notes += sheet.notes
