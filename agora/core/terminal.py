"""Text that is safe to print."""


def printable(text: str) -> str:
    """Files travel between strangers, and a terminal obeys control characters."""
    return "".join(one if one.isprintable() else " " for one in text)
