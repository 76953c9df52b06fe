"""Scores the texts of a table with any scorer."""

from pathlib import Path
from typing import Any

import agora
from agora import InputError

from ..tables import Frame, Out, Source, name_of
from ..training.folder import RECORD
from .adapters import ADAPTER_CONFIG
from .tables import check_out, load, saved

DEFAULT = "trained"


def named(scorer: Any, options: dict[str, Any]) -> Any:
    """Lets a trained regressor be named by its folder, and an entailment model as nli:NAME."""
    if not isinstance(scorer, str | Path):
        return scorer
    folder, name = Path(scorer).expanduser(), str(scorer)
    if name.startswith(("nli:", "regressor:")):
        chosen = {"type": "entailment" if name.startswith("nli:") else "trained", "provider": name}
    elif scorer in (DEFAULT, "entailment"):  # a folder of either name is written ./NAME
        chosen = {"type": name}
    elif (folder / RECORD).exists() or isinstance(scorer, Path) or "/" in name:
        _check_trained(folder)
        chosen = {"type": "trained", "provider": f"regressor:{folder.resolve()}"}
    else:
        return scorer
    if options.get("provider") is not None:
        raise InputError(
            f"The scorer {name} is a local model, and would not use --provider. Add --scorer judge "
            "to have that provider rate the texts."
        )
    return chosen


def _check_trained(folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(
            f"There is no folder {folder}. Give --scorer a folder that `agora stance train` wrote, "
            "or an entailment model on the hub as nli:OWNER/NAME."
        )
    finished = any((folder / one).exists() for one in ("config.json", ADAPTER_CONFIG))
    if (folder / RECORD).exists() and not finished:
        raise InputError(f"The training in {folder} is not finished. Run its command again.")


def score(
    table: Source,
    out: Out = None,
    *,
    claim: str,
    scorer: Any = DEFAULT,
    text: str = "text",
    column: str = "score",
    **options: Any,
) -> Frame:
    """The table with each text's stance on the claim. The options are `agora.score`'s."""
    check_out(out, table)
    frame = load(table, [text])
    if column.casefold() in {str(title).casefold() for title in frame.columns}:
        raise InputError(
            f"{name_of(table)} has a column '{column}' already. Name another with --column."
        )
    frame[column] = agora.score(**_arguments(frame[text], claim, scorer, options), **options)
    return saved(frame, out)


def estimate(
    table: Source, *, claim: str, scorer: Any = DEFAULT, text: str = "text", **options: Any
) -> agora.Estimate:
    """What `score` would spend with these arguments. It needs no key, and asks no model."""
    asked = _arguments(load(table, [text])[text], claim, scorer, options)
    batch = agora.scoring_batch(**asked, **options)
    return agora.estimate(batch, cache=options.get("cache"))


def _arguments(texts: Frame, claim: str, scorer: Any, options: dict[str, Any]) -> dict[str, Any]:
    if not claim.strip():
        raise InputError("The claim is empty. Say what a score of 1 agrees with.")
    return {"texts": texts.fillna("").tolist(), "scorer": named(scorer, options), "topic": claim}
