"""How well a scorer's scores agree with labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas

import agora
from agora import InputError

from ..tables import Frame, Out, Source
from .scoring import DEFAULT, named
from .tables import check_out, labelled, saved


@dataclass(frozen=True)
class Evaluation:
    """The accuracies are of the sign, over texts that take a side. A score of 0 is wrong."""

    #: The labelled rows, with a column `score`.
    table: Frame

    @property
    def scored(self) -> Frame:
        return self.table.dropna(subset="score")

    @property
    def r(self) -> float:
        return float(self.scored[["stance", "score"]].corr().iloc[0, 1])

    @property
    def mean_error(self) -> float:
        return float((self.scored["stance"] - self.scored["score"]).abs().mean())

    @property
    def accuracy(self) -> float:
        return float(self._signs()["right"].mean())

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the two sides' accuracies; NaN if one side is absent."""
        sides = self._signs().groupby("side")["right"].mean()
        return float(sides.mean()) if len(sides) == 2 else np.nan

    def _signs(self) -> Frame:
        sided = self.scored[self.scored["stance"] != 0]
        side = np.sign(sided["stance"])
        return pandas.DataFrame({"side": side, "right": side == np.sign(sided["score"])})

    def figures(self) -> dict[str, float]:
        names = "r", "accuracy", "balanced_accuracy", "mean_error"
        counts = {"texts": len(self.table), "unscored": len(self.table) - len(self.scored)}
        return {**counts, **{name: getattr(self, name) for name in names}}

    def by_claim(self) -> Frame:
        groups = self.table.groupby("claim")
        return pandas.DataFrame({"claim": one} | Evaluation(rows).figures() for one, rows in groups)

    def calibration(self) -> Frame:
        """For each tenth of the scale: its texts' number, mean score and mean label."""
        tenth = ((self.scored["score"] + 1) * 5).astype(int).clip(0, 9).rename("tenth")
        return self.scored.groupby(tenth).agg(
            texts=("score", "size"),
            score=("score", "mean"),
            stance=("stance", "mean"),
            standard_error=("stance", "sem"),
        )

    def plot(self, path: str | Path) -> None:
        """The calibration curve, beside the scores of each side."""
        style, bins, rows = agora.style, self.calibration(), self.scored
        with style.theme():
            figure, (curve, spread) = style.grid(2, height=3.6)
            curve.plot([-1, 1], [-1, 1], color=style.GREY, linestyle=":")
            curve.errorbar(bins["score"], bins["stance"], bins["standard_error"], marker="o")
            curve.set(xlabel="Score", ylabel="Mean label, with its standard error")
            curve.set_title(f"r = {self.r:.3f}, balanced accuracy = {self.balanced_accuracy:.3f}")
            sides = {-1: "against", 0: "neither", 1: "in favour"}
            colours = {-1: style.COLOURS[1], 0: style.GREY, 1: style.COLOURS[0]}
            for side, group in rows.groupby(np.sign(rows["stance"])):
                label = f"Labelled {sides[side]}"
                spread.hist(
                    group["score"], 40, range=(-1, 1), label=label, color=colours[side], alpha=0.55
                )
            spread.set(xlabel="Score", ylabel="Texts")
            style.legend(figure)
            try:
                Path(path).expanduser().parent.mkdir(parents=True, exist_ok=True)
                style.save(figure, Path(path).expanduser())
            except OSError as error:
                raise agora.FolderError(f"{path} cannot be written: {error.strerror}.") from None


def evaluate(
    table: Source,
    out: Out = None,
    *,
    scorer: Any = DEFAULT,
    claim: str | None = None,
    split: str | None = None,
    plot: Out = None,
    **options: Any,
) -> Evaluation:
    """Score a table of text, claim and stance, or the IBM corpus. `out` gets the scored rows."""
    check_out(out, table)
    if plot is not None and Path(plot).suffix.lower() not in (".svg", ".png", ".pdf"):
        raise InputError(f"{Path(plot).name} should end in .svg, .png or .pdf.")
    frame = labelled(table, claim, split)[["text", "claim", "stance"]]
    texts, claims = frame["text"].tolist(), frame["claim"].tolist()
    frame["score"] = agora.score(texts, scorer=named(scorer, options), topics=claims, **options)
    result = Evaluation(saved(frame, out))
    if plot is not None:
        result.plot(plot)
    return result
