"""The report's section on whether polishing blunts or helps manipulators."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc

from agora import (
    Block,
    Floats,
    Heading,
    Paragraph,
    Results,
    RunResult,
    Section,
    Table,
    stats,
    wording,
)

from ..manipulation.metrics import extremization, polarization
from .generating.report import shortened
from .vader import scores_of

#: A variant's runs, seed by seed.
Runs = list[RunResult]

_ATTACK, _REWRITERS = {"manipulators"}, {"rephrase", "de-rephrase"}
_RATE = 0.05
_EXAMPLES = 2
_PHRASES = {
    "blunts them": "blunts manipulators",
    "helps them": "helps manipulators",
    "unclear": "makes no clear difference to manipulators",
}


class PolishingSection(Section):
    """An attack's effect with and without polishing, and what polishing did to the posts."""

    def findings(self, results: Results) -> Iterator[str]:
        if not (whole := _designs(results)[1]):
            return
        by_verdict: dict[str, list[str]] = {}
        for label, _, _, change, _, verdict in _effects(whole, polarization).rows:
            by_verdict.setdefault(str(verdict), []).append(f"'{label}' ({wording.cell(change)})")
        parts = [
            f"{_PHRASES[verdict]} in {wording.listed(labels)}"
            for verdict, labels in sorted(by_verdict.items())
        ]
        yield f"Polishing {'; it '.join(parts)}. These are changes in their effect on polarization."

    def blocks(self, results: Results) -> Iterator[Block]:
        polished, whole = _designs(results)
        yield Heading("Does polishing blunt or help manipulators?")
        if whole:
            yield Paragraph(
                "An attack's effect is what it adds among the users who stay ordinary, over the "
                "same users and seed without it. With polishing, both of those runs are polished, "
                "so whatever polishing does to a quiet network is taken out. The verdict is on "
                f"the change in the effect, at a false discovery rate of {_RATE} in each table."
            )
            yield from (_effects(whole, measure) for measure in (polarization, extremization))
        else:
            yield Paragraph(
                "This takes four conditions that are otherwise alike: with and without "
                "manipulators, each with and without polishing. These runs lack one."
            )
        if polished:
            yield _posts(polished)
            rows = [row for runs in polished for row in _examples(runs[0])]
            header = ["variant", "stance", "as drafted", "as read"]
            yield Table(header, rows, "Some rewritten posts", folded=True)


def _designs(results: Results) -> tuple[list[Runs], list[list[Runs]]]:
    """The polished variants, and the whole design of each attack among them that has one."""
    variants: dict[str, Runs] = {}
    for run in results.runs:
        variants.setdefault(run.variant.id, []).append(run)
    polished = [runs for runs in variants.values() if _types(runs) & _REWRITERS]
    designs = (_design(runs, list(variants.values())) for runs in polished)
    return polished, [design for design in designs if design]


def _types(runs: Runs) -> set[str]:
    return {one["type"] for one in runs[0].variant.scenario["interventions"].values()}


def _settings(runs: Runs, without: set[str]) -> list[Any]:
    """What a variant would be without some interventions, in a form that can be compared."""
    variant = runs[0].variant
    kept = [one for one in variant.scenario["interventions"].values() if one["type"] not in without]
    if not any(one["type"] in _ATTACK for one in kept):
        # Then nobody is a manipulator, and everyone is ordinary.
        kept = [
            one for one in kept if (one["type"], one.get("who")) != ("rephrase", "manipulators")
        ]
        kept = [one | {"who": "everyone"} if one["type"] == "rephrase" else one for one in kept]
    return [
        variant.inputs,
        variant.scenario | {"interventions": sorted(kept, key=str), "prompts": 0},
    ]


def _same_wording(design: list[Runs]) -> bool:
    """Of the templates really used, since a replay's settings list other ones than the study's."""
    used = {prompt for runs in design for prompt in runs[0].outcome.prompts.items()}
    return len(used) == len(dict(used))


def _design(runs: Runs, variants: list[Runs]) -> list[Runs] | None:
    """The polished attack, its polished control, the plain attack and the plain control."""
    if not _types(runs) & _ATTACK:
        return None
    design = [runs]
    for without in (_ATTACK, _REWRITERS, _ATTACK | _REWRITERS):
        wanted = _settings(runs, without)
        alike = (one for one in variants if _settings(one, set()) == wanted)
        design += [one for one in alike if _same_wording([*design, one])][:1]
    return design if len(design) == 4 else None


def _effect(attack: Runs, control: Runs, measure: Callable[[Floats], float]) -> Floats:
    effects = []
    for attacked, quiet in zip(attack, control, strict=True):
        ordinary = attacked.table("agents", ["role"])["role"].to_numpy() == "user"
        among = [run.opinions_at()[ordinary] for run in (attacked, quiet)]
        effects.append(measure(among[0]) - measure(among[1]) if ordinary.any() else np.nan)
    return np.array(effects)


def _effects(designs: list[list[Runs]], measure: Callable[[Floats], float]) -> Table:
    effects = [(_effect(a, b, measure), _effect(c, d, measure)) for a, b, c, d in designs]
    changes = [stats.paired(*pair) for pair in effects]
    rows: list[list[Any]] = []
    for design, (polished, plain), change, q in zip(
        designs, effects, changes, stats.benjamini_hochberg(one.p for one in changes), strict=True
    ):
        verdict = "unclear"
        if q is not None and q < _RATE and change.value:
            verdict = "helps them" if change.value > 0 else "blunts them"
        label = wording.label(design[0][0].variant)
        rows.append([label, stats.mean(plain), stats.mean(polished), change, q, verdict])
    header = ["variant", "without polishing", "with polishing", "change", "q", "verdict"]
    return Table(header, rows, f"The attack's effect on the {measure.__name__} of ordinary users")


def _rewritten(run: RunResult) -> Any:
    posts = run.table("posts", ["stance", "original", "text"])
    return posts.filter(posts["text"].is_valid()), posts.drop_null()


def _posts(variants: list[Runs]) -> Table:
    rows: list[list[Any]] = []
    for runs in variants:
        by_seed = np.full((len(runs), 4), np.nan)
        for values, (posts, changed) in zip(by_seed, map(_rewritten, runs), strict=True):
            values[0] = len(changed) / len(posts) if len(posts) else np.nan
            if len(changed):
                after, before = (
                    np.array(list(map(scores_of, changed[side].to_pylist())))
                    for side in ("text", "original")
                )
                shifts = after - before
                if len(shifts := shifts[~np.isnan(shifts[:, 0])]):
                    values[1:] = shifts.mean(axis=0)
        rows.append([wording.label(runs[0].variant), *map(stats.mean, by_seed.T)])
    header = ["variant", "share rewritten", "negative", "positive", "compound"]
    return Table(
        header, rows, "VADER's scores of the rewritten English posts, as read minus as drafted"
    )


def _examples(run: RunResult) -> Iterator[list[Any]]:
    """The most extreme first: there polishing has most to change."""
    changed = _rewritten(run)[1]
    order = pc.array_sort_indices(pc.abs(changed["stance"]), order="descending")
    for stance, *texts in map(dict.values, changed.take(order[:_EXAMPLES]).to_pylist()):
        yield [wording.label(run.variant), stance, *map(shortened, texts)]
