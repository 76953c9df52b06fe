"""Trains a regressor, in a folder that can be resumed and is never overwritten."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from agora import FolderError, InputError

from ..providers import weights
from .extras import require
from .progress import progress
from .recipe import Recipe
from .tables import Source, column, labelled, name_of
from .wording import Example


def _corpus(source: Source, claim: str | None, leave_out: Sequence[str]) -> list[Example]:
    table = labelled(source, claim, None)
    if column(table, "set", "split"):
        table = labelled(table, claim, "train")
    claims = table["claim"].str.casefold()
    for words in leave_out:
        if not (holds := claims.str.contains(words.casefold(), regex=False)).any():
            raise InputError(f"No training claim in {name_of(source)} holds '{words}'.")
        table = table.drop(holds.index[holds], errors="ignore")
    if table.empty:
        raise InputError("Every claim is left out, so there is nothing to train on.")
    return list(map(Example, table["text"], table["claim"], table["stance"]))


def train(
    table: Source,
    out: str | Path,
    *,
    claim: str | None = None,
    leave_out: str | Sequence[str] = (),
    save_every: float = 300,
    quiet: bool = False,
    **settings: Any,
) -> Path:
    """Fit a regressor to a table of text, claim and stance, or to the IBM corpus.

    The settings are `Recipe`'s. Claims that hold any words in `leave_out` go unused. The same
    call goes on from its last checkpoint, of which there is one every `save_every` seconds.
    """
    try:
        recipe = Recipe(**{key: value for key, value in settings.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(": ".join([*map(str, fault["loc"]), fault["msg"]])) from None
    corpus = _corpus(table, claim, [leave_out] if isinstance(leave_out, str) else leave_out)
    batches, folder = recipe.batches(corpus), Path(out).expanduser()
    require("local")
    encoder = weights.find(recipe.encoder, None)
    record = recipe.model_dump() | {
        "encoder": encoder.name,
        "version": encoder.version,
        "rows": len(corpus),
        "claims": len({row.claim for row in corpus}),
        "batches": sha256(json.dumps(batches).encode()).hexdigest()[:16],
    }
    try:
        _claim(folder, json.dumps(record, indent=2) + "\n")
        with FileLock(folder / ".lock", timeout=0):
            if not (folder / "config.json").exists():
                _fit(encoder.folder, recipe, batches, folder, save_every, quiet)
    except Timeout:
        raise FolderError(f"Another process is training in {folder}. Wait for it.") from None
    except OSError as error:
        raise FolderError(
            f"{folder} cannot be written: {error.strerror or error}. Once that is mended, the same "
            "command goes on."
        ) from None
    return folder


def _claim(folder: Path, record: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "training.json"
    if not any(folder.iterdir()):
        file.write_text(record, encoding="utf-8")
    elif not file.exists() or file.read_text(encoding="utf-8") != record:
        raise FolderError(
            f"{folder} holds other files, or a training with other data or settings. Choose "
            "another folder with --out."
        )


def _fit(
    encoder: Path,
    recipe: Recipe,
    batches: list[list[Example]],
    folder: Path,
    save_every: float,
    quiet: bool,
) -> None:
    from .descent import Descent

    checkpoint, draft = folder / "checkpoint.safetensors", folder / ".draft"
    descent = Descent(encoder, recipe, checkpoint)
    with progress("Training", len(batches), quiet) as reach:
        for loss in descent.run(batches, save_every):
            if loss != loss:
                raise InputError("Training diverged. Lower --learning-rate, with a new --out.")
            reach(descent.step)
    descent.network.save(draft)
    # Nothing loads without config.json, so it arrives last.
    for file in sorted(draft.iterdir(), key=lambda file: file.name == "config.json"):
        file.replace(folder / file.name)
    draft.rmdir()
    checkpoint.unlink(missing_ok=True)
