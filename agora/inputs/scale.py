"""Opinions from the scale of the user's data to -1..1."""

import math

import numpy as np

from agora.core.arrays import Floats
from agora.errors import InputError


def parse_scale(scale: str) -> tuple[float, float]:
    """The values that stand for -1 and for 1. The first may be the larger."""
    try:
        low, high = map(float, scale.split(":"))
    except ValueError:
        low = high = math.nan
    if not math.isfinite(high - low) or low == high:
        raise ValueError(
            f"'{scale}' is not a scale. Give its two ends, such as 0:1 or 1:7, or minmax."
        )
    return low, high


def rescale(values: Floats, scale: str | None, origin: str) -> Floats:
    """The opinions on -1..1. Without a scale they must show that they are on it already."""
    least, most = float(values.min()), float(values.max())
    found = f"The opinions in {origin} run from {least:g} to {most:g}"
    if scale is None:
        if least < -1 or most > 1:
            raise InputError(
                f"{found}, outside -1..1. Give their scale with --scale LOW:HIGH, or stretch "
                "them with --scale minmax."
            )
        if least >= 0 and most > 0:
            raise InputError(
                f"{found}, so their scale is unclear. Give --scale 0:1 if 0.5 is neutral, or "
                "--scale=-1:1 if 0 is."
            )
        return values
    low, high = (least, most) if scale == "minmax" else parse_scale(scale)
    if low == high:
        raise InputError(f"{found}, so minmax cannot stretch them. Give --scale LOW:HIGH.")
    if outside := np.count_nonzero((values < min(low, high)) | (values > max(low, high))):
        raise InputError(
            f"{found}, with {outside:,} outside the scale {scale}. Correct the scale, or the "
            "values if they are codes for a missing answer."
        )
    # This form leaves values on -1:1 exactly as they are.
    return np.clip((values - (low + high) / 2) / ((high - low) / 2), -1, 1)
