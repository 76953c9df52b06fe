"""What is installed, from which package, and with which settings."""

import inspect
import json
import typing
from dataclasses import dataclass, field
from typing import Any

from pydantic.fields import FieldInfo

from agora import registry
from agora.core.settings import Plugin, written
from agora.errors import PluginError

KINDS = (
    *("agent", "channel", "updater", "intervention", "metric", "provider"),
    *("network", "distribution", "selector", "scorer", "section"),
)
_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


@dataclass(frozen=True)
class Setting:
    name: str
    #: As a study file would write it, or "required".
    default: str
    #: With its bounds or choices.
    description: str


@dataclass(frozen=True)
class Installed:
    kind: str
    name: str
    package: str
    description: str = ""
    settings: list[Setting] = field(default_factory=list)
    #: Why it cannot be used, if it cannot.
    error: str | None = None


def plugins() -> list[Installed]:
    """Every installed plugin. This imports them all, which nothing else in Agora does."""
    found = []
    for kind in KINDS:
        for entry in sorted(registry.entry_points(f"{kind}s"), key=lambda entry: entry.name):
            head = kind, entry.name, registry.package_of(entry)
            try:
                plugin: Any = registry.load(kind, entry.name)
            except PluginError as error:
                found.append(Installed(*head, error=str(error)))
                continue
            summary = " ".join(inspect.cleandoc(plugin.__doc__ or "").split("\n\n")[0].split())
            settings = [_setting(*item) for item in plugin.model_fields.items()]
            found.append(Installed(*head, summary, settings))
    return found


def _setting(name: str, info: FieldInfo) -> Setting:
    value = None if info.is_required() else info.get_default(call_default_factory=True)
    data = written(value)["type"] if isinstance(value, Plugin) else written(value)
    default = "required" if info.is_required() else json.dumps(data).replace('"', "")
    limits = [
        f"{sign} {getattr(rule, bound):g}"
        for rule in info.metadata
        for bound, sign in _BOUNDS.items()
        if getattr(rule, bound, None) is not None
    ]
    for option in (info.annotation, *typing.get_args(info.annotation)):
        if typing.get_origin(option) is typing.Literal:
            limits += map(str, typing.get_args(option))
    note = f"({', '.join(limits)})" if limits else ""
    return Setting(name, default, f"{info.description or ''} {note}".strip())
