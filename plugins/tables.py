"""Users' tables, given as a file or as a data frame."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agora import InputError, read_table, suggest

#: A pandas data frame.
Frame = Any
#: A data frame, or a file in any format that `agora.read_table` takes.
Source = Any
Out = str | Path | None


def name_of(source: Source) -> str:
    return Path(source).name if isinstance(source, str | Path) else "The table"


def load(source: Source, needs: Sequence[str] = (), numbers: Sequence[str] = ()) -> Frame:
    """`needs` and `numbers` are as in `agora.read_table`."""
    if isinstance(source, str | Path):
        return read_table(Path(source).expanduser(), needs, numbers)
    if not hasattr(source, "columns"):
        raise InputError("Give a file, or a data frame such as DataFrame({'text': texts}).")
    if source.columns.astype(str).has_duplicates:
        raise InputError("The table has two columns of one name. Rename one.")
    for name in (*needs, *numbers):
        if name not in source.columns:
            hint = suggest(name, map(str, source.columns))
            raise InputError(f"The table has no column '{name}'. {hint}")
    try:
        kinds = dict.fromkeys(needs, "str") | dict.fromkeys(numbers, float)
        return source.astype(kinds).reset_index(drop=True)
    except UnicodeError:
        raise InputError(
            "The table has half of a character, as a tweet cut inside an emoji does. Mend its "
            "column with .str.encode('utf-8', 'replace').str.decode('utf-8')."
        ) from None
    except (TypeError, ValueError) as error:
        raise InputError(f"{' and '.join(numbers)} must hold numbers ({error}).") from None


def column(table: Frame, *names: str) -> str | None:
    """The table's spelling of the first of these columns that it has."""
    titles = {str(title).casefold(): title for title in table.columns}
    return next((titles[name] for name in names if name in titles), None)
