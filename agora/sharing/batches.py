"""What a packed file holds of a batch's table: the cells that a replay needs, and no others."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from agora.engine.rows import in_order
from agora.errors import FolderError, StudyError, suggest
from agora.inputs.wording import some
from agora.results.results import Results
from agora.results.stored import study_of
from agora.study.stored_rows import Needs


def column_names(rows: pa.Table) -> dict[str, str]:
    """The user's name for each stored column. A corpus's own are stored as `column:NAME`."""
    return {name: name.removeprefix("column:") for name in rows.column_names}


def rows_to_pack(results: Results, columns: Collection[str] | None) -> pa.Table:
    """With the other `columns` that the user asks for. A row that was never asked is empty."""
    rows, names = results.rows, column_names(results.rows)
    for name in sorted(set(columns or ()) - set(names.values())):
        raise FolderError(f"The batch has no column '{name}'. {suggest(name, names.values())}")
    if (needs := Needs.noted_in(rows)) is None:
        try:
            needs = Needs.of(one.scenario.own["task"] for one in study_of(results).variants)
        except StudyError as error:
            if not columns:
                raise FolderError(
                    f"The folder stores the columns {some(list(names.values()), 20)}, and without "
                    "its task it is unknown which of them a replay needs. Name those with "
                    f"--columns A,B.\n{error}"
                ) from None
            return rows.select([name for name in names if names[name] in columns])
    needs.held = _held(results, needs)
    return needs.stored(rows, [name for name in names if names[name] in (columns or ())])


def _held(results: Results, needs: Needs) -> list[int] | None:
    """The rows that were asked, and their copies: a row's draws go by which copy it is."""
    rows = results.rows
    answers = [run.table("answers", ["position"])["position"].to_numpy() for run in results.runs]
    held = set(np.concatenate(answers).tolist())
    if len(held) == len(rows):
        return None
    contents = [
        {row.position: row.name.partition("-")[0] for row in in_order(rows, reads, None)}
        for reads in needs.reads
    ]
    while True:  # a copy for one task may have other copies for the next
        size = len(held)
        for content in contents:
            asked = {content[position] for position in held}
            held |= {position for position, digest in content.items() if digest in asked}
        if len(held) == size:
            return sorted(held)
