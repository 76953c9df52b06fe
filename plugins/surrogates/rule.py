"""An update rule learned from a table: the distribution of a new opinion, as plain numbers.

Inputs are an array with a column for each reader, and these rows: prior, the gap from the prior to
what was heard, and stubbornness. Drawing takes only look-ups and elementwise arithmetic, so it
gives the same bytes on any machine and in a batch of any size.
"""

from math import prod
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from agora import Floats, Ints, Settings

#: How many equally likely residuals a cell has.
LEVELS = 40
_Number = Annotated[float, Field(ge=-1e9, le=1e9)]
_Numbers = tuple[_Number, ...]


def inputs_of(prior: Floats, heard: Floats, stubbornness: Floats) -> Floats:
    # Rounded, so that equal gaps on a coarse scale are equal numbers.
    return np.array([prior, np.rint((heard - prior) * 1e12) / 1e12, stubbornness])


def centre_terms(inputs: Floats) -> list[Floats]:
    prior, gap, stubborn = inputs
    return [term * share for term in (1, prior, gap) for share in (1 - stubborn, stubborn)]


def spread_terms(inputs: Floats) -> list[Floats]:
    _, gap, stubborn = inputs
    return [term * share for term in (1, np.abs(gap)) for share in (1 - stubborn, stubborn)]


def combined(terms: list[Floats], coefficients: Any) -> Floats:
    """Not a matrix product, whose last digits depend on the machine."""
    total: Floats = sum(map(np.multiply, terms, coefficients))  # type: ignore[assignment]
    return total


def on_scale(opinions: Floats, answers: Floats) -> Floats:
    """Within -1..1, or the nearest of the `answers` that a coarse scale allows."""
    if len(answers):
        return answers[((answers[:-1] + answers[1:]) / 2).searchsorted(opinions)]
    return np.clip(opinions, -1.0, 1.0)


class Rule(Settings):
    """The reader stays, or else moves by centre + spread × residual."""

    #: The coefficients of `centre_terms` and of `spread_terms`.
    centre: _Numbers = Field(min_length=6, max_length=6)
    spread: _Numbers = Field(min_length=4, max_length=4)
    #: The values of each input at which cells are centred.
    nodes: tuple[_Numbers, _Numbers, _Numbers]
    #: For each cell, row-major: the chance of staying, and `LEVELS` residuals.
    stay: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field(min_length=1, repr=False)
    residuals: _Numbers = Field(repr=False)
    #: The only answers that a coarse scale allows. It is empty for a fine one.
    answers: tuple[Annotated[float, Field(ge=-1, le=1)], ...]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        cells = prod(map(len, self.nodes))
        if (len(self.stay), len(self.residuals)) != (cells, cells * LEVELS):
            raise ValueError("its tables do not fit their grid")
        if any(list(axis) != sorted(axis) for axis in (*self.nodes, self.answers)):
            raise ValueError("its grid is out of order")
        return self


class RuleSampler:
    """The fields of a `Rule`, as arrays."""

    def __init__(self, **fields: Any) -> None:
        self.fields = fields
        self._edges = [np.add(axis[:-1], axis[1:]) / 2 for axis in fields["nodes"]]
        self._stay, self._answers = np.asarray(fields["stay"]), np.asarray(fields["answers"])
        self._residuals = np.reshape(fields["residuals"], (-1, LEVELS))

    def _cells(self, inputs: Floats) -> Ints:
        cells = np.zeros(inputs.shape[1], dtype=np.int64)
        for edges, values in zip(self._edges, inputs, strict=True):
            cells = cells * (len(edges) + 1) + edges.searchsorted(values)
        return cells

    def _moved(self, inputs: Floats, residuals: Floats) -> Floats:
        centre = combined(centre_terms(inputs), self.fields["centre"])
        spread = combined(spread_terms(inputs), self.fields["spread"])
        return on_scale(inputs[0] + centre + spread * residuals, self._answers)

    def draw(self, inputs: Floats, coins: Floats) -> Floats:
        """New opinions, given a coin in [0, 1) for each reader."""
        moving = 1 - self._stay[cells := self._cells(inputs)]
        level = np.minimum(coins / np.maximum(moving, 1e-9) * LEVELS, LEVELS - 1).astype(np.int64)
        moved = self._moved(inputs, self._residuals[cells, level])
        return np.where(coins < moving, moved, inputs[0])

    def forecast(self, inputs: Floats) -> tuple[Floats, Floats]:
        """All that `draw` can give, and the chance of each. A column is a reader."""
        stay = self._stay[cells := self._cells(inputs)]
        outcomes = np.vstack((inputs[0], self._moved(inputs, self._residuals[cells].T)))
        return outcomes, np.vstack((stay, np.tile((1 - stay) / LEVELS, (LEVELS, 1))))
