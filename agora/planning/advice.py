"""`agora.power`: the seeds that each comparison of a pilot needs, and their price."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, isfinite, nan, sqrt
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from agora import api
from agora.errors import FolderError, StudyError, suggest
from agora.planning.price import SeedPrice, estimated_price, recorded_price
from agora.planning.sample_size import Family, Goal, seeds_needed
from agora.results import stats
from agora.results.comparisons import RATE, Comparison, Statistics
from agora.results.results import Results

#: What the other comparisons of a family are taken to be, which decides how hard the correction is.
Others = Literal["pilot", "same", "none"]


class Need(NamedTuple):
    """The seeds that one comparison needs."""

    #: The variant's label.
    variant: str
    #: The label of what it is compared with; None for a mean.
    reference: str | None
    #: The pilot's mean difference.
    difference: float
    #: The standard deviation of its differences between seeds.
    spread: float
    #: The effect, the margin or the half-width, in the metric's units.
    target: float
    #: None where the pilot has no spread to go by, or no study could be large enough.
    seeds: int | None


@dataclass(frozen=True)
class Power:
    """What `agora.power` advises."""

    metric: str
    #: effect, margin or precision.
    goal: Goal
    #: The chance of reaching the goal, for each comparison on its own.
    power: float
    #: How many seeds the pilot has.
    pilot: int
    needs: list[Need]
    #: The calls and the cost of one seed; None where no model was asked or named.
    per_seed: SeedPrice | None
    #: What the advice rests on.
    notes: list[str]

    @property
    def seeds(self) -> int | None:
        """Enough for every comparison that has an answer."""
        return max(filter(None, (need.seeds for need in self.needs)), default=None)

    @property
    def cost(self) -> float | None:
        """Of a study of that many seeds, in US dollars."""
        each = self.per_seed and self.per_seed.cost
        return None if each is None or self.seeds is None else each * self.seeds


def power(
    run: str | Path | Results,
    *,
    effect: float | str | None = None,
    margin: float | str | None = None,
    precision: float | str | None = None,
    metric: str | None = None,
    power: float = 0.8,
    others: Others = "pilot",
    **pricing: Any,
) -> Power:
    """How many seeds a study like this pilot needs, and what they cost.

    Give one goal, in the metric's units or as "10%" of the reference's mean: an `effect` to detect,
    a `margin` within which to show equivalence, or the `precision` (half-width) of the intervals.
    Without one, the effect is the study's own margin. `provider` prices the study on that model,
    with `graph`, `agents` and `set` as in `agora.estimate`.
    """
    goals: dict[Goal, Any] = {"effect": effect, "margin": margin, "precision": precision}
    if len(given := [name for name, size in goals.items() if size is not None]) > 1:
        raise StudyError(f"Give one goal, not {' and '.join(given)}.")
    if not 0.5 <= power <= 0.99:
        raise StudyError(f"The power is a chance from 0.5 to 0.99, not {power}.")
    if others not in ("pilot", "same", "none"):
        raise StudyError(f"`others` is pilot, same or none, not '{others}'.")
    pilot = run if isinstance(run, Results) else api.load(run, partial=True)
    if pilot.is_batch or len(pilot.seeds) < 2:
        name = run.path if isinstance(run, Results) else run
        raise FolderError(f"{name} is no pilot: that is a simulation of two seeds or more.")
    goal, statistics = given[0] if given else "effect", Statistics(pilot)
    numeric = [name for name in statistics.means if not statistics.is_text(name)]
    if (metric := metric or next(iter(numeric), "")) not in numeric:
        raise StudyError(f"The pilot has no numeric metric '{metric}'. {suggest(metric, numeric)}")
    families = [each[metric] for each in statistics.comparisons.values() if metric in each]
    if not families and goal != "precision":
        raise StudyError(f"The pilot compares no conditions on {metric}. Ask for a --precision.")
    needs = [
        need
        for family in [list(one.values()) for one in families]
        or [_against_zero(statistics, metric)]
        for need in _needs(family, goal, goals[goal], power, others, len(pilot.seeds))
    ]
    price, notes = _price(pilot, pricing), list(_notes(pilot))
    return Power(metric, goal, power, len(pilot.seeds), needs, price, notes)


def _against_zero(statistics: Statistics, metric: str) -> list[Comparison]:
    """The interval of a mean is that of its difference from nothing."""
    found = []
    for name, runs in statistics.runs.items():
        values = np.array([run.outcome.summary.get(metric) for run in runs], float)
        if len(values := values[np.isfinite(values)]):
            variant, zeros = statistics.variants[name], np.zeros(len(values))
            found.append(
                Comparison(variant, variant, values, zeros, 0, None, stats.UNBOUNDED, values)
            )
    return found


def _needs(
    family: list[Comparison], goal: Goal, size: Any, power: float, others: Others, seeds: int
) -> Iterator[Need]:
    if not family:
        return
    means = np.array([one.difference.value for one in family], float)
    pairs = np.array([one.difference.n for one in family])
    spreads = np.array([(one.difference.error or 0) * sqrt(one.difference.n) for one in family])
    targets = np.array([_target(one, goal, size) for one in family])
    if goal == "margin":
        tests = (stats.tost(one.difference, t) for one, t in zip(family, targets, strict=True))
        shown = [q is not None and q < RATE for q in stats.benjamini_hochberg(tests)]
        alike, unlike = np.zeros(len(family)), np.full(len(family), np.inf)
    else:
        shown, alike, unlike = [one.differs for one in family], targets, np.zeros(len(family))
    assumed = {"same": alike, "none": unlike, "pilot": np.where(shown, means, unlike)}[others]
    found = seeds_needed(Family(spreads * (targets > 0), pairs, targets, assumed), goal, power)
    found *= seeds / pairs  # as in the pilot, some seeds may give no value
    for one, *figures, needed in zip(
        family, *(each.tolist() for each in (means, spreads, targets, found)), strict=True
    ):
        reference = None if one.reference is one.variant else one.reference.label
        mean, spread, target = figures
        count = ceil(needed) if isfinite(needed) else None
        yield Need(one.variant.label, reference, mean, spread, target, count)


def _target(comparison: Comparison, goal: Goal, size: float | str | None) -> float:
    if size is None:
        return comparison.margin
    text = str(size).strip()
    try:
        number = abs(float(text.removesuffix("%")))
    except ValueError:
        number = nan
    if not (isfinite(number) and number):
        raise StudyError(f"The {goal} is a size such as 0.02 or 10%, not '{size}'.")
    alone = comparison.reference is comparison.variant
    whole = comparison.values if alone else comparison.references
    return number * abs(float(whole.mean())) / 100 if text.endswith("%") else number


def _price(pilot: Results, pricing: dict[str, Any]) -> SeedPrice | None:
    pricing = {key: value for key, value in pricing.items() if value}
    known = "provider", "graph", "agents", "set"
    for key in pricing.keys() - set(known):
        raise StudyError(f"'{key}' is not an option. {suggest(key, known)}")
    if "provider" in pricing:
        return estimated_price(pilot, pricing)
    if pricing:
        raise StudyError(f"--{min(pricing)} only serves to price the study. Add a --provider.")
    return recorded_price(pilot) if any(run.outcome.usage.replies for run in pilot.runs) else None


def _notes(pilot: Results) -> Iterator[str]:
    yield from pilot.manifest.caveats
    if any(run.outcome.stand_in for run in pilot.runs):
        yield (
            "Numeric agents stood in for language agents, which may vary far more between seeds. "
            "A pilot on the model, or on its surrogate, is a better guide."
        )
    if len(pilot.seeds) < 5:
        yield (
            f"With only {len(pilot.seeds)} seeds the spread is uncertain, so this advice is "
            "cautious. A larger pilot often shows that fewer seeds will do."
        )
