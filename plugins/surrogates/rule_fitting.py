"""Fits a surrogate to a table, and scores it on held-out rows beside two baselines."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from threadpoolctl import threadpool_limits

from agora import Floats, InputError, Ints

from .fitted import FittedTable, Score, earlier_at
from .observed import Observed, read_updates
from .rule import LEVELS, Rule, centre_terms, on_scale
from .rule_learning import answers_of, learn_rule, slices
from .rule_scores import covered, crps

_FOLDS, _TESTED = 5, 20_000


def fit_table(
    table: str | Path | pd.DataFrame,
    out: str | Path = "surrogate.json",
    *,
    scale: str | None = None,
    scale_by: str | None = None,
    group: str | None = None,
    prior: str = "prior",
    heard: str = "heard",
    new: str = "new",
) -> FittedTable:
    """Learn an update rule from a file or a data frame, and write it to the file `out`.

    `scale` is LOW:HIGH or minmax; `scale_by` names a column whose every value has a scale of its
    own. Rows with the same value in the column `group` are held out together.
    """
    with TemporaryDirectory(prefix="agora-") as scratch:
        if isinstance(table, pd.DataFrame):  # as a file, so that one reader checks both
            table.to_csv(table := Path(scratch, "dataframe"), index=False)
        source, path = Path(table).expanduser(), Path(out).expanduser()
        earlier = earlier_at(path)
        if earlier and not (isinstance(earlier, FittedTable) and earlier.source == source.name):
            raise InputError(f"{path} is a surrogate of {earlier.origin}. Choose another --out.")
        rows, group, has_stubbornness, notes = read_updates(
            source, [prior, heard, new], scale, scale_by, group
        )

    answers = answers_of(rows)
    # On a busy machine, BLAS threads that wait for each other make a fit far slower.
    with threadpool_limits(limits=1, user_api="blas"):
        tested, scores = _held_out(rows, answers)
        fields = learn_rule(rows, answers).fields
    fields |= {key: fields[key].round(5).ravel() for key in ("stay", "residuals")}
    fitted = FittedTable(
        source=source.name,
        digest=sha256(np.vstack((rows.inputs, rows.new)).astype("<f8").tobytes()).hexdigest()[:12],
        rows=len(rows.new),
        scale=f"minmax within each {scale_by}" if scale_by else scale or "-1:1",
        stubbornness=has_stubbornness,
        unmoved=round(float(np.mean(rows.new == rows.inputs[0])), 5),
        group=group,
        tested=tested,
        held_out=scores,
        notes=notes,
        rule=Rule.model_validate(
            {key: np.asarray(one).tolist() for key, one in fields.items() if key != "nodes"}
            | {"nodes": [axis.tolist() for axis in fields["nodes"]]}
        ),
    )
    fitted.save(path)
    return fitted


def _forecasts(known: Observed, inputs: Floats, answers: Floats) -> Iterator[tuple[Floats, Floats]]:
    """By the surrogate, by a linear rule with its own residuals, and by no change."""
    yield learn_rule(known, answers).forecast(inputs)
    terms = np.array(centre_terms(known.inputs)).T
    line = np.linalg.lstsq(terms, known.new, rcond=1e-9)[0]
    outcomes = line @ np.array(centre_terms(inputs)) + slices(known.new - terms @ line)[:, None]
    yield on_scale(outcomes, answers), np.full(outcomes.shape, 1 / LEVELS)
    yield inputs[:1], np.ones((1, inputs.shape[1]))


def _held_out(rows: Observed, answers: Floats) -> tuple[int, list[Score]]:
    """Every choice, the number of neighbours included, is made without the rows that test it."""
    parts, groups = [], []
    for known, test in rows.splits(_FOLDS, _TESTED):
        groups.append(test.groups)
        parts.append(
            [
                (crps(*one, test.new), np.multiply(*one).sum(axis=0), covered(*one, test.new))
                - np.outer([0, 1, 0], test.new)
                for one in _forecasts(known, test.inputs, answers)
            ]
        )
    found: Floats = np.concatenate(parts, axis=2)
    group = np.concatenate(groups)
    return len(group), [
        Score(
            name=name,
            crps=round(float(score.mean()), 5),
            margin=_margin(score - found[0, 0], group),
            rmse=round(float(np.sqrt(np.mean(missed**2))), 5),
            coverage=round(float(inside.mean()), 5),
        )
        for name, (score, missed, inside) in zip(
            ("surrogate", "linear rule", "no change"), found, strict=True
        )
    ]


def _margin(differences: Floats, groups: Ints) -> float | None:
    """Half the 95% interval of their mean, with errors clustered by group."""
    totals = np.bincount(
        np.unique(groups, return_inverse=True)[1], differences - differences.mean()
    )
    if (count := len(totals)) < 2:
        return None
    error = np.sqrt(totals @ totals * count / (count - 1)) / len(differences)
    return round(float(stdtrit(count - 1, 0.975) * error), 5)
