"""What a worker is told of a study, and how both ends name a provider."""

import pickle
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from typing import NamedTuple

import cloudpickle

from agora.core.settings import plugins_in
from agora.errors import PluginError
from agora.llm.options import Options
from agora.llm.pool import Source
from agora.protocols import Provider
from agora.study.scenario import Scenario
from agora.study.study import Study

Scenarios = Mapping[str, Scenario]
ProviderName = int | bytes


def scenarios_of(study: Study) -> Scenarios:
    """By variant, without networks and populations: those are sent as they were stored."""
    return {
        variant.id: Scenario.model_construct(
            **{key: getattr(variant.scenario, key) for key in Scenario.model_fields}
        )
        for variant in study.variants
    }


class Briefing(NamedTuple):
    #: By cloudpickle, so that a plugin that was defined in a notebook travels too.
    packed: bytes
    versions: dict[str, str]
    options: Options
    #: Whether runs wait on models. If not, they take turns, so that one is in memory at a time.
    waits: bool

    @staticmethod
    def pack(scenarios: Scenarios) -> bytes:
        # A class that was defined in a function holds on to all of that function's variables,
        # and needs none now that it is built.
        for plugin in plugins_in(scenarios):
            type(plugin).__pydantic_parent_namespace__ = None
        try:
            return bytes(cloudpickle.dumps(scenarios))
        except Exception as error:
            raise PluginError(
                f"A plugin of this study cannot be sent to workers ({error}). Use --workers 1."
            ) from error

    def scenarios(self) -> Scenarios:
        """On a worker, which must be fit to give the same results."""
        for package, wanted in self.versions.items():
            found = next((one.version for one in metadata.distributions(name=package)), "none")
            if found != wanted:
                raise PluginError(
                    f"A worker's version of {package} is {found}, and this process's is {wanted}. "
                    "Results could differ, so give both the same environment."
                )
        try:
            return dict(pickle.loads(self.packed))
        except Exception as error:
            raise PluginError(
                f"A worker cannot load the study's plugins ({error!r}). Install them there too."
            ) from error


class Providers:
    """A study's own go by number. Unpickling a notebook's class would redefine it."""

    def __init__(self, scenarios: Scenarios) -> None:
        self.own = [one for one in plugins_in(scenarios) if isinstance(one, Provider)]
        self.name = cache(self._name)

    def _name(self, source: Source) -> ProviderName:
        provider = source.provider
        return self.own.index(provider) if provider in self.own else cloudpickle.dumps(provider)

    def named(self, name: ProviderName) -> Provider:
        return self.own[name] if isinstance(name, int) else pickle.loads(name)
