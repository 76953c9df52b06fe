"""An evaluation as the tables that the terminal shows."""

from agora import Table

from ..tabulating import difference, p_value
from .evaluation import Evaluation


def tables(found: Evaluation) -> list[Table]:
    rates = [
        [one.texts, one.count, one.changed, f"{one.rate:.1%} [{one.low:.1%}, {one.high:.1%}]"]
        for one in found.rates.itertuples()
    ]
    closeness = [
        [one.measure, one.before, one.after, difference(one.change, one.low, one.high)]
        for one in found.closeness.itertuples()
    ]
    residuals = [
        [
            *(one.texts, one.measure, one.stage, difference(one.residual, one.low, one.high)),
            *(p_value(one.p), one.variance, one.squared_error),
        ]
        for one in found.residuals.itertuples()
        if (one.texts, one.stage) != ("human", "before")  # they are their own originals
    ]
    return [
        Table(["Texts", "Count", "Changed", "Rate"], rates, "Modification rates"),
        Table(
            ["Measure", "Before", "After", "Change"],
            closeness,
            "How near the rephrased texts are to their originals",
        ),
        Table(
            ["Texts", "Measure", "Restoring", "Mean residual", "p", "Variance", "Squared error"],
            residuals,
            "Residuals in sentiment (original minus text), with 95% intervals",
        ),
    ]
