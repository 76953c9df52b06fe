"""What a packed file leaves out of a run folder, and the personal data that remains."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from agora.core.addresses import public_address
from agora.errors import FolderError, suggest
from agora.inputs.names import key
from agora.inputs.population import WAVES
from agora.inputs.wording import counted, some, without_cells
from agora.llm import recording
from agora.llm.recording import Recording
from agora.results.files import write_parquet, write_text
from agora.results.folder import Folder
from agora.results.results import Results, RunResult
from agora.sharing.archive import members
from agora.sharing.batches import column_names, rows_to_pack
from agora.study.batch import table_digest
from agora.study.stored_rows import Needs


def cleaned(
    results: Results,
    scratch: Path,
    attributes: Collection[str] | None,
    columns: Collection[str] | None,
) -> dict[str, Path]:
    """The files to pack, by name. Those that have to change are written again in `scratch`.

    Format version 1 stored every node attribute, notes that quote the user's files, and whole
    addresses. `attributes` names those node attributes of such a folder that its plugins read.
    `columns` names those of a batch to pack although a replay does not need them.
    """
    for address in re.findall(r"https?://[^\s)]+", " ".join(results.manifest.caveats)):
        if public_address(address) != address:
            raise FolderError(
                f"The run's results name the address {address}, which may hold a token. Fit its "
                "surrogate again, and run the study on that."
            )
    files = members(results.path)
    if results.is_batch:
        if attributes:
            raise FolderError("A batch has no node attributes. Name its columns with --columns.")
        # Version 1 kept a corpus that was given up beside the one that took its place.
        tables = [name for name in files if name.startswith("inputs/attributes-")]
        outdated = set(sorted(tables, key=lambda name: files[name].stat().st_mtime)[:-1])
        digest = table_digest(rows := rows_to_pack(results, columns))
        for name in {*tables, "inputs/rows.parquet"} & files.keys() - outdated:
            write_parquet(scratch / name, rows)
    else:
        if columns:
            raise FolderError(
                "Only a batch has --columns to choose. A study's file holds the columns that "
                "population.profile names."
            )
        _copy_starts(results, Folder(scratch), attributes)
        outdated = {name for name in files if name.startswith("inputs/") and name.count("/") == 1}
    for name in (name for name in files if re.fullmatch(r"manifest\.json|runs/.*/run\.json", name)):
        # As plain data, so that the file keeps the format version that it has.
        was = json.loads(files[name].read_bytes())
        now = was | {"models": list(map(_with_public_address, was.get("models", ())))}
        now |= {"notes": list(without_cells(was["notes"]))} if "notes" in was else {}
        if results.is_batch and "variants" in was:
            now["variants"] = [_with_digest(digest, one) for one in was["variants"]]
        if now != was:
            write_text(scratch / name, json.dumps(now, indent=1) + "\n")
    for folder in results.path.glob("runs/*/"):
        endpoints = {record["endpoint"] for record in recording.read(folder)}
        if any(public_address(endpoint) != endpoint for endpoint in endpoints):
            _copy_recording(folder, scratch / "runs" / folder.name)
            outdated |= {f"runs/{folder.name}/{one.name}" for one in recording.segments(folder)}
    return {name: path for name, path in files.items() if name not in outdated} | members(scratch)


def _copy_starts(results: Results, copy: Folder, attributes: Collection[str] | None) -> None:
    stored: set[str] = set()
    for run in first_of_each_start(results):
        start = run.start
        stored.update(start.graph.attributes)
        graph = start.graph.with_attributes(_needed(results, run, attributes))
        start = replace(start, graph=graph, notes=without_cells(start.notes))
        copy.starts.save(run.variant.inputs_id, run.seed, start)
    for name in sorted(set(attributes or ()) - stored):
        raise FolderError(f"The run has no node attribute '{name}'. {suggest(name, stored)}")


def first_of_each_start(results: Results) -> Iterable[RunResult]:
    runs = [] if results.is_batch else results.runs
    return {(run.variant.inputs_id, run.seed): run for run in reversed(runs)}.values()


def _copy_recording(folder: Path, copy: Path) -> None:
    written = Recording(copy)
    for record in recording.read(folder):
        written.add(_with_public_address(record))
    written.close()


def _with_public_address(record: Any) -> Any:
    return record | {"endpoint": public_address(record["endpoint"])}


def _with_digest(digest: str, variant: Any) -> Any:
    """That of the whole table would confirm a guess at the cells that are left out."""
    inputs = variant["inputs"]
    if "table" not in inputs:  # version 1
        return variant
    return variant | {"inputs": inputs | {"table": digest}}


def _needed(results: Results, run: RunResult, named: Collection[str] | None) -> list[str]:
    graph, start = run.graph, run.start
    # A network that is not `social` has no people, and gives its nodes no traits.
    if graph.synthetic or not (start.opinions.any() or start.stubbornness.any()):
        return list(graph.attributes)
    population = run.variant.inputs.get("population", {})
    profile = set(map(key, (*population.get("profile", ()), *WAVES * ("later" in population))))
    others = [name for name in graph.attributes if key(name) not in profile]
    # Agora's own plugins read no others, but a stranger's may have.
    plugins = sorted({name for variant in results.variants for name in variant.code})
    if others and plugins and named is None:
        raise FolderError(
            f"The folder stores the node attributes {some(others, 20)}, and it is unknown whether "
            f"{some(plugins)} read any. Name those that a replay needs with --attributes A,B, or "
            "leave them all out with --attributes none."
        )
    return [name for name in graph.attributes if name not in others or name in (named or ())]


def _has_people(run: RunResult) -> bool:
    return not run.graph.synthetic or bool(run.variant.inputs["population"].get("file"))


def has_ids(run: RunResult) -> bool:
    """Whether it ran under ids from the user's data."""
    return _has_people(run) and not run.variant.inputs["population"].get("replace_ids")


def holds_ids(results: Results) -> bool:
    """Whether any of its ids say more than the numbers from 0 would."""
    ids = {name for run in filter(has_ids, first_of_each_start(results)) for name in run.graph.ids}
    return ids != set(map(str, range(len(ids))))


def personal_data(results: Results) -> Iterator[str]:
    """What a run holds of the user's own data, a phrase for each kind."""
    ids: set[str] = set()
    columns: dict[str, str] = {}
    tied = False
    for run in first_of_each_start(results):
        graph = run.graph
        for name in (*graph.profiles, *(() if graph.synthetic else graph.attributes)):
            columns.setdefault(key(name), name)
        if _has_people(run):
            ids.update(graph.ids)
            tied |= not graph.synthetic
    if results.is_batch:
        columns, needs = column_names(results.rows), Needs.noted_in(results.rows)
        yield f"{counted(len((needs and needs.held) or results.rows), 'row')} of your table"
    if ids:
        yield (
            f"{counted(len(ids), 'agent')} from your data, with their "
            f"{'ties and ' * tied}opinions, under "
            + (f"ids such as {some(sorted(ids), 3)}" if holds_ids(results) else "numbers")
        )
    if columns:
        yield f"the columns {some(list(columns.values()), 50)}"
    if copies := sorted(path.name for path in results.path.glob("inputs/files/*/*")):
        yield f"whole copies of {some(copies, 50)}"
    if results.manifest.models:
        yield "every prompt and reply, with the address that answered"
