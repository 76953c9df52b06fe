"""A digest of other people's plugin code, so that an edited plugin never gets its old results."""

import hashlib
import inspect
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType

from agora import registry


@cache
def code_digest(plugin: type) -> str | None:
    """None for Agora's own, whose behaviour does not change between releases."""
    package = registry.package_with(plugin)
    if package == "agora-lab":
        return None
    if package is not None:
        return hashlib.sha256(Path(inspect.getfile(plugin)).read_bytes()).hexdigest()[:12]
    # From a notebook or a script, where the rest of the file may well change.
    own = [base for base in plugin.__mro__ if base.__module__ == plugin.__module__]
    methods = [one for base in own for one in vars(base).values() if inspect.isfunction(one)]
    parts = [part for method in methods for part in _parts(method.__code__)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _parts(code: CodeType) -> Iterator[object]:
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _parts(constant)
        else:
            yield sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant
