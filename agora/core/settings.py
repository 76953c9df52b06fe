"""The base of every settings model and plugin, and the written form of both."""

import atexit
import hashlib
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ModelWrapValidatorHandler,
    ValidationInfo,
    model_validator,
)
from pydantic_core import to_jsonable_python

from agora import registry
from agora.errors import PluginError, suggest

if TYPE_CHECKING:
    from agora.core.world import World
    from agora.study.scenario import Scenario


class Settings(BaseModel):
    """Frozen, validated settings that answer a misspelt key with the nearest valid one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True, defer_build=True
    )

    @model_validator(mode="wrap")
    @classmethod
    def _validate_written(
        cls, value: Any, validate: ModelWrapValidatorHandler[Self], info: ValidationInfo
    ) -> Self:
        if (chosen := cls._from_written(value, info)) is not None:
            return chosen
        if isinstance(value, Mapping):
            for key in value:
                if key not in cls.model_fields:
                    raise ValueError(f"'{key}' is not a setting. {suggest(key, cls.model_fields)}")
            value = {key: _on_default(cls, key, item) for key, item in value.items()}
        return validate(value)

    @classmethod
    def _from_written(cls, value: Any, info: ValidationInfo) -> Self | None:
        return None


def _on_default(model: type[Settings], key: str, value: Any) -> Any:
    """Settings with no `type` are those of the plugin that the field has by default."""
    default = model.model_fields[key].get_default(call_default_factory=True)
    if (
        not isinstance(value, Mapping)
        or "type" in value
        or not isinstance(default, Plugin | str | dict)
    ):
        return value
    base = {"type": default} if isinstance(default, str) else written(default)
    return {**base, **value} if "type" in base else value


class Caveat(Settings):
    """What a reader of a run's results must know."""

    #: A few words, for the column `caveat` of the tables.
    brief: str
    #: A sentence or two, for the terminal, the manifest and the report.
    text: str


class Plugin(Settings):
    """A part of an experiment. Its fields are its settings, and it keeps no other state.

    A field typed as a protocol takes an instance, a registered name, or a mapping of `type`
    (the name) and settings.
    """

    protocol: ClassVar[str]
    #: Whether posts must have words for its sake. Unless it says, that holds for a plugin that
    #: defines `update`, `rewrite` or `keep`, and for a metric that reads posts.
    reads_text: ClassVar[bool | None] = None

    def check(self, scenario: "Scenario") -> None:
        """Raise `StudyError` if this plugin has no meaning beside the run's other parts."""

    def check_world(self, world: "World") -> None:
        """Raise `StudyError` if it cannot serve these agents, as interventions have left them."""

    def caveat(self) -> Caveat | None:
        """What every output of a run with this plugin must say."""
        return None

    @classmethod
    def _settings_named(cls, name: str) -> dict[str, Any]:
        return {"type": name}

    @classmethod
    def _from_written(cls, value: Any, info: ValidationInfo) -> Self | None:
        if "protocol" not in vars(cls) or isinstance(value, Plugin):
            return None
        written = {"type": value} if isinstance(value, str) else value
        if not isinstance(written, Mapping) or not isinstance(written.get("type"), str):
            choices = suggest("", registry.names(cls.protocol))
            raise ValueError(f"Name the {cls.protocol}, or give it a 'type'. {choices}")
        settings = {**written, **cls._settings_named(written["type"])}
        try:
            chosen: Any = registry.load(cls.protocol, settings.pop("type"))
        except PluginError as error:
            raise ValueError(str(error)) from error
        plugin: Self = chosen.model_validate(settings, context=info.context)
        return plugin


def name_of(plugin: Plugin) -> str:
    return registry.name_of(type(plugin))


def plugins_in(value: Any) -> Iterator[Plugin]:
    """Every plugin among some settings, however deep."""
    if isinstance(value, Plugin):
        yield value
    if isinstance(value, BaseModel | Mapping):
        value = list(dict(value).values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from plugins_in(item)


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def written(value: Any, path: Callable[[Path], Any] = str) -> Any:
    """Settings as plain data, every default included. `path` says how to write a file."""
    if isinstance(value, BaseModel):
        fields = {key: written(getattr(value, key), path) for key in type(value).model_fields}
        return {"type": name_of(value), **fields} if isinstance(value, Plugin) else fields
    if isinstance(value, Mapping):
        return {key: written(item, path) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [written(item, path) for item in value]
    return path(value) if isinstance(value, Path) else to_jsonable_python(plain(value))


@dataclass(frozen=True)
class Origin:
    """The validation context of a study file: its folder, and what the user typed beside it."""

    folder: Path
    typed: frozenset[str]
    #: A replay opens no model, so what a provider names need not be there, or be allowed.
    replaying: bool = False


if TYPE_CHECKING:
    _Path = Path
else:
    _Path = type(Path())  # before Python 3.12, Path itself cannot be subclassed


class FoundFile(_Path):
    """The value of an `InputFile`, as against a path that is only a name."""

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker may share no file system, so the content travels with the scenario.
        return _arrived, (str(self), digest_of(self), self.read_bytes())


def _arrived(name: str, digest: str, content: bytes) -> FoundFile:
    if not ((path := FoundFile(name)).is_file() and digest_of(path) == digest):
        path = FoundFile(scratch := mkdtemp(prefix="agora-"), path.name)
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        path.write_bytes(content)
    return path


def digest_of(path: Path) -> str:
    """A file's content, as `sha256:HEX`."""
    about = path.stat()
    return _digest(str(path), about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns)


@lru_cache(maxsize=256)
def _digest(path: str, *version: int) -> str:
    with Path(path).open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def by_content(path: Path) -> str:
    """For `written`: an input file by its digest, and any other path as it is."""
    return digest_of(path) if isinstance(path, FoundFile) else str(path)


def kept_at(path: Path) -> Path:
    """Where a run folder keeps its copy of a file. The name stays, since readers go by suffix."""
    return Path("inputs", "files", digest_of(path).removeprefix("sha256:"), _safe(path.name))


def _safe(name: str) -> str:
    return re.sub(r"^\W|[^\w.=+-]", "_", name[-100:])


def _kept_in(folder: Path, wanted: Path) -> Path | None:
    """A run folder's copy of a file, which its manifest names by digest and its study by name."""
    digest = re.fullmatch(r"sha256:([0-9a-f]{64})", str(wanted))
    pattern = f"{digest[1]}/[!.]*" if digest else f"*/{_safe(wanted.name)}"
    copies = sorted(path for path in (folder / "inputs" / "files").glob(pattern) if path.is_file())
    if digest and not (copies and digest_of(copies[0]) == digest[0]):
        raise ValueError(f"The copy of this file in {folder}/inputs/files is gone or was changed.")
    if len({path.parent for path in copies}) > 1:
        raise ValueError(f"{folder}/inputs/files has several files {wanted.name}. Name one.")
    return copies[0] if copies else None


def _locate(path: Path, info: ValidationInfo) -> Path:
    origin = info.context
    if isinstance(origin, Origin) and path not in map(Path, origin.typed):
        found = origin.folder / path
        if not found.is_file():
            found = _kept_in(origin.folder, path) or found
        # Studies travel between strangers, so one may read nothing outside its own folder.
        if not (found := found.resolve()).is_relative_to(origin.folder.resolve()):
            raise ValueError(
                f"{path} lies outside the study's folder. Move it there, or name it on the "
                "command line with --graph, --agents or --set."
            )
    else:
        found = path.expanduser().absolute()
    if not found.is_file():
        raise ValueError(f"There is no file {found}.")
    return FoundFile(found)


#: A setting that names a file to read. Runs are told apart by its content, not by its path. The
#: run folder keeps a copy, unless it only serves to make the network or the population.
InputFile = Annotated[Path, AfterValidator(_locate)]
