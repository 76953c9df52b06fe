"""A trainer's settings, from the arguments of its function or command."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from agora import InputError, Settings, first_problem

S = TypeVar("S", bound=Settings)


def checked(kind: type[S], given: Mapping[str, Any]) -> S:
    """A setting that is None takes its default."""
    try:
        return kind(**{key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(": ".join(filter(None, first_problem(error)))) from None
