"""`agora estimate`."""

from typing import Any

import agora
from agora.cli.options import with_study_options
from agora.cli.printing import plain_console


@with_study_options
def estimate(**settings: Any) -> None:
    """Give a study's calls, tokens, cost and time, without asking a model."""
    print_estimate(agora.estimate(**settings))


def print_estimate(found: "agora.Estimate") -> None:
    """Print an estimate as `agora estimate` does."""
    from rich.table import Column, Table

    from agora.llm.tally import dollars

    console = plain_console()
    headers = "Runs", "Calls", "Tokens in", "Tokens out", "Cost", "Range"
    columns = (Column(header, justify="right", no_wrap=True) for header in headers)
    table = Table(Column("Condition", overflow="fold"), *columns, box=None, pad_edge=False)
    for name, one in (*found.by_condition.items(), ("Total", found)):
        counts = (_count(span.likely) for span in (one.calls, one.input_tokens, one.output_tokens))
        low, likely, high = map(dollars, one.cost)
        cost = ("unknown", "") if found.unpriced else (likely, f"{low}–{high[1:]}")
        table.add_row(name, f"{one.runs:,}", *counts, *cost, style="bold" if one is found else None)
    console.print(table)
    if found.stored_replies:
        console.print(f"{found.stored_replies:,} replies are stored already, and cost nothing.")
    if not found.calls.high:
        console.print("No model will be called.")
        return
    low, _, high = map(_duration, found.seconds)
    console.print(f"Time: {low} to {high}, at 0.5 to 2 s a reply; a rate limit can add to it.")
    for model in found.unpriced:
        console.print(f"The price of {model} is unknown; give it as provider.cost.")


def _count(value: float) -> str:
    unit, size = ("M", 1e6) if value >= 1e6 else ("k", 1e3) if value >= 1e4 else ("", 1)
    return f"{value / size:,.{int(unit == 'M')}f}{unit}"


def _duration(seconds: float) -> str:
    if seconds >= 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 90 else f"{seconds:.0f} s"
