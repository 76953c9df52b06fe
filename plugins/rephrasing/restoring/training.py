"""`train`: a local de-rephraser, in a folder that can be resumed and is never overwritten."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from agora import InputError

from ...providers import weights
from ...tables import Source
from ...training.extras import require
from ...training.folder import training_in
from ...training.settings import checked
from .. import vader
from ..correcting.detector import Detector
from ..correcting.domains import domains_of
from ..correcting.fitting import MIN_ORIGINALS
from ..pairs import SIDES, Pairs
from .editor import Editor
from .examples import examples, part_of, usable_pairs
from .recipe import Recipe
from .trained import ADAPTER, CARD, EDITOR, Card

#: As `model`, it asks for an editor in place of a language model.
EDITS = "edits"


def fit_editor(pairs: Pairs, domains: str | None = None) -> Editor:
    """With `domains`, a column, the false alarms are counted on domains that were left out."""
    originals, texts = (pairs.table[side].tolist() for side in SIDES)
    vader.require_english(texts, "The edits are English. Tune a language model instead.")
    units = domains_of(pairs, domains) if domains else pairs.origin
    shifts = np.subtract(list(map(vader.compound, texts)), list(map(vader.compound, originals)))
    return Editor.fit(originals, texts, shifts, Detector.fit(originals, texts, units, "style"))


def _train_editor(pairs: Pairs, out: str | Path, domains: str | None) -> Path:
    pairs = pairs.without((pairs.table["original"].map(part_of) == "test").to_numpy(), "held out")
    if pairs.origin.max() + 1 < MIN_ORIGINALS:
        raise InputError(
            f"{pairs.name} has fewer than {MIN_ORIGINALS} originals to train on. A good editor "
            "takes thousands."
        )
    rows = pairs.table[list(SIDES)].to_numpy().tolist()
    digest = sha256(json.dumps(rows).encode()).hexdigest()[:16]
    record = {"model": EDITS, "domains": domains, "pairs": len(rows), "digest": digest}
    with training_in(out, record) as folder:
        if not (folder.path / EDITOR).exists():
            editor = fit_editor(pairs, domains)
            with folder.draft() as draft:
                (draft / EDITOR).write_text(editor.model_dump_json(), encoding="utf-8")
    return folder.path


def train(
    pairs: Source,
    out: str | Path,
    *,
    original: str = SIDES[0],
    rephrased: str = SIDES[1],
    domains: str | None = None,
    save_every: float = 120,
    quiet: bool = False,
    **settings: Any,
) -> Path:
    """Tune a causal model with LoRA on the training part of the pairs, and calibrate it on the
    validation part. The settings are `Recipe`'s. The same call goes on from its last checkpoint,
    of which there is one every `save_every` seconds.

    With `model="edits"`, it fits an editor instead, whose one setting is `domains`, a column.
    """
    if settings.get("model") == EDITS:
        given = [name for name, value in settings.items() if name != "model" and value is not None]
        if given:
            raise InputError(f"An editor has no setting '{given[0]}'. Leave it out.")
        read = usable_pairs(pairs, original, rephrased, *filter(None, [domains]))
        return _train_editor(read, out, domains)
    if domains:
        raise InputError(f"--domains is for --model {EDITS}. A language model would not use it.")
    recipe, read = checked(Recipe, settings), usable_pairs(pairs, original, rephrased)
    rows, validation = examples(read, "train", recipe.originals), examples(read, "validation")
    batches, humans = recipe.batches(rows), sum(one.is_human for one in rows)
    require("lora")
    base, in_folder = weights.find(recipe.model, None), weights.is_folder(recipe.model)
    card = Card(
        model=str(base.folder) if in_folder else recipe.model,
        revision=None if in_folder else base.folder.name,
        version=base.version,
        rank=recipe.rank,
    )
    record = recipe.model_dump() | {
        "model": card.model,
        "version": base.version,
        "identity_pairs": humans,
        "rephrasings": len(rows) - humans,
        "batches": sha256(json.dumps(batches).encode()).hexdigest()[:16],
    }
    with training_in(out, record) as folder:
        if not (folder.path / ADAPTER).exists():
            from .tuning import tune

            tune(base, recipe, batches, folder, save_every, quiet)
        if not (folder.path / CARD).exists():
            from .calibration import calibrate

            card = calibrate(folder.path, card, validation, quiet)
            with folder.draft() as draft:
                (draft / CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return folder.path
