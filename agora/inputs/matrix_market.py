"""Matrix Market files. The entry in row A and column B is an edge from A to B."""

import re

import pyarrow.compute as pc

from agora.errors import InputError
from agora.inputs.comments import without_comment_lines
from agora.inputs.delimited import SPACE, single_spaced, split
from agora.inputs.files import decoded
from agora.inputs.listing import Listing, numbered_nodes
from agora.inputs.values import to_numbers
from agora.inputs.wording import counted

# Network Repository's copies open with a single %.
_BANNER = re.compile(rb"(?i)\s*%%?MatrixMarket\s+matrix\s+coordinate\s+(\w+)\s+([\w-]+)")
_SIZES = re.compile(rb"\s*(\d{1,18}) (\d{1,18}) (\d{1,18})(?:\n|$)")


def read_matrix_market(data: bytes, name: str) -> Listing:
    decoded(data, name)  # refuses what is not UTF-8 text
    banner = _BANNER.match(data)
    body = single_spaced(without_comment_lines(data)[0])
    if not banner or not (sizes := _SIZES.match(body)):
        raise InputError(
            f"{name} must open with '%%MatrixMarket matrix coordinate ...' and a line of rows, "
            "columns and entries. Save it as a sparse matrix."
        )
    rows, columns, entries = map(int, sizes.groups())
    if rows != columns:
        raise InputError(f"{name} is {rows:,} by {columns:,}, but a network's matrix is square.")
    nodes = numbered_nodes(rows, name)
    weighted = banner[1].lower() != b"pattern"
    cells = split(body[sizes.end() :], name, SPACE, 2 + weighted, exact=False)
    cells = [column.filter(pc.is_valid(cells[0])) for column in cells]
    if len(cells[0]) != entries:
        raise InputError(
            f"{name} declares {entries:,} entries but has {len(cells[0]):,}. It may be cut off; "
            "get it again."
        )
    notes = []
    if weighted and (zero := to_numbers(cells[2], name) == 0).any():
        cells = [column.filter(~zero) for column in cells]
        notes.append(f"Dropped {counted(int(zero.sum()), 'edge')} of weight 0.")
    directed = banner[2].lower() == b"general"
    edge_data = {"weight": cells[2]} if weighted else {}
    return Listing(name, cells[0], cells[1], directed, nodes, edge_data=edge_data, notes=notes)
