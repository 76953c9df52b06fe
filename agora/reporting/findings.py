"""What a study found, in sentences made from its statistics. The terminal prints them too."""

from collections.abc import Iterator, Mapping, Sequence

from agora.reporting import wording
from agora.reporting.wording import cell, counted, listed
from agora.results import stats
from agora.results.comparisons import RATE, Comparison, Statistics
from agora.results.group_statistics import Breakdown
from agora.results.manifest import StoredVariant
from agora.results.results import Results

#: Up to this many of anything are named one by one.
_FEW = 3
_NO_SHARE = "No share is given, since the attack's own effect is not clear."


def what_ran(results: Results) -> str:
    agents = _span([run.graph.size for run in results.firsts], "agent")
    steps = _span([run.outcome.read_out for run in results.runs], "step")
    models = sorted({one.model for one in results.manifest.models} - {""})
    asked = f"The replies came from {listed(models)}" if models else "No language model was asked"
    return (
        f"This study ran {wording.design(results.variants)} on "
        f"{counted(len(results.seeds), 'seed')}, with {agents}, and measured after {steps}. "
        f"{asked}."
    )


def _span(counts: Sequence[int], noun: str) -> str:
    least, most = min(counts), max(counts)
    return f"{least:,} to " * (least < most) + counted(most, noun)


def findings(statistics: Statistics, found: Sequence[Breakdown], metrics: int) -> Iterator[str]:
    """Of the study's first few `metrics`, over ordinary users where some agents have a role."""
    numeric = [name for name in statistics.metrics if not statistics.is_text(name)]
    families = statistics.comparisons["baseline"]
    every = [statistics.metrics[name] or name for name in numeric]
    measures = every[:metrics]
    for measure in measures:
        if measure in families:
            yield from _effects(statistics, measure, list(families[measure].values()))
        elif len(statistics.variants) > 1:
            yield from _range(statistics, measure)
        if measure == measures[0]:
            yield from _defences(statistics, measure)
    rest = [name for name in every[metrics:] if name in families]
    if rest and len(statistics.results.seeds) > 1:
        yield _other_metrics(statistics, rest)
    if len(statistics.variants) == 1 and measures:
        ends = [
            f"{wording.measure(statistics, name)} is {cell(mean)}"
            for name in measures
            for mean in statistics.means[name].values()
        ]
        yield f"At the end, {listed(ends)}."
    for grouping in statistics.results.groupings:
        yield from _groups(statistics, [one for one in found if one.by == grouping.name])
    polls = sorted(
        (one for one in found if not one.by), key=lambda one: statistics.polls[one.measure].step
    )
    last = {statistics.polls[one.measure].name: one for one in polls}
    for one in list(last.values())[:_FEW]:
        yield from _effects(statistics, one.measure, list(one.comparisons["baseline"].values()))


def _other_metrics(statistics: Statistics, measures: list[str]) -> str:
    families = statistics.comparisons["baseline"]
    clear = [name for name in measures if any(one.differs for one in families[name].values())]
    if not clear:
        return "No other metric shows a clear effect."
    metrics = {twin: metric for metric, twin in statistics.metrics.items()}
    which = listed([wording.measure(statistics, name) for name in clear])
    if len(clear) > 1 and all(name in metrics for name in clear):
        which = f"{listed([metrics[name] for name in clear])}, all among ordinary users"
    return f"Of the other metrics, there are clear effects on {which}."


def _name(statistics: Statistics, variant: StoredVariant) -> str:
    return f"'{wording.names(statistics.results)[variant.id]}'"


def _range(statistics: Statistics, measure: str) -> Iterator[str]:
    means = {
        name: one
        for name, one in statistics.means[measure].items()
        if isinstance(one, stats.Estimate) and one.value is not None
    }
    ranked = sorted(means, key=lambda name: means[name].value or 0)
    what = wording.measure(statistics, measure)
    if len(ranked) > 1:
        low, high = (
            f"{cell(means[name])} in {_name(statistics, statistics.variants[name])}"
            for name in (ranked[0], ranked[-1])
        )
        yield f"At the end, {what} runs from {low} to {high}."


def _effects(statistics: Statistics, measure: str, family: list[Comparison]) -> Iterator[str]:
    """A large study's defences are left to the sentences on them."""
    if len(family) > _FEW:
        family = [one for one in family if one.variant.parent is None] or family
    if not family:
        return
    what = wording.measure(statistics, measure)

    def sized(one: Comparison) -> str:
        return f"{_name(statistics, one.variant)} ({cell(one.difference)})"

    ranked = sorted(family, key=lambda one: -abs(one.difference.value or 0))
    if all(one.q is None for one in family):
        sizes = [
            f"{cell(one.difference)} under {_name(statistics, one.variant)}"
            for one in ranked[:_FEW]
        ]
        most = f", the most of {len(ranked):,} variants" * (len(ranked) > _FEW)
        yield (
            f"Against the baseline, {what} changes by {listed(sizes)}{most}. One seed "
            "cannot tell that from chance."
        )
        return
    parts = []
    for sign, verb in ((1, "raised"), (-1, "lowered")):
        if clear := [
            one for one in ranked if one.differs and sign * (one.difference.value or 0) > 0
        ]:
            if len(clear) > _FEW:
                some = f"{len(clear):,} variants, most of all {sized(clear[0])}"
            else:
                some = listed(list(map(sized, clear)))
            parts.append(f"clearly {verb} by {some}")
    sentences = [f"Against the baseline, {what} is {', and '.join(parts)}."] if parts else []
    subject = "It" if parts else f"Against the baseline, {what}"
    attacks = {one.parent for one in statistics.variants.values()}
    for verdict, phrase in (
        ("equivalent", "stays within its margin under"),
        ("unclear", "shows no clear change under"),
    ):
        if rest := [one for one in ranked if one.verdict == verdict]:
            named = [one for one in rest if len(rest) <= _FEW or one.variant.id in attacks][:_FEW]
            count = len(rest) - len(named)
            more = [counted(count, "other variant" if named or sentences else "variant")] * bool(
                count
            )
            some = listed([*map(sized, named), *more])
            why = _corrected(named) if verdict == "unclear" else ""
            sentences.append(f"{subject} {phrase} {some}{why}.")
            subject = "It"
    yield " ".join(sentences)


def _corrected(unclear: Sequence[Comparison]) -> str:
    """Without this, an interval that leaves out zero would seem to contradict its verdict."""
    alone = any(one.difference.p is not None and one.difference.p < RATE for one in unclear)
    return ", once the number of comparisons is allowed for" * alone


def _defences(statistics: Statistics, measure: str) -> Iterator[str]:
    """Attack by attack, the largest first."""
    effects: Mapping[str, Comparison] = statistics.comparisons["baseline"].get(measure, {})
    by_attack: dict[str, list[Comparison]] = {}
    for one in statistics.ranked_defences(measure):
        if one.reference.id in effects and one.q is not None:
            by_attack.setdefault(one.reference.id, []).append(one)
    largest = sorted(by_attack, key=lambda name: -abs(effects[name].difference.value or 0))
    what = wording.measure(statistics, measure)
    idle = [
        name
        for name in largest
        if not any(one.differs for one in (effects[name], *by_attack[name]))
    ]
    if len(idle) > 1:
        largest = [name for name in largest if name not in idle]
    for name in largest[:_FEW]:
        attack, ranked = effects[name], by_attack[name]
        against = _name(statistics, attack.variant)
        best = ranked[0]
        leader = _name(statistics, best.variant)
        size = f"changes {what} by {cell(best.difference)}"
        if best.share_removed.value is not None:
            size = f"removes {wording.percent(best.share_removed)} of the effect on {what}"
        if not best.differs:
            size += f", which is not a clear difference{_corrected([best])}"
        doubt = "" if attack.differs else f" {_NO_SHARE}"
        if len(ranked) == 1:
            yield f"Against {against}, {leader} {size}.{doubt}"
        elif statistics.way_of(attack) * (best.difference.value or 0) >= 0:
            yield f"None of the {len(ranked):,} defences reduces the effect of {against} on {what}."
        else:
            yield (
                f"Of {len(ranked):,} defences against {against}, {leader} does best: it {size}. "
                f"{_lead(statistics, ranked)}{doubt}"
            )
    if len(idle) > 1:
        yield (
            f"For {len(idle):,} {'other ' * bool(largest)}attacks, neither their own effect on "
            f"{what} nor that of any defence is clear."
        )


def _lead(statistics: Statistics, ranked: list[Comparison]) -> str:
    """Over the next, and if that is only another strength of the best, over the next kind too."""
    best, second = ranked[:2]
    rivals = {"the next": second}
    others = [one for one in ranked if one.variant.condition != best.variant.condition]
    if others and others[0] is not second:
        rivals["the best of another condition"] = others[0]
    sentences = []
    for title, rival in rivals.items():
        p = stats.paired(best.by_seed, rival.by_seed).p
        told = "is clearly better than" if p is not None and p < RATE else "cannot be told from"
        name = _name(statistics, rival.variant)
        sentences.append(f"It {told} {title}, {name} (uncorrected {wording.test('p', p)}).")
    return " ".join(sentences)


def _groups(statistics: Statistics, found: list[Breakdown]) -> Iterator[str]:
    """The first measure is the mean opinion. Defences are left to the tables."""
    if not found:
        return
    first, by = found[0], found[0].by
    if gaps := [gap for gap in first.gaps if gap.variant == first.gaps[0].variant]:
        gap = max(gaps, key=lambda gap: abs(gap.size.value or 0))
        yield (
            f"By {by}, the {'widest ' * (len(gaps) > 1)}gap in mean opinion at the end of "
            f"{_name(statistics, gap.variant)} is {cell(gap.size)} ({gap.group} minus {gap.other})."
        )
    moved: dict[str, list[str]] = {}
    for (name, group), effect in first.comparisons["baseline"].items():
        if effect.differs and effect.variant.parent is None:
            moved.setdefault(name, []).append(f"{group} ({cell(effect.difference)})")
    for name, sizes in list(moved.items())[:_FEW]:
        variant = _name(statistics, statistics.variants[name])
        yield f"Under {variant}, mean opinion clearly moves for {listed(sizes)}."
    tests = [(one, *item) for one in found for item in one.interactions["baseline"].items()]
    # Each variant once, on the first measure that shows it.
    clear: dict[str, Breakdown] = {}
    for one, name, test in tests:
        if test.differs:
            clear.setdefault(name, one)
    if not clear and any(test.q is not None for _, _, test in tests):
        yield f"No effect clearly differs by {by}."
    attacks = [name for name in clear if statistics.variants[name].parent is None]
    for name in (attacks or list(clear))[:_FEW]:
        one, family = clear[name], clear[name].comparisons["baseline"]
        effects = [(family[name, g].difference, g) for g in one.groups if (name, g) in family]
        effects.sort(key=lambda item: item[0].value or 0)
        low, high = (f"{cell(size)} for {group}" for size, group in (effects[0], effects[-1]))
        q = wording.test("q", one.interactions["baseline"][name].q)
        yield (
            f"The effect of {_name(statistics, statistics.variants[name])} on "
            f"{wording.measure(statistics, one.measure)} differs by {by} ({q}), from {low} to "
            f"{high}."
        )
