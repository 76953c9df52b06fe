"""A digest of other people's plugin code, so that an edited plugin never gets its old results.

A plugin from a package is known by the package's files. One from a script or a notebook is known
by its code and by every value that this code can reach, since the rest of the script may change.
"""

import ast
import copyreg
import dis
import hashlib
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from itertools import chain, pairwise
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from agora import registry

#: Format 1 kept 12 digits, of the plugin's own methods or file alone.
DIGITS = 16
_AGORA = ("agora", "agora_plugins")
_PACKAGE_FILES = (".py", ".so", ".pyd", ".json", ".yaml", ".yml", ".toml", ".txt", ".csv", ".npy")
_PLAIN = (type(None), bool, int, float, complex, str, bytes)

# Each packaged plugin's files as they were when this process first met it.
_first_seen: dict[type, str] = {}


def code_digest(plugin: type) -> str | None:
    """None for Agora's own plugins, for which the manifest has Agora's version."""
    package = registry.package_with(plugin)
    if package == "agora-lab":
        return None
    if package is None:
        return _digest(_Reachable(plugin.__module__).parts(plugin))
    now = _digest(_package_parts(plugin.__module__, set()))
    # After an edit, a process that has not imported the package again still runs the old code.
    first = _first_seen.setdefault(plugin, now)
    return now if now == first else _digest(iter([first, now]))


def code_within(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_within(constant)


@lru_cache(4096)
def _uses_of_names(code: CodeType) -> list[tuple[dis.Instruction, dis.Instruction]]:
    """Each instruction that imports or reads an outer name, with the one after it."""
    uses = "IMPORT_NAME", "LOAD_DEREF", "LOAD_GLOBAL"
    return [pair for pair in pairwise(dis.get_instructions(code)) if pair[0].opname in uses]


def _digest(parts: Iterator[object]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else ascii(part).encode())
        digest.update(b"\0")
    return digest.hexdigest()[:DIGITS]


def _locations(module: str) -> list[Path]:
    """The folders, or the one file, of the top-level package that holds a module."""
    try:
        spec = find_spec(module.partition(".")[0])
    except (ImportError, ValueError):  # a script has no spec
        return []
    if spec is None:
        return []
    file = [spec.origin] if spec.has_location and spec.origin else []
    return [Path(place) for place in spec.submodule_search_locations or file]


@cache
def _is_users(module: str) -> bool:
    """Whether it is code that the user can be editing: neither Agora nor an installed library."""
    if module.partition(".")[0] in (*_AGORA, *sys.stdlib_module_names):
        return False
    libraries = *site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")
    places = _locations(module)
    return module == "__main__" or any(
        not any(map(place.is_relative_to, libraries)) for place in places
    )


def _package_parts(module: str, seen: set[str]) -> Iterator[object]:
    """The files of a module's package, and of the user's other packages that it imports."""
    if (package := module.partition(".")[0]) in seen:
        return
    seen.add(package)
    for place in _locations(package):
        for path in _files(place):
            yield path.relative_to(place).as_posix()
            yield (content := path.read_bytes())
            for name in filter(_is_users, _imports(content) if path.suffix == ".py" else []):
                yield from _package_parts(name, seen)


def _files(place: Path) -> Iterator[Path]:
    """Code and data, without the package's studies and any run folder that lies in it."""
    if place.is_file():
        yield place
    elif place.is_dir() and not (place / "manifest.json").exists():
        for path in sorted(place.iterdir()):
            if path.is_dir() or (path.suffix in _PACKAGE_FILES and path not in _studies()):
                yield from _files(path)


@cache
def _studies() -> set[Path]:
    return set(registry.files("studies", ".yaml").values())


@cache
def _imports(source: bytes) -> list[str]:
    names = set()
    with suppress(SyntaxError):  # a file that is being written, which nothing has imported
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
    return sorted(names)


class _Reachable:
    """The content of a value and of all that it refers to. Libraries' code counts by its name."""

    def __init__(self, script: str) -> None:
        self._script = script
        # The values are kept, so that no other object can take the id of one.
        self._seen: dict[int, tuple[int, object]] = {}
        self._packages = {script}

    def parts(self, value: Any) -> Iterator[object]:
        if type(value) in _PLAIN:
            yield value
            return
        if not isinstance(value, tuple | frozenset):  # Python may or may not share equal ones
            if id(value) in self._seen:
                yield "seen", self._seen[id(value)][0]
                return
            self._seen[id(value)] = len(self._seen), value
        yield type(value).__name__
        for inner in self._contents(value):
            yield from self.parts(inner)
        yield "end"

    def _contents(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return value
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(_digest(_Reachable(self._script).parts(one)) for one in value)
        if isinstance(value, ModuleType):
            return self._module(value.__name__)
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_consts
        if isinstance(value, type):
            return self._class(value) if self._own(value.__module__) else _name(value)
        if isinstance(value, FunctionType) and self._own(value.__globals__.get("__name__", "")):
            return self._function(value)
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, cached_property):
            return [value.func]
        if callable(value) or isinstance(value, classmethod):
            # What a library's decorator made of the user's function.
            if (wrapped := getattr(value, "__wrapped__", None)) is not None:
                return [wrapped]
            if inspect.ismethod(value):
                return value.__func__, value.__self__
        return _name(value) if isinstance(value, FunctionType) else _state(value)

    def _own(self, module: str) -> bool:
        return module == self._script or _is_users(module)

    def _module(self, name: str) -> list[str]:
        files = _package_parts(name, self._packages) if _is_users(name) else iter(())
        return [name, _digest(files)]

    def _class(self, kind: type) -> Iterator[object]:
        yield kind.__name__, kind.__bases__, getattr(kind, "__private_attributes__", None)
        for name, value in sorted(vars(kind).items()):
            if not name.startswith("__") or isinstance(value, FunctionType):
                yield name, value

    def _function(self, function: FunctionType) -> Iterator[object]:
        yield function.__code__, function.__defaults__, function.__kwdefaults__, vars(function)
        codes = list(code_within(function.__code__))
        known = dict(function.__globals__)
        for name, cell in zip(codes[0].co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not assigned yet
                known[name] = cell.cell_contents
        attributes = sorted({name for code in codes for name in code.co_names})
        for step, after in chain.from_iterable(map(_uses_of_names, codes)):
            name = step.argval
            if step.opname == "IMPORT_NAME":
                yield self._module(name or function.__module__)
            outer = step.opname == "LOAD_DEREF" and name in codes[0].co_freevars
            if not (outer or step.opname == "LOAD_GLOBAL") or name not in known:
                continue
            # A list that the plugin only adds to is its log, and changes no result.
            if not (type(known[name]) is list and after.argval == "append"):
                yield name, known[name], *self._settings_of(known[name], attributes)

    def _settings_of(self, value: object, names: list[str]) -> list[object]:
        """A script may assign to its helper module's constants, which no file shows."""
        if not (isinstance(value, ModuleType) and _is_users(value.__name__)):
            return []
        return [vars(value)[name] for name in names if name in vars(value)]


def _name(value: type | FunctionType) -> list[str]:
    return [value.__module__, value.__qualname__]


def _state(value: Any) -> list[object]:
    """What pickle would keep of an object. Of a lock or an open file, that is nothing."""
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        recipe = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:
        return []
    if isinstance(recipe, str):
        return [recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]
