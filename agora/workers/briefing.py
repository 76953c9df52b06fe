"""What a worker is told of a study, and whether it is fit to give the same results."""

import pickle
import sys
from collections.abc import Mapping
from importlib import metadata
from typing import NamedTuple

import cloudpickle

from agora.core.settings import name_of, plugins_in
from agora.errors import PluginError
from agora.llm.options import Options
from agora.study.code import code_digest
from agora.study.scenario import Scenario
from agora.study.study import Study

Scenarios = Mapping[str, Scenario]


def scenarios_of(study: Study) -> Scenarios:
    """By variant, without networks and populations: those are sent as they were stored."""
    return {
        variant.id: Scenario.model_construct(
            **{key: getattr(variant.scenario, key) for key in Scenario.model_fields}
        )
        for variant in study.variants
    }


class Briefing(NamedTuple):
    scenarios: Scenarios
    options: Options
    #: Whether runs wait on models. If not, they take turns, so that one is in memory at a time.
    waits: bool


def pack(briefing: Briefing) -> bytes:
    """By cloudpickle, so that a plugin that was defined in a notebook travels too."""
    # A class that was defined in a function holds on to all of that function's variables,
    # and needs none now that it is built.
    for plugin in plugins_in(briefing.scenarios):
        type(plugin).__pydantic_parent_namespace__ = None
    try:
        return bytes(cloudpickle.dumps((briefing, _imported_code(briefing.scenarios))))
    except Exception as error:
        raise PluginError(
            f"A plugin of this study cannot be sent to workers ({error}). Use --workers 1."
        ) from error


def unpack(packed: bytes, versions: dict[str, str]) -> Briefing:
    """Versions come first, since another version may not even read the rest."""
    for package, wanted in versions.items():
        found = next((one.version for one in metadata.distributions(name=package)), "none")
        if found != wanted:
            raise PluginError(
                f"A worker's version of {package} is {found}, and this process's is {wanted}. "
                "Results could differ, so give both the same environment."
            )
    try:
        loaded: tuple[Briefing, dict[str, str | None]] = pickle.loads(packed)
    except Exception as error:
        raise PluginError(
            f"A worker cannot load the study's plugins ({error!r}). Install them there too."
        ) from error
    briefing, code = loaded
    for name, digest in _imported_code(briefing.scenarios).items():
        if code.get(name, digest) != digest:
            raise PluginError(
                f"A worker has other code for the plugin '{name}' than this process. If it was "
                "edited, restart whichever still has the old code."
            )
    return briefing


def _imported_code(scenarios: Scenarios) -> dict[str, str | None]:
    """Digests of the plugins that each end imports for itself. The others are sent whole."""
    return {
        name_of(plugin): code_digest(kind)
        for plugin in plugins_in(scenarios)
        if (kind := type(plugin)).__module__ != "__main__"
        and getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
    }
