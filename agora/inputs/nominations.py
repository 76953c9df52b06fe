"""Nomination sheets: a row a person, with those whom they name in columns or in one cell."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from agora.errors import InputError
from agora.inputs.ids import normalized_ids
from agora.inputs.listing import Listing
from agora.inputs.names import ID_NAMES, key
from agora.inputs.sheet import Column, Sheet
from agora.inputs.wording import some

_ONE = (
    "(best)?friend|choice|nomination|nominee|alter|contact|tie|neighbou?r|peer|colleague|advis[eo]r"
)
_NTH = r"\d+(st|nd|rd|th)?|first|second|third|fourth|fifth"
_NAMED = re.compile(
    rf"({_ONE}|follows|following)(\d+)|({_NTH})({_ONE})|({_ONE})s|follows|following"
)
_NOBODY = r"^(|-|NA|(?i:n/a|none|nobody))$"


def columns_of(header: list[str]) -> tuple[int, list[int]] | None:
    """Which cell of a header stands over the people, and which over those whom they name."""
    named = [at for at, cell in enumerate(header) if _NAMED.fullmatch(cell)]
    people = [header.index(name) for name in ID_NAMES if name in header]
    return (people[0], named) if people and named else None


def read_nominations(sheet: Sheet, person: int, named: list[int]) -> Listing:
    """An edge runs from a person to each whom they name. One who names nobody is an agent too."""
    titles, people = sheet.header or [], sheet.columns[person]
    columns = some([titles[at] for at in named], 8)
    if key(titles[person]) == "id" and len(named) == 2:
        raise InputError(
            f"In {sheet.name}, 'id' could number the edges between {columns}. If so, "
            "name those source and target. If it is who names them, call it person."
        )
    # Where the people's own names have a comma, as in "Smith, Ann", a comma parts no names.
    marks = "[;|\n]" if pc.any(pc.match_substring(people, ",")).as_py() else "[,;|\n]"
    sources, targets = [], []
    for at in named:
        lists = pc.split_pattern_regex(_whole(sheet.columns[at]), marks)
        names = pc.utf8_trim_whitespace(pc.list_flatten(lists))
        filled = pc.invert(pc.match_substring_regex(names, _NOBODY))
        sources.append(people.take(pc.list_parent_indices(lists)).filter(filled))
        targets.append(names.filter(filled))
    ends = pa.concat_arrays(list(map(_whole, sources))), pa.concat_arrays(targets)
    everyone = pc.unique(normalized_ids(pa.concat_arrays([_whole(people), ends[1]]))).drop_null()
    return Listing(
        sheet.name,
        *ends,
        directed=None,
        nodes=everyone,
        edge_data=dict.fromkeys(sheet.others([person, *named])),
        notes=[*sheet.notes, f"Edges run from '{titles[person]}' to each name in {columns}."],
    )


def _whole(column: Column) -> Column:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
