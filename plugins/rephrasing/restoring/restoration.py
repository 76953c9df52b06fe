"""`restore`: a corpus through a de-rephraser, as `generate` takes one through any model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agora import InputError, Provider, Results, wording, write_table

from ...providers import weights
from ...tables import Frame, Source
from ...training.settings import checked
from ..generating.batch import generate
from ..generating.task import REPHRASED, read_corpus
from ..vader import require_english
from .asking import tidy
from .provider import DeRephraser

CHANGED, KEPT = "changed", "kept"

#: A folder that `train` wrote, a hosted model's id, or any provider.
Model = str | Path | Provider | None


@dataclass(frozen=True)
class Restored:
    #: `row`, `text`, `restored` and `status`, and then the corpus's other columns. Unless the
    #: status is "changed", `restored` is the text as it came.
    table: Frame
    #: The run, with its cost and its folder's `path`.
    results: Results

    def account(self) -> str:
        counts = self.table["status"].value_counts()
        changed = wording.counted(int(counts.get(CHANGED, 0)), "text")
        said = f"Changed {changed} and kept {counts.get(KEPT, 0):,}."
        others = counts.drop([CHANGED, KEPT], errors="ignore").sort_index()
        listed = ", ".join(f"{status} {count:,}" for status, count in others.items())
        return f"{said} Also left as they came: {listed}." if listed else said


def provider_of(model: Model, certainty: float | None) -> Provider:
    if isinstance(model, Provider):
        if certainty is not None:
            raise InputError("Give `certainty` to the provider itself, and not beside it.")
        return model
    name = str(model or "").removeprefix(DeRephraser.option)
    if name and not weights.is_folder(name) and (isinstance(model, Path) or Path(name).is_dir()):
        name = f"./{name}"
    return checked(DeRephraser, {"model": name, "certainty": certainty})


def restore(
    corpus: Source,
    out: str | Path | None = None,
    *,
    model: Model = None,
    certainty: float | None = None,
    **options: Any,
) -> Restored:
    """Turn rephrased texts back into their authors' words, and leave people's texts alone.

    The options are `generate`'s: `text` (the column), `limit`, `cache`, `max_cost` and so on.
    """
    provider = provider_of(model, certainty)
    if provider.languages == ("en",):  # or it would keep every text, as if people wrote them all
        texts = read_corpus(corpus, options.get("text"), 0)[0]["text"].to_pylist()
        require_english(texts, "So does this de-rephraser. Train a language model for these texts.")
    generated = generate(
        corpus,
        out,
        providers=provider,
        prompts="restore",
        temperature=0,
        tidy=False,
        name="restore",
        columns=("text", "restored"),
        **options,
    )
    table = generated.pairs.drop(columns=["prompt", "model", "sample"])
    text, reply = (table[side].fillna("").map(tidy) for side in generated.sides)
    answered = table["status"] == REPHRASED
    changed = answered & (reply != text)
    table["restored"] = table["restored"].where(changed, table["text"])
    table["status"] = table["status"].mask(answered, KEPT).mask(changed, CHANGED)
    write_table(generated.path / "restored.csv", table)
    return Restored(table, generated.results)
