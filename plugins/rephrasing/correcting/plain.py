"""Fitted models as plain data: arrays that are lists of numbers in JSON."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from agora import Floats, Ints


def _array(value: Any, kind: type, dimensions: int) -> Any:
    array = np.asarray(value)
    if array.ndim != dimensions or not np.can_cast(array.dtype, kind) or not array.size:
        raise ValueError(f"it should be an array of {kind.__name__}s in {dimensions} dimensions")
    if not np.isfinite(array).all():
        raise ValueError("it should hold finite numbers")
    return array.astype(kind)


_LISTED = PlainSerializer(lambda array: array.tolist())
Vector = Annotated[Floats, PlainValidator(lambda value: _array(value, float, 1)), _LISTED]
Matrix = Annotated[Floats, PlainValidator(lambda value: _array(value, float, 2)), _LISTED]
Indices = Annotated[Ints, PlainValidator(lambda value: _array(value, int, 1)), _LISTED]


class Plain(BaseModel):
    """A fitted model that is stored as JSON, and checked as it is read."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
