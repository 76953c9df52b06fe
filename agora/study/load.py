"""Finds a study, folds the user's changes into it, and expands it."""

from collections.abc import Mapping
from functools import partial
from os.path import expanduser, isabs, isfile
from pathlib import Path
from typing import Any

from agora import registry
from agora.core.files import Origin
from agora.core.settings import written
from agora.errors import StudyError, suggest
from agora.llm.paraphrases import PARAPHRASES
from agora.protocols import defines
from agora.study import layers, yaml
from agora.study.changes import Changes, strings
from agora.study.columns import fit_to_table, refuse_without_data
from agora.study.document import Document, Preset, validate
from agora.study.expand import expand
from agora.study.overrides import names_a_model, overridden, refuse_repeats
from agora.study.scenario import DEFAULTS
from agora.study.study import Study, Variant

Source = str | Path | Mapping[str, Any]

_UNWRITTEN = (
    "Where the updater is a numeric rule, nobody reads text, so agents post numbers. "
    "With `agent: poster` the model writes their posts all the same."
)


def builtin_studies() -> dict[str, Path]:
    return registry.files("studies", ".yaml")


def builtin_study(name: str) -> Path:
    if name not in (builtin := builtin_studies()):
        files = [path.name for path in sorted(Path().glob("*.y*ml"))]
        hint = suggest(name, [*builtin, *files])
        raise StudyError(f"There is no study or file named '{name}'. {hint}")
    return builtin[name]


def read_document(path: Path) -> Document:
    with path.open("rb") as file:
        content = yaml.parse(file.read(yaml.MAX_BYTES + 1), path.name)
    if content is None:
        raise StudyError(
            f"{path.name} is empty. `agora studies demo` writes a study to start from."
        )
    return validate(Document, content, path.name)


def load_study(source: Source, changes: Changes) -> Study:
    layer = changes.layer()
    typed = set(strings(layer))
    if isinstance(source, Mapping):
        path, where = Path("study").absolute(), "The study"
        document = validate(Document, source, where)
        typed |= set(strings(source))
    else:
        path = Path(source) if Path(source).is_file() else builtin_study(str(source))
        document, where = read_document(path), path.name

    refuse_repeats(document, where)
    whole = {"settings": layers.apply(DEFAULTS, document.settings), "set": {}}
    whole_document = document.model_copy(update={"name": document.name or path.stem, **whole})
    document = overridden(whole_document, Preset(set=document.set))
    if changes.paraphrases:
        axes = {"paraphrase": list(PARAPHRASES)} | document.grid
        document = document.model_copy(update={"grid": axes})
    notes: list[str] = []
    if changes.preset is not None:
        if changes.preset not in document.presets:
            hint = suggest(changes.preset, document.presets)
            raise StudyError(f"{where} has no preset '{changes.preset}'. {hint}")
        document = overridden(document, preset := document.presets[changes.preset])
        resized = ", before options changed its size" if {"steps", "seeds"} & layer.keys() else ""
        about = preset.description or "part of the study."
        notes.append(f"Preset '{changes.preset}'{resized}: {about}")
    asks_a_model = names_a_model(document, layer)
    if (fallback := document.without_provider) and not asks_a_model:
        document = overridden(document, fallback)
        notes += filter(None, [fallback.description])
    document = overridden(document, Preset(set=layer, only=changes.only))
    file = layer.get("population.file")
    if isinstance(file, str | Path) and (table := Path(file).expanduser()).is_file():
        document, left_out = fit_to_table(document, table, asks_a_model=asks_a_model)
        notes += left_out

    for section in document.analysis.sections:
        registry.load("section", section)
    seeds = document.seeds
    seeds = list(range(seeds)) if isinstance(seeds, int) else sorted(set(seeds))
    origin = Origin(path.parent, frozenset(typed))
    variants = expand(document, len(seeds), where, origin)
    if changes.column or changes.scale:
        option = "column" if changes.column else "scale"
        refuse_without_data(option, (variant.scenario for variant in variants))
    others = [name for name in document.conditions if document.only and name not in document.only]
    rest = document.model_copy(update={"only": others})
    notes += remarks(variants)
    return Study(
        name=str(document.name),
        description=document.description,
        seeds=seeds,
        variants=variants,
        analysis=document.analysis,
        notes=notes,
        document=_as_written(document, typed),
        left_out=partial(expand, rest, 1, where, origin) if others else list,
    )


def remarks(variants: list[Variant]) -> list[str]:
    """What the user should be told of these variants before they run."""
    found = [caveat.text for variant in variants for caveat in variant.caveats]
    scenarios = (variant.scenario for variant in variants)
    if any(s.provider and not (s.text_readers or defines(s.agent, "post")) for s in scenarios):
        found.append(_UNWRITTEN)
    return list(dict.fromkeys(found))


def _as_written(document: Document, typed: set[str]) -> dict[str, Any]:
    """The document as a file would hold it. Run folders get published, so paths lose folders."""

    paths = typed | set(filter(isabs, strings(document)))
    names = {text: Path(text).name for text in paths if isfile(expanduser(text))}  # noqa: PTH111, PTH113

    def tidy(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: tidy(item) for key, item in value.items()}
        if isinstance(value, list):
            return [tidy(item) for item in value]
        return names.get(value, value) if isinstance(value, str) else value

    def flat(model: Any, *leave_out: str) -> dict[str, Any]:
        fields = {key: value for key, value in written(model).items() if key not in leave_out}
        settings: dict[str, Any] = fields.pop("settings")
        head = {key: fields.pop(key) for key in ("name", "description", "seeds") if key in fields}
        return head | settings | {key: value for key, value in fields.items() if value}

    whole = flat(document, "presets", "without_provider")
    if document.conditions:
        whole["conditions"] = {name: flat(one) for name, one in document.conditions.items()}
    result: dict[str, Any] = tidy(whole)
    return result
