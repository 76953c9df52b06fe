"""Every error that Agora raises on purpose. Its message gives the cause and the cure."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class AgoraError(Exception):
    """The root of the tree; the command line prints these without a traceback."""


class StudyError(AgoraError):
    """A study, a setting or a prompt template is wrong."""


class InputError(AgoraError):
    """A network or a table cannot be read without guessing."""


class PluginError(AgoraError):
    """A plugin is missing, cannot be loaded, or broke its contract."""


class FolderError(AgoraError):
    """A run folder or a cache is in use, damaged, unwritable, or holds another study."""


class MissingReplyError(AgoraError):
    """An offline run or a replay needs a reply that was never stored."""


class MismatchError(AgoraError):
    """A replay did not reproduce the stored results."""


class CostError(AgoraError):
    """The study reached its cost cap, or needs consent to its cost."""


class UnreadableError(AgoraError):
    """A reply has no clear meaning. A parser raises this to have the question asked again."""


class RefusalError(UnreadableError):
    """The model, or its service's filter, declined the request."""


class CutOffError(UnreadableError):
    """A reply ran into its limit of tokens."""


class ProviderError(AgoraError):
    """A provider cannot answer, and asking again will not help."""


class TransientError(ProviderError):
    """A call failed in a way that may pass.

    `wait` is the pause that the service asked for, in seconds. `throttled` says that it wants
    fewer calls. `billed` says that it may have charged for the call all the same.
    """

    def __init__(
        self,
        message: str,
        *,
        wait: float | None = None,
        throttled: bool = False,
        billed: bool = False,
    ) -> None:
        super().__init__(message)
        self.wait = wait
        self.throttled = throttled
        self.billed = billed


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence with the nearest valid name, or with all of them when none is near."""
    names = sorted(known)
    if near := get_close_matches(str(name).lower(), names, n=1):
        return f"Did you mean '{near[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."


def first_problem(error: "ValidationError") -> tuple[str, str]:
    """The dotted key and the cause of the first thing that Pydantic found wrong."""
    first = error.errors()[0]
    # Pydantic names the branches of a union in the location; users never wrote those.
    parts = (part for part in map(str, first["loc"]) if not ("[" in part or "constrained-" in part))
    return ".".join(parts), first["msg"].removeprefix("Value error, ")
