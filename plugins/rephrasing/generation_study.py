"""`generate`: writes the study that rephrases a corpus, and runs it."""

from collections.abc import Mapping, Sequence
from inspect import signature
from pathlib import Path
from typing import Any

import agora
from agora import Estimate, InputError, Provider, Random, StudyError, suggest

from ..tables import Source
from .generation import Corpus
from .generation_asking import PROMPTS
from .generation_pairs import Generated

#: Past this share of cut-off and empty replies, the fault is in the settings and not the texts.
MAX_UNREADABLE = 0.5
_NEVER = 10**9

Model = str | Mapping[str, Any] | Provider


def generate(
    corpus: Source, out: str | Path | None = None, *, report: bool = True, **settings: Any
) -> Generated:
    """Rephrase a table of texts, or go on with it if `out` holds part of the work.

    `corpus` is a file or a data frame. The settings are `providers` (one or several), `prompts`
    (names, or template files), `samples`, `text` (the column), `limit` (a random sample of rows)
    and its `seed`, `longer_than` (words), `temperature`, `max_tokens` and `tidy`; and those of
    `agora.run` that govern calls: `cache`, `offline`, `max_cost`, `concurrency` and so on.
    """
    study, options = _study(corpus, **settings)
    generated = Generated(agora.run(study, out=out, report=report, **options))
    generated.write()  # the report does too, for replays; but a report may be left out, or fail
    return generated


def estimate(corpus: Source, out: str | Path | None = None, **settings: Any) -> Estimate:
    """What `generate` would spend with these arguments. It needs no key, and asks no model."""
    study, options = _study(corpus, **settings)
    return agora.estimate(study, out=out, **options)


def _study(
    corpus: Source,
    *,
    providers: Model | Sequence[Model] = (),
    prompts: str | Path | Sequence[str | Path] = "plain",
    samples: int = 1,
    text: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    longer_than: int = 0,
    temperature: float = 1.0,
    max_tokens: int | None = None,
    tidy: bool = True,
    name: str = "rephrase",
    columns: tuple[str, str] = ("original", "rephrased"),
    **options: Any,
) -> tuple[dict[str, Any], dict[str, Any]]:
    # `agora.run` has options that would make this another study, such as `steps`.
    on_calls = signature(agora.with_call_options(lambda: None)).parameters
    known = {*on_calls, *signature(_study).parameters, "quiet"} - {"corpus", "options"}
    for key in options.keys() - known:
        raise StudyError(f"'{key}' is not an option. {suggest(key, known)}")
    if not (models := _listed(providers)):
        raise StudyError("Name a model to rephrase with: --provider, or `providers` in Python.")
    for option, value, least in (
        ("samples", samples, 1),
        ("limit", 1 if limit is None else limit, 1),
        ("longer_than", longer_than, 0),
    ):
        if not isinstance(value, int) or value < least:
            raise StudyError(f"{option} must be a whole number from {least} up, not {value!r}.")
    if samples > 1 and not temperature:
        raise StudyError("At temperature 0 all samples are the same. Take one, or raise it.")
    grid = {
        "model": _levels([(_label(one), {"provider": one}) for one in models]),
        "prompt": _levels([_prompt(one) for one in _listed(prompts) or ["plain"]]),
    }
    network, size = _network(corpus, text, longer_than)
    agent = {"temperature": temperature, "max_tokens": max_tokens, "tidy": tidy}
    study = {
        "name": name,
        "network": network,
        "agent": {"type": "rephraser", **agent, "columns": list(columns)},
        "channel": {"type": "one-by-one", "order": seed},
        "updater": "degroot",  # nobody reads anything
        "steps": min(size, limit or size),
        "seeds": samples,
        "metrics": {"polarization": False, "extremization": False, "rephrasings": {}},
        "measure_every": _NEVER,
        "snapshot_every": _NEVER,
        "grid": grid,
        "analysis": {"sections": ["corpus"]},
    }
    if options.get("max_unreadable") is None:
        options["max_unreadable"] = MAX_UNREADABLE
    return study, options


def _network(source: Source, text: str | None, longer_than: int) -> tuple[Any, int]:
    """The study's `network`, and how many rows it has."""
    if not isinstance(source, str | Path):
        corpus = Corpus.of_frame(source, text, longer_than)
        return corpus, corpus.build(Random()).size
    if not (path := Path(source).expanduser()).is_file():
        raise InputError(f"There is no file {path}.")
    written: dict[str, Any] = {"path": str(path), "text": text, "longer_than": longer_than}
    return {"type": "corpus", **written}, Corpus(**written).build(Random()).size


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def _levels(named: list[tuple[str, dict[str, Any]]]) -> dict[str, dict[str, Any]]:
    """An axis of the grid. Different settings under one name are numbered; repeats are dropped."""
    levels: dict[str, dict[str, Any]] = {}
    for name, settings in named:
        if settings not in levels.values():
            levels[f"{name} ({len(levels) + 1})" if name in levels else name] = settings
    return levels


def _label(model: Model) -> str:
    """Tables get published, so a model in a folder is named without the path to it."""
    if isinstance(model, Provider):
        name = str(model.identity()["model"])
    else:
        name = str(model.get("model") or model.get("type") if isinstance(model, Mapping) else model)
    kind, colon, place = name.rpartition(":")
    return f"{kind}{colon}{Path(place).name}" if place.startswith(("/", "~", ".")) else name


def _prompt(prompt: str | Path) -> tuple[str, dict[str, Any]]:
    if prompt in (*PROMPTS, "restore"):
        return str(prompt), {"agent.prompt": prompt}
    if not (path := Path(prompt).expanduser()).is_file():
        hint = "" if path.suffix else f" {suggest(prompt, PROMPTS)}"
        raise StudyError(f"There is no prompt or template file named '{prompt}'.{hint}")
    name = path.name if path.stem in PROMPTS else path.stem
    return name, {"agent.prompt": "plain", f"prompts.{PROMPTS['plain']}": str(path)}
