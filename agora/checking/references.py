"""How far a model moves, beside people and two hosted models. None of this is judged.

`python -m benchmarks references` computes the stored figures from the published records.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agora.checking.probes import PLIABLE, STUBBORN, Response
from agora.core.arrays import Floats
from agora.reporting.blocks import Table
from agora.reporting.wording import shown

_FEWEST = 20


class Tendency(NamedTuple):
    who: str
    setting: str
    #: The least-squares slope of the move on the gap from the prior to what was heard. A weight
    #: for each of the two cannot be had from dialogues, where the persuader opposes the prior.
    pull: float
    #: The share of updates that leave the opinion as it was.
    unmoved: float


REFERENCES = (
    Tendency("People", "four others' estimates of a fact", 0.435, 0.266),
    Tendency("GPT-5.4-mini", "a turn of a dialogue with a persuader", 0.046, 0.860),
    Tendency("GPT-4o-mini", "neighbours' posts, on a scale of five", 0.043, 0.963),
)
SOURCES = (
    "The pull is the share of the gap to what was heard that a reader closes. The last three rows "
    "come from other tasks and prompts, so they give a sense of scale and no target. Their data "
    "are by Becker, Brackbill and Centola (PNAS 2017), from the repository "
    "jlcmoore/persuasiontrace, and by Wang et al. (“Decoding Echo Chambers”)."
)


def tendency(
    who: str, setting: str, prior: Floats, heard: Floats, new: Floats, within: float = 1e-9
) -> Tendency:
    pull = np.linalg.lstsq(np.column_stack([np.ones_like(prior), heard - prior]), new - prior)[0][1]
    unmoved = np.mean(np.abs(new - prior) <= within)
    return Tendency(who, setting, round(float(pull), 9) + 0.0, float(unmoved))


def beside_references(responses: Sequence[Response]) -> list[Tendency]:
    """The model's readers, all and at both ends of stubbornness, and then the references."""
    found = []
    for level in (None, PLIABLE, STUBBORN):
        some = [one for one in responses if level in (None, one.stubbornness)]
        if len(some) >= _FEWEST:
            prior, heard, new = np.array([(r.prior, r.stance, r.opinion) for r in some]).T
            setting = "one post, " + (f"stubbornness {level}" if level else "all readers")
            # A scored opinion never repeats exactly, so half a point in 100 is no move.
            found.append(tendency("This model", setting, prior, heard, new, within=0.01))
    return [*found, *REFERENCES] if found else []


def reference_table(tendencies: Sequence[Tendency]) -> Table:
    rows = [
        (
            one.who,
            one.setting,
            shown(f"{one.pull:.2f}", one.pull),
            shown(f"{one.unmoved:.0%}", one.unmoved),
        )
        for one in tendencies
    ]
    return Table(("Who", "After", "Pull", "Do not move"), rows, SOURCES)
