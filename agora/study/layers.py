"""How one layer of settings (a condition, a grid value, `--set`) changes those beneath it."""

from collections.abc import Mapping
from typing import Any

from agora import registry
from agora.core.settings import Plugin, name_of, written
from agora.errors import StudyError

Layer = Mapping[str, Any]

# Settings that hold several plugins, each under a label.
_GROUPS = ("interventions", "metrics")


def apply(settings: Layer, layer: Layer) -> dict[str, Any]:
    """`settings` changed by `layer`, whose keys may be dotted paths."""
    result = dict(settings)
    for path, value in layer.items():
        key, *rest = str(path).split(".")
        for part in reversed(rest):
            value = {part: value}
        if key in _GROUPS:
            merged = _merge(result.get(key, {}), _by_label(key, value))
            result[key] = {label: one for label, one in merged.items() if one is not False}
        else:
            result[key] = _merge(result.get(key), value)
    return result


def typed(settings: Layer) -> dict[str, Any]:
    """Ready to validate: a label with no `type` is the plugin's name."""
    return dict(settings) | {
        group: {
            label: {"type": label, **one} if isinstance(one, Mapping) else one
            for label, one in settings[group].items()
        }
        for group in _GROUPS
    }


def target(path: str) -> str | None:
    """The intervention inside which `path` changes a setting, if it does."""
    parts = path.split(".")
    return parts[1] if len(parts) > 2 and parts[0] == "interventions" else None


def _merge(old: Any, new: Any) -> Any:
    if isinstance(new, Plugin):
        registry.register(type(new))
    if not isinstance(new, Mapping):
        return new
    old = {"type": old} if isinstance(old, str) and "text" not in new else old
    old = written(old) if isinstance(old, Plugin) else old
    # Another plugin has other settings, so it starts afresh.
    if not isinstance(old, Mapping) or old.get("type") != new.get("type", old.get("type")):
        old = {}
    return {**old, **{key: _merge(old.get(key), value) for key, value in new.items()}}


def _by_label(group: str, value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return {label: {} if one in (None, True) else one for label, one in value.items()}
    labelled: dict[str, Any] = {}
    entry: dict[str, Any]
    for one in value if isinstance(value, list | tuple) else filter(None, [value]):
        if isinstance(one, str | Plugin):
            entry = {one: {}} if isinstance(one, str) else {name_of(one): one}
        elif isinstance(one, Mapping):
            entry = {str(one["type"]): one} if "type" in one else _by_label(group, one)
        else:
            raise StudyError(f"{group}: {one!r} is neither a name nor a mapping of settings.")
        for label in entry.keys() & labelled.keys():
            raise StudyError(f"{group}: '{label}' is listed twice. Give each a label and a type.")
        labelled |= entry
    return labelled
