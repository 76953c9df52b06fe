"""Text that is safe to print."""


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey even in a stranger's file."""
    return "".join(one if one.isprintable() else " " for one in text)
