"""A column of a table or of node attributes, as the text that prompts and plugins see."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agora.core.arrays import Array, Ints
from agora.errors import InputError
from agora.inputs.cells import text_column
from agora.inputs.sheet import Column
from agora.inputs.values import MISSING, NUMBER, all_match
from agora.inputs.wording import quoted

#: In characters. A profile is paid for in every prompt, and real biographies have under 3,000.
MAX_LENGTH = 20_000


def encoded(cells: Column, origin: str) -> tuple[Array, Ints]:
    """The distinct texts with None last, and each cell's position among them, -1 if it is empty."""
    raw = pa.chunked_array([cells]) if isinstance(cells, pa.Array) else cells
    coded = raw.dictionary_encode().combine_chunks()
    texts = _as_typed(coded.dictionary)
    if (longest := pc.max(lengths := pc.utf8_length(texts)).as_py() or 0) > MAX_LENGTH:
        raise InputError(
            f"A cell in {origin} has {longest:,} characters, past the limit of {MAX_LENGTH:,}: "
            f"{quoted(texts[pc.index(lengths, longest).as_py()])}. Shorten it."
        )
    distinct = texts.dictionary_encode()
    codes = pc.fill_null(distinct.indices.take(coded.indices), -1).to_numpy()
    return np.array([*distinct.dictionary.to_pylist(), None], dtype=object), codes


def of_attribute(values: Array, origin: str) -> Array:
    if values.dtype.kind == "O":
        cells = pa.array([None if one is None else str(one) for one in values], pa.string())
    else:
        cells = text_column(pa.array(values))
    texts, codes = encoded(cells, origin)
    return texts[codes]


def _as_typed(texts: Column) -> Column:
    """Without what saving a file adds: padding, line endings, and marks for missing numbers."""
    texts = pc.utf8_normalize(pc.utf8_trim_whitespace(texts), "NFC")
    texts = pc.replace_substring(pc.replace_substring_regex(texts, "\r\n?", "\n"), "\xa0", " ")
    # Among words, "None" is an answer, and "NA" may be one.
    present = pc.if_else(pc.match_substring_regex(texts, MISSING), None, texts)
    if not all_match(present, NUMBER):
        return pc.if_else(pc.is_in(texts, pa.array(["", "[]", "{}"])), None, texts)
    # One empty cell makes pandas write a whole column as 58.0.
    return pc.utf8_slice_codeunits(present, 0, -2) if all_match(present, r"\d\.0$") else present
