"""For the tests of a plugin: a scripted provider, and the checks that every plugin must pass."""

import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from agora import api, registry
from agora.core.messages import Price, Reply, Request
from agora.core.random import Random
from agora.core.settings import Plugin, by_content, written
from agora.errors import MismatchError, MissingReplyError
from agora.protocols import Provider
from agora.results.report.blocks import Section
from agora.results.results import Results
from agora.results.writer import TABLES
from agora.study.layers import apply

__all__ = ["Scripted", "check_plugin"]

_STUDY = {"network": {"type": "erdos-renyi", "agents": 12, "edges": 24}, "steps": 12, "seeds": 2}
# Where each kind of plugin goes in a study, unless that is under its kind's own name.
_PLACES = {
    "intervention": "interventions.{}",
    "metric": "metrics.{}",
    "distribution": "population.opinions",
    "selector": "interventions.manipulators.strategy",
}


class Scripted(Provider):
    """Answers in this process, at no cost. It is no model: override `respond` to script it."""

    #: Shuffles the order in which replies arrive, and nothing else.
    jitter: int = 0

    def respond(self, request: Request) -> str | Reply:
        """By default a number from 0 to 100, as a function of the draw, in the form asked for."""
        number = str(request.seed % 101)
        if request.json_schema is None:
            return number
        return json.dumps(_instance(request.json_schema, number))

    def identity(self) -> dict[str, Any]:
        return {**written(self, by_content), "model": "scripted", "jitter": 0}

    def price(self) -> Price:
        return Price(input=0, output=0)

    async def complete(self, request: Request) -> Reply:
        for _ in range(int(Random(self.jitter, request.seed).number() * 30) if self.jitter else 0):
            await asyncio.sleep(0)
        said = self.respond(request)
        return said if isinstance(said, Reply) else Reply(text=said, model="scripted")


def _instance(schema: dict[str, Any], text: str) -> Any:
    match schema.get("type"):
        case "object":
            return {key: _instance(one, text) for key, one in schema.get("properties", {}).items()}
        case "array":
            return [_instance(schema.get("items", {}), text)] * schema.get("minItems", 1)
        case "integer" | "number":
            return schema.get("minimum", int(text))
        case "boolean":
            return int(text) > 50
        case _:
            return schema.get("enum", [text])[0]


def check_plugin(plugin: Plugin, **settings: Any) -> None:
    """Run a small study with the plugin, and raise `AssertionError` unless its settings survive
    being written down, it gives the same result at any concurrency, and it replays offline.

    `settings` change the study: give a `provider` that subclasses `Scripted`, say, or a `channel`.
    A provider under test is really called, about a hundred times.
    """
    registry.register(type(plugin))
    kind, data = plugin.protocol, written(plugin)
    name = data.pop("type")
    if type(plugin).model_validate(json.loads(json.dumps(data))) != plugin:
        raise AssertionError(f"The settings of '{name}' do not survive being written as JSON.")
    placed = {} if kind == "section" else {_PLACES.get(kind, kind).format(name): plugin}
    study = apply(_STUDY | {"provider": Scripted()}, settings | placed)

    with TemporaryDirectory(prefix="agora-") as scratch:

        def run(folder: str, concurrency: int | None, jitter: int) -> Results:
            provider, place = study["provider"], Path(scratch, folder)
            if isinstance(provider, Scripted):
                provider = provider.model_copy(update={"jitter": jitter})
            # A real model's replies vary, so its two runs share them.
            cache = Path(scratch, "cache") if kind == "provider" else place / "cache"
            where: dict[str, Any] = {"out": place / "run", "cache": cache, "report": False}
            return api.run(
                study, provider=provider, concurrency=concurrency, max_cost=1, quiet=True, **where
            )

        first, second = run("first", 1, 0), run("second", None, 1)
        for one, other in zip(first.runs, second.runs, strict=True):
            for table in TABLES:
                if not one.table(table).equals(other.table(table)):
                    raise AssertionError(
                        f"With '{name}', the table of {table} differs between two runs of one "
                        "seed. Keep no state in a plugin, and take all chance from `rng` or `ctx`."
                    )
        try:
            api.replay(first.path, quiet=True)
        except (MismatchError, MissingReplyError) as error:
            raise AssertionError(f"A study with '{name}' does not replay. {error}") from error
        if isinstance(plugin, Section) and not list(plugin.blocks(first)):
            raise AssertionError(f"'{name}' adds nothing to the report.")
        if kind == "scorer":
            options = {"provider": study["provider"], "cache": Path(scratch, "scores")}
            scores = api.score(["Yes, I am for it.", "No."], scorer=plugin, quiet=True, **options)
            if not np.all(np.abs(scores) <= 1):
                raise AssertionError(f"'{name}' gave {scores}; scores go from -1 to 1.")
