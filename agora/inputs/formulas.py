"""The apostrophe that keeps a spreadsheet from running a cell of a CSV file as a formula."""

import re

import pyarrow.compute as pc

from agora.inputs.sheet import Column

# Spreadsheets may trim blanks first. Text that looks guarded is guarded too, so that it comes back.
_RISKY = "'*(?:[\t\r]|[ \t-\r\xa0\u3000]*[-=+@])"
_FORMULA = re.compile(_RISKY)
_NUMBER = re.compile(r" *[+-]?[0-9]*[.,]?[0-9]+([eE][+-]?[0-9]+)? *")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(cells: Column) -> Column:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({_RISKY})", r"\1", max_replacements=1)
