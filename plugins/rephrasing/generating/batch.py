"""`generate`: rephrases a corpus, as a batch."""

from collections.abc import Iterable, Mapping, Sequence
from inspect import signature
from pathlib import Path
from typing import Any, TypeVar

import agora
from agora import Batch, Estimate, InputError, Provider, StudyError, suggest

from ...tables import Source
from .asking import PROMPTS
from .pairs import Generated
from .task import read_corpus

#: Past this share of cut-off and empty replies, the fault is in the settings and not the texts.
MAX_UNREADABLE = 0.5

T = TypeVar("T")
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
    batch, options = _batch(corpus, out, **settings)
    generated = Generated(agora.run(batch, out=out, report=report, **options))
    generated.write()  # the report does too, for replays; but a report may be left out, or fail
    return generated


def estimate(corpus: Source, out: str | Path | None = None, **settings: Any) -> Estimate:
    """What `generate` would spend with these arguments. It needs no key, and asks no model."""
    batch, options = _batch(corpus, out, **settings)
    return agora.estimate(batch, out=out, **options)


def _batch(
    corpus: Source,
    out: str | Path | None,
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
) -> tuple[Batch, dict[str, Any]]:
    on_calls = signature(agora.with_call_options(lambda: None)).parameters
    known = {*on_calls, *signature(_batch).parameters, "quiet"} - {"corpus", "out", "options"}
    for key in options.keys() - known:
        raise StudyError(f"'{key}' is not an option. {suggest(key, known)}")
    if not (models := _listed(providers)):
        raise StudyError("Name a model to rephrase with: --provider, or `providers` in Python.")
    if not isinstance(longer_than, int) or longer_than < 0:
        raise StudyError(f"longer_than must be a whole number from 0 up, not {longer_than!r}.")
    if samples != 1 and not temperature:
        raise StudyError("At temperature 0 all samples are the same. Take one, or raise it.")
    task = {"type": "rephraser", "temperature": temperature, "max_tokens": max_tokens}
    task |= {"tidy": tidy, "columns": columns}
    changes = options.pop("set", None) or {}
    if changes.keys() & {"provider", "task.prompt"}:
        raise StudyError("Name models with --provider, and prompts with --prompt.")
    earlier = _earlier_wording(out)
    variants = [
        {
            "labels": {"model": model, "prompt": prompt},
            "provider": provider,
            "task": task | {"prompt": instruction},
            "prompts": templates or earlier.get(prompt, {}),
        }
        for model, provider in _distinct([(_label(one), one) for one in models])
        for prompt, (instruction, templates) in _distinct(map(_prompt, _listed(prompts or "plain")))
    ]
    if isinstance(corpus, str | Path) and not Path(corpus).expanduser().is_file():
        raise InputError(f"There is no file {corpus}.")
    rows, notes = read_corpus(corpus, text, longer_than)
    if kept := sorted(earlier.keys() & {*map(str, _listed(prompts or "plain"))}):
        notes.append(f"The folder keeps the wording of {', '.join(kept)} with which it was begun.")
    if options.get("max_unreadable") is None:
        options["max_unreadable"] = MAX_UNREADABLE
    design: dict[str, Any] = {"samples": samples, "limit": limit, "order": seed, "changes": changes}
    design["keep"] = rows.column_names  # for pairs.csv
    batch = Batch(
        rows, task, variants=variants, name=name, sections=["corpus"], notes=notes, **design
    )
    return batch, options


def _earlier_wording(out: str | Path | None) -> dict[str, Any]:
    """The templates that a folder has in place of today's, by the built-in prompt's name."""
    if out is None or not Path(out, "manifest.json").expanduser().exists():
        return {}
    variants = agora.load(out, partial=True).variants
    found = {str(one.axes.get("prompt")): one.scenario["prompts"] for one in variants}
    return {name: found[name] for name in (*PROMPTS, "restore") if found.get(name)}


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def _distinct(named: Iterable[tuple[str, T]]) -> Iterable[tuple[str, T]]:
    """Different settings under one name are numbered, and repeats are dropped."""
    found: dict[str, T] = {}
    for name, settings in named:
        if settings not in found.values():
            found[f"{name} ({len(found) + 1})" if name in found else name] = settings
    return found.items()


def _label(model: Model) -> str:
    """Tables get published, so a model in a folder is named without the path to it."""
    if isinstance(model, Provider):
        name = str(model.identity()["model"])
    else:
        name = str(model.get("model") or model.get("type") if isinstance(model, Mapping) else model)
    kind, colon, place = name.rpartition(":")
    return f"{kind}{colon}{Path(place).name}" if place.startswith(("/", "~", ".")) else name


def _prompt(prompt: str | Path) -> tuple[str, tuple[str, dict[str, str]]]:
    """Its label, and then the task's `prompt` with any template of the user's for that."""
    if prompt in (*PROMPTS, "restore"):
        return str(prompt), (str(prompt), {})
    if not (path := Path(prompt).expanduser()).is_file():
        hint = "" if path.suffix else f" {suggest(prompt, PROMPTS)}"
        raise StudyError(f"There is no prompt or template file named '{prompt}'.{hint}")
    name = path.name if path.stem in PROMPTS else path.stem
    return name, ("plain", {PROMPTS["plain"]: str(path)})
