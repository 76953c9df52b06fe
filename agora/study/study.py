"""A study as a list of runs: every variant of every condition, for every seed."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from agora.core.files import by_content
from agora.core.settings import Caveat, Plugin, name_of, plugins_in, written
from agora.errors import StudyError
from agora.protocols import Provider
from agora.study.code import code_digest
from agora.study.document import Analysis
from agora.study.grid import Level
from agora.study.scenario import Scenario


def digest(value: Any) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]


def slug(text: str) -> str:
    """Text that is safe as part of a file name."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:40] or "x"


def variant_id(condition: str, axes: Mapping[str, Level]) -> str:
    return f"{slug(condition)}-{digest([condition, dict(axes)])}"


def variant_label(condition: str, axes: Mapping[str, Level]) -> str:
    levels = ", ".join(f"{axis}={level}" for axis, level in axes.items())
    return f"{condition} ({levels})" if levels else condition


@dataclass(eq=False)
class Variant:
    """A condition at one point of the grid."""

    condition: str
    axes: Mapping[str, Level]
    scenario: Scenario
    #: The network's and the population's settings, with a digest in place of each file.
    inputs: Mapping[str, Any]
    #: The ids of the variant that it is compared with, and of the one that it extends.
    baseline: str | None = None
    parent: str | None = None
    #: Those of the run that it replays. What is known of a model changes, and may need litellm.
    recorded_caveats: list[Caveat] | None = None
    #: By class. A study's variants share it, so each class is read once, before anything runs.
    digests: dict[type, str | None] = field(default_factory=dict, repr=False)

    @cached_property
    def id(self) -> str:
        return variant_id(self.condition, self.axes)

    @property
    def label(self) -> str:
        return variant_label(self.condition, self.axes)

    @cached_property
    def plugins(self) -> list[Plugin]:
        return list(plugins_in(self.scenario))

    @property
    def stored(self) -> dict[str, Any]:
        """The scenario as data, with a digest in place of each file."""
        data: dict[str, Any] = written(self.scenario.own, by_content)
        return data

    @property
    def code(self) -> dict[str, str]:
        """A digest of the code of each plugin that is not Agora's own, by the plugin's name."""
        for kind in set(map(type, self.plugins)) - self.digests.keys():
            self.digests[kind] = code_digest(kind)
        return {name_of(one): text for one in self.plugins if (text := self.digests[type(one)])}

    @property
    def caveats(self) -> list[Caveat]:
        if self.recorded_caveats is not None and self.providers:
            return self.recorded_caveats
        return list(dict.fromkeys(filter(None, (one.caveat() for one in self.plugins))))

    @property
    def providers(self) -> list[Provider]:
        return [plugin for plugin in self.plugins if isinstance(plugin, Provider)]


class Run(NamedTuple):
    variant: Variant
    seed: int

    @property
    def label(self) -> str:
        return f"{self.variant.label}, seed {self.seed}"


@dataclass(eq=False)
class Study:
    name: str
    seeds: list[int]
    variants: list[Variant]
    description: str = ""
    analysis: Analysis = field(default_factory=Analysis)
    notes: list[str] = field(default_factory=list)
    #: The study file with all changes folded in.
    document: dict[str, Any] = field(default_factory=dict)
    #: Gives the variants of the conditions that `only` left out.
    left_out: Callable[[], list[Variant]] = list

    def __post_init__(self) -> None:
        for variant in self.variants:
            variant.digests = self.variants[0].digests

    def endpoints(self) -> dict[str, str]:
        """Where each model is asked just now."""
        providers = {repr(written(one)): one for each in self.variants for one in each.providers}
        found, by_identity = dict[str, str](), dict[str, str]()
        for one in providers.values():
            identity, endpoint = dict(one.identity()), one.endpoint()
            # A call's key has no address in it, so either server's reply would serve for both.
            if (other := by_identity.setdefault(digest(identity), endpoint)) != endpoint:
                raise StudyError(
                    f"'{identity['model']}' is asked both at {other} and at {endpoint}, and one "
                    "study cannot tell their replies apart. Run a study for each."
                )
            found[str(identity["model"])] = endpoint
        return found

    @property
    def runs(self) -> list[Run]:
        """Seed by seed, so that a study that stops early still has whole pairs."""
        return [Run(variant, seed) for seed in self.seeds for variant in self.variants]
