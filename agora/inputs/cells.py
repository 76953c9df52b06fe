"""Values of any type as cells of text, which is how every reader passes them on."""

import math
from collections.abc import Iterable
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from agora.inputs.sheet import Column


def as_text(value: Any) -> str | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, dict | list):
        return orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS).decode()
    return str(value) or None


def texts(values: Iterable[Any]) -> Column:
    return pa.array([as_text(value) for value in values], pa.string())


def text_column(column: Any) -> Column:
    try:
        if pa.types.is_floating(column.type):
            column = pc.if_else(pc.is_nan(column), None, column)
            # Arrow would write a large whole number, such as an id, with an exponent.
            if pc.all(pc.equal(pc.floor(column), column)).as_py():
                column = column.cast(pa.int64())
        text = column.cast(pa.string())
    except pa.ArrowException:
        text = pa.chunked_array([[as_text(value) for value in column.to_pylist()]], pa.string())
    return pc.if_else(pc.equal(text, ""), None, text)
