"""How both ends of a link name a provider."""

import pickle
from functools import cache

import cloudpickle

from agora.core.settings import plugins_in
from agora.llm.pool import Source
from agora.protocols import Provider
from agora.workers.briefing import Scenarios

ProviderName = int | bytes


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
