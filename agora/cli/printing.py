"""The console that commands print their tables to."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console


def plain_console(**options: Any) -> "Console":
    """It prints text as it is given, and finds no markup or emoji in a user's words."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, **options)
