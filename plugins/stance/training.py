"""Trains a regressor, in a folder that can be resumed and is never overwritten."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from agora import InputError

from ..providers import weights
from ..tables import Source, column, name_of
from ..training.extras import require
from ..training.folder import CHECKPOINT, training_in
from ..training.settings import checked
from .adapters import ADAPTER_CONFIG, ADAPTERS, AdapterConfig
from .recipe import Recipe
from .tables import labelled
from .variations import Example


def _corpus(
    source: Source, claim: str | None, leave_out: Sequence[str]
) -> tuple[list[Example], set[str]]:
    """The rows to train on, and the claims of which none is among them."""
    table = whole = labelled(source, claim, None)
    if column(table, "set", "split"):
        table = labelled(table, claim, "train")
    claims = table["claim"].str.casefold()
    for words in leave_out:
        if not (holds := claims.str.contains(words.casefold(), regex=False)).any():
            raise InputError(f"No training claim in {name_of(source)} holds '{words}'.")
        table = table.drop(holds.index[holds], errors="ignore")
    if table.empty:
        raise InputError("Every claim is left out, so there is nothing to train on.")
    rows = list(map(Example, table["text"], table["claim"], table["stance"]))
    return rows, set(whole["claim"]) - set(table["claim"])


def _reads_claims(encoder: Path) -> bool:
    """Whether it has been trained on entailment or stance before."""
    try:
        labels = json.loads((encoder / "config.json").read_bytes()).get("id2label") or {}
    except ValueError as error:
        raise InputError(f"The config.json in {encoder} is damaged: {error}.") from None
    return any(str(label).lower() in ("entailment", "stance") for label in labels.values())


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
    recipe = checked(Recipe, settings)
    corpus, withheld = _corpus(
        table, claim, [leave_out] if isinstance(leave_out, str) else leave_out
    )
    batches = recipe.batches(corpus, withheld)
    if weights.is_folder(recipe.encoder) and Path(recipe.encoder, ADAPTERS).expanduser().exists():
        raise InputError(
            f"{recipe.encoder} holds adapters, and training goes on only from a whole model. Give "
            "--encoder a scorer that was trained without --rank."
        )
    require("lora" if recipe.rank else "local")
    encoder = weights.find(recipe.encoder, None)
    if recipe.vary and not _reads_claims(encoder.folder):
        # On varied claims alone it stays at chance: a negation flips all that it could guess from.
        batches = recipe.model_copy(update={"vary": False}).batches(corpus) + batches
    record = recipe.model_dump() | {
        "encoder": encoder.name,
        "version": encoder.version,
        "rows": len(corpus),
        "claims": len({row.claim for row in corpus}),
        "batches": sha256(json.dumps(batches).encode()).hexdigest()[:16],
    }
    with training_in(out, record) as folder:
        last = ADAPTER_CONFIG if recipe.rank else "config.json"
        if not (folder.path / last).exists():
            from ..training.trainer import Trainer

            network = _untrained(encoder.folder, recipe)
            trainer = Trainer(network.model, folder.path / CHECKPOINT)
            trainer.fit(batches, network.error, recipe.learning_rate, save_every, quiet)
            with folder.draft(last=last) as draft:
                if recipe.rank:
                    network.save_adapters(draft / ADAPTERS)
                    AdapterConfig.of(recipe, encoder).save(draft)
                else:
                    network.save(draft)
    return folder.path


def _untrained(encoder: Path, recipe: Recipe) -> Any:
    import torch

    from .regressor import network_of

    with torch.random.fork_rng():
        torch.manual_seed(recipe.seed)
        network = network_of(encoder, recipe.layers)
        network.freeze(recipe.frozen)
        network.give_regression_head()
        if recipe.rank:
            network.give_adapters(recipe.rank, recipe.frozen)
    return network
