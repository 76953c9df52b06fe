"""The report's sections on the final values: effects, defences and means."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from agora.describing.parts import installed, meaning
from agora.reporting import wording
from agora.reporting.blocks import Block, Chart, Heading, Paragraph, Table
from agora.reporting.forest import Dot, Series, forest
from agora.results.comparisons import DEFAULT_MARGIN, RATE, Against, Comparison, Statistics
from agora.results.manifest import StoredVariant
from agora.results.stats import MIN_BOOTSTRAP_PAIRS, Estimate

_MAX_DRAWN = 300
_PANELS = 3
_OPEN_ROWS, _OPEN_MEANS = 12, 30
_COLUMNS = 6


def effects(statistics: Statistics) -> Iterator[Block]:
    if not (families := statistics.comparisons["baseline"]):
        return
    yield Heading("Effects")
    text = "Each variant is compared with its baseline on the same seeds, at each run's read-out."
    if any(statistics.metrics.values()):
        text += (
            " Giving a few agents a role moves a metric before anyone is persuaded. So each is "
            "also taken over ordinary users alone, against those same users in the baseline."
        )
        variants = statistics.variants
        if any(
            one.inputs != variants.get(one.baseline or "", one).inputs for one in variants.values()
        ):
            text += " A variant with other people in it is compared with the baseline's own users."
    yield Paragraph(text)
    caption = "Difference from the baseline, paired by seed."
    if len(statistics.results.seeds) > 1:
        caption += (
            f" Lines are 95% intervals. A filled mark also has q < {RATE}, which allows for the "
            "number of variants; a hollow one has not."
        )
    dots = _dots(families, lambda one: Dot(one.difference, one.differs or one.q is None))
    yield from _charts(statistics, dots, "effects", "difference from baseline", caption, guides=[0])
    yield from _tables(statistics, "baseline")
    if len(statistics.results.seeds) == 1:
        return
    yield Paragraph(
        "± and [ ] are 95% intervals, which end at the limits of what a metric can be. A figure "
        "that is the same in every seed has none, and the sign test stands in for its t test. "
        "q is the paired t test's p after Benjamini-Hochberg's "
        "correction over one table's rows; Welch's test ignores the pairing. TOST asks whether the "
        f"difference is smaller than the margin, which is {DEFAULT_MARGIN:.0%} of the reference's "
        "mean unless the study sets analysis.margins. “Unclear” means that neither a difference "
        "nor equivalence was shown. A ratio of means has a bootstrap interval from "
        f"{MIN_BOOTSTRAP_PAIRS} seeds on, and says little where the baseline is near zero."
    )


def defences(statistics: Statistics) -> Iterator[Block]:
    if not (families := statistics.comparisons["parent"]):
        return
    yield Heading("Defences")
    yield Paragraph(
        "A defence is a condition that extends another, its attack. The share removed is (attack − "
        "defence) / (attack − baseline): 0% is no help, 100% is back at the baseline, and below 0% "
        "it adds to the attack. It is withheld where the attack's own effect is not clear, or "
        "was not measured. The best defences come first. A defence that lowers a metric even "
        "without an attack is credited with that too."
    )
    dots = _dots(families, lambda one: Dot(one.share_removed, one.differs))
    caption = (
        "Share of the attack's effect that each defence removes, with Fieller's 95% interval, cut "
        f"at the panel's edge. A filled mark differs from its attack at q < {RATE}. Withheld "
        "shares are left out."
    )
    label = "share removed"
    order = _best_first(statistics)
    yield Table(["defence", "what it adds"], list(_additions(statistics, order)), "The defences")
    yield from _charts(
        statistics, dots, "defences", label, caption, order, guides=[0, 1], shares=True
    )
    yield from _tables(statistics, "parent")


def _best_first(statistics: Statistics) -> list[StoredVariant]:
    """Conditions by their best variant against the largest attack, as the findings rank them."""
    families = statistics.comparisons["parent"]
    measures = (one for metric, twin in statistics.metrics.items() for one in (twin, metric))
    measure = next(one for one in measures if one and one in families)
    attacks = statistics.comparisons["baseline"].get(measure, {})
    sizes = {name: abs(one.difference.value or 0) for name, one in attacks.items()}
    ranked = statistics.ranked_defences(measure)
    ranked.sort(key=lambda one: -sizes.get(one.reference.id, 0))
    conditions = list(dict.fromkeys(one.variant.condition for one in ranked))
    defences = [one for one in statistics.variants.values() if one.parent]
    return sorted(defences, key=lambda one: [*conditions, one.condition].index(one.condition))


def _additions(statistics: Statistics, defences: list[StoredVariant]) -> Iterator[list[str]]:
    for condition, variant in {one.condition: one for one in defences}.items():
        own, parent = variant.scenario, statistics.variants[variant.parent or ""].scenario
        lines = [
            meaning(installed("intervention", settings["type"])) or label
            for label, settings in own["interventions"].items()
            if label not in parent["interventions"]
        ]
        yield [condition, "\n".join(lines) or "Other settings, and no further intervention."]


def means(statistics: Statistics) -> Iterator[Block]:
    yield Heading("Means")
    seeds, compared = len(statistics.results.seeds), statistics.comparisons["baseline"]
    caption = "Means over seeds at each run's read-out"
    caption += ", with 95% intervals" if seeds > 1 else ""
    if not compared and len(statistics.variants) > 1:
        cause = "No condition is compared with another"
        if any(one.baseline for one in statistics.variants.values()):
            cause = "No runs have been paired with the baseline's yet"
        yield Paragraph(f"{cause}, so the variants are shown side by side.")
        dots = {
            measure: {name: Dot(one) for name, one in found.items() if isinstance(one, Estimate)}
            for measure, found in statistics.means.items()
        }
        yield from _charts(statistics, dots, "means", "mean", f"{caption}.")
    if compared and any(statistics.metrics.values()):
        yield Paragraph(
            "Each row here is over that variant's own ordinary users, who may be other people than "
            "the baseline's. To compare the same people, go by the effects."
        )
    names = wording.names(statistics.results)
    columns = [one for pair in _populations(statistics) for one in pair]
    for first in range(0, len(columns), _COLUMNS):
        part = columns[first : first + _COLUMNS]
        rows = [
            [
                names[name],
                *(wording.of_seeds(statistics.means[one][name], seeds) for one, _ in part),
            ]
            for name in statistics.variants
        ]
        titles = [title for _, title in part]
        which = ", ".join(dict.fromkeys(title.partition(", ordinary")[0] for title in titles))
        yield Table(
            ["variant", *titles],
            rows,
            f"The same for {which}" if first else caption,
            folded=first > 0 or len(rows) > _OPEN_MEANS,
        )


def _populations(statistics: Statistics) -> Iterator[list[tuple[str, str]]]:
    """For each metric, its measures with their titles."""
    for metric, twin in statistics.metrics.items():
        yield [(metric, metric), *([(twin, f"{metric}, ordinary users")] if twin else [])]


def _dots(
    families: Mapping[str, Mapping[str, Comparison]], dot: Callable[[Comparison], Dot]
) -> dict[str, dict[str, Dot]]:
    return {
        measure: {name: dot(one) for name, one in family.items()}
        for measure, family in families.items()
    }


def _charts(
    statistics: Statistics,
    dots: Mapping[str, Mapping[str, Dot]],
    name: str,
    x_label: str,
    caption: str,
    order: Sequence[StoredVariant] = (),
    **options: Any,
) -> Iterator[Block]:
    panels: list[tuple[str, Series]] = []
    drawn: set[str] = set()
    for measures in _populations(statistics):
        series = [dots.get(measure, {}) for measure, _ in measures]
        if found := {k for one in series for k, dot in one.items() if dot.estimate[0] is not None}:
            panels.append((measures[0][0], series))
            drawn |= found
    variants = [one for one in order or statistics.variants.values() if one.id in drawn]
    rows = [
        (label, one.id if one else None) for label, one in wording.outline(variants[:_MAX_DRAWN])
    ]
    if len(variants) > _MAX_DRAWN:
        caption += f" The first {_MAX_DRAWN} of {len(variants):,} variants; the CSV files have all."
    for first in range(0, len(panels), _PANELS):
        part = dict(panels[first : first + _PANELS])
        figure = forest(rows, part, x_label, **options)
        yield Chart(
            figure,
            name,
            f"The same for {', '.join(part)}. {caption}" if first else caption,
            first > 0,
        )


def _tables(statistics: Statistics, against: Against) -> Iterator[Block]:
    families, seeds = statistics.comparisons[against], len(statistics.results.seeds)
    names = wording.names(statistics.results)
    for number, measures in enumerate(_populations(statistics)):
        for measure, title in measures:
            if not (family := list(families.get(measure, {}).values())):
                continue
            if against == "parent":
                family = statistics.ranked_defences(measure)
            rows = [
                {"variant": names[one.variant.id], **_row(one, against, seeds)} for one in family
            ]
            verdicts = Counter(one.verdict.split(",")[0] for one in family).most_common()
            tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts)
            reference = "the baseline" if against == "baseline" else "the attack"
            yield Table(
                list(rows[0]),
                [list(row.values()) for row in rows],
                f"{title}, against {reference}: {tally}",
                folded=number > 0 or len(rows) > _OPEN_ROWS,
            )


def _row(one: Comparison, against: Against, seeds: int) -> dict[str, Any]:
    """By the columns' titles. One seed allows no tests."""
    reference = "baseline" if against == "baseline" else "attack"
    sizes = {
        "mean": float(one.values.mean()),
        reference: float(one.references.mean()),
        "difference": wording.of_seeds(one.difference, seeds),
    }
    ratio = {"ratio": one.ratio} if against == "baseline" else {}
    if seeds == 1:
        return sizes | ratio
    return {
        **sizes,
        "q": wording.p_value(one.q),
        "verdict": one.verdict,
        **(ratio or {"share removed": wording.percent(one.share_removed)}),
        "Welch q": wording.p_value(one.welch_q),
        "margin": one.margin,
        "TOST q": wording.p_value(one.tost_q),
    }
