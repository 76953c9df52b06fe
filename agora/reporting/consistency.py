"""The report's section on whether effects survive other wordings, models and topics."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from agora.reporting import wording
from agora.reporting.blocks import Block, Heading, Paragraph, Table
from agora.results.comparisons import Statistics
from agora.results.consistency import Consistency

_ROWS = 300
_HEADER = (
    *("variant", "against", "across", "lowest", "lowest at", "highest", "highest at"),
    *("sign", "size", "q", "share", "interactions", "seeds"),
)


def across_settings(statistics: Statistics, found: list[Consistency]) -> Iterator[Block]:
    if not found:
        return
    yield Heading("Across wordings, models and topics")
    yield Paragraph(
        "The sign is kept if every level shows it, and reversed if one level is clearly above "
        "zero and another clearly below. The size differs if the levels are further apart than "
        "seeds explain; unclear does not mean that they are alike. The last three columns divide "
        "the variance among this axis, the interactions of such axes, and seeds."
    )
    order = {name: place for place, name in enumerate(statistics.results.measures)}
    by_metric = sorted(found, key=lambda one: order.get(one.effect.metric, len(order)))
    for place, (metric, group) in enumerate(groupby(by_metric, lambda one: one.effect.metric)):
        rows = list(group)
        more = f" (the first {_ROWS} rows of consistency.csv)" * (len(rows) > _ROWS)
        yield Table(_HEADER, list(map(_row, rows[:_ROWS])), metric + more, folded=place > 0)


def _row(one: Consistency) -> list[Any]:
    effect = one.effect
    levels = wording.levels(dict(effect.axes))
    shares = one.share, one.interaction_share, one.seed_share
    return [
        effect.condition + f" ({levels})" * bool(levels),
        effect.against or None,
        one.across,
        *(cell for name in one.ends for cell in (one.levels[name], name)),
        *(one.sign, one.size, wording.p_value(one.q)),
        *(None if share is None else wording.shown(f"{share:.0%}", share) for share in shares),
    ]
