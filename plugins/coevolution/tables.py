"""The paper's tables 1 to 4, and the checks that stand beside them."""

from itertools import combinations, pairwise
from typing import Any

import numpy as np

from agora import Table, stats, wording

from .outcomes import Frame, Outcomes, attractor_classes, bounds, mean, of_runs, of_seeds

TITLES = {
    "polarization": "Polarization",
    "modularity_norm": "Q_norm",
    "modularity_z": "z_Q",
    "poa": "PoA",
}
FIXED_STEPS = (20, 35)


def final_states(outcomes: Outcomes) -> Table:
    shown = [column for column in TITLES if outcomes.has(column)]
    rows = [
        [topic, f"{alpha:g}", len(runs), *(mean(runs, column) for column in shown)]
        for topic, of_topic in outcomes.by("topic")
        for alpha, runs in outcomes.by("alpha", of_topic)
    ]
    return Table(
        ["Topic", "α", "Runs", *map(TITLES.__getitem__, shown)],
        rows,
        "Table 1. Each run at its own read-out, by topic and mix: means with 95% intervals. "
        "Q_norm is modularity above its degree-preserving null, and z_Q is the same in standard "
        "deviations of that null.",
    )


def poa_by_mix(outcomes: Outcomes) -> Table:
    mixes = outcomes.by("alpha")
    samples = [of_seeds(runs, "poa") for _, runs in mixes]
    changes = [stats.paired(later, earlier) for earlier, later in pairwise(samples)]
    unpaired = [stats.welch(later, earlier) for earlier, later in pairwise(samples)]
    q_values = (stats.benjamini_hochberg(one.p for one in tests) for tests in (changes, unpaired))
    tested = [
        (one, wording.p_value(q), wording.p_value(welch))
        for one, q, welch in zip(changes, *q_values, strict=True)
    ]
    rows: list[list[Any]] = [
        [f"{alpha:g}", len(runs), mean(runs, "poa"), *tests]
        for (alpha, runs), tests in zip(mixes, [(None,) * 3, *tested], strict=True)
    ]
    return Table(
        ["α", "Runs", "PoA", "Change from the row above", "q, paired", "q, Welch"],
        rows,
        "Table 2. The Price of Anarchy, pooled over topics and first networks. Each q is for the "
        "change, under Benjamini-Hochberg control: paired by seed, and by the paper's Welch test.",
    )


def conformity_share(runs: Frame) -> float | None:
    conformity, whole = mean(runs, "conformity").value, mean(runs, "poa").value
    return None if conformity is None or not whole else conformity / whole


def decomposition(outcomes: Outcomes) -> Table:
    rows = [
        [
            f"{alpha:g}",
            mean(runs, "disagreement"),
            mean(runs, "conformity"),
            None
            if (share := conformity_share(runs)) is None
            else wording.shown(f"{share:.1%}", share),
        ]
        for alpha, runs in outcomes.by("alpha")
    ]
    return Table(
        ["α", "Disagreement", "Conformity", "Conformity's share"],
        rows,
        "Table 3. The two parts of the social cost, each over the planner's whole cost, so that "
        "they add up to the PoA. Conformity is distance from one's own intrinsic opinion.",
    )


def poa_by_network(outcomes: Outcomes, margin: float | None) -> Table:
    rows: list[list[Any]] = []
    for alpha, runs in outcomes.by("alpha"):
        samples = [of_seeds(part, "poa") for _, part in outcomes.by("network", runs)]
        gaps = [stats.paired(*pair) for pair in combinations(samples, 2)]
        # All three are equivalent only if every pair is, so the least certain pair decides.
        tests = [None if margin is None else stats.tost(gap, margin) for gap in gaps]
        worst = None if None in tests else max(test or 0.0 for test in tests)
        means = (stats.mean(one, bounds("poa")) for one in samples)
        largest = max(gaps, key=lambda gap: abs(gap.value or 0))
        rows.append([f"{alpha:g}", *means, largest, wording.p_value(worst)])
    test = (
        "Set analysis.margins.poa for a test of equivalence."
        if margin is None
        else f"A small p shows that every pair differs by less than {margin:g} (two one-sided "
        "tests, paired by seed)."
    )
    return Table(
        ["α", *(str(name) for name, _ in outcomes.by("network")), "Largest gap", "TOST p"],
        rows,
        f"Table 4. The PoA by first network, with the largest gap between two. {test}",
    )


def topics_compared(outcomes: Outcomes) -> Table:
    (first, one), *others = outcomes.by("topic")
    shown = [column for column in ("poa", "polarization", "t_conv") if outcomes.has(column)]
    rows: list[list[Any]] = [
        [
            f"{second} − {first}",
            f"{alpha:g}",
            *(stats.paired(of_seeds(runs, c), of_seeds(base, c), bounds(c)) for c in shown),
        ]
        for second, other in others
        for (alpha, runs), (_, base) in zip(
            outcomes.by("alpha", other), outcomes.by("alpha", one), strict=True
        )
    ]
    return Table(
        ["Topics", "α", *(TITLES.get(column, column) for column in shown)],
        rows,
        "The topics compared, paired by seed.",
        folded=True,
    )


def fixed_read_outs(outcomes: Outcomes) -> Table:
    shown = [column for column in ("poa", "polarization") if outcomes.has(column)]
    header = ["α"]
    cells: list[list[Any]] = [[f"{alpha:g}"] for alpha, _ in outcomes.by("alpha")]
    for column in shown:
        header += [f"{TITLES[column]}, step {step}" for step in FIXED_STEPS] + ["at the read-out"]
        for row, (_, runs) in zip(cells, outcomes.by("alpha"), strict=True):
            samples = (outcomes.at_step(column, runs, step) for step in FIXED_STEPS)
            row += [stats.mean(one, bounds(column)) for one in samples]
            row.append(mean(runs, column))
    return Table(header, cells, "The same runs at fixed steps, as a check on the read-out.")


def settling(outcomes: Outcomes) -> Table:
    rows: list[list[Any]] = []
    for alpha, runs in outcomes.by("alpha"):
        steps = of_runs(runs, "t_conv")
        settled = steps[np.isfinite(steps)]
        span = f"{settled.min():g}–{settled.max():g}" if len(settled) else None
        rows.append([f"{alpha:g}", mean(runs, "t_conv"), span, *attractor_classes(runs).values()])
    return Table(
        ["α", "t_conv", "Range", *map(str.capitalize, attractor_classes(outcomes.runs))],
        rows,
        "When runs settled, and how many ended in each class. t_conv leaves out those that never "
        "settled (None).",
    )
