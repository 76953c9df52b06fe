"""A copy of a run in which numbers stand in for the agents' ids.

An id is part of each call's key, and a key is a hash that would confirm a guessed id. A recording
lacks what else went into its keys, so each run is replayed to work out the new ones.
"""

import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from agora.errors import FolderError, MismatchError, MissingReplyError, StudyError
from agora.llm import journal, recording
from agora.llm.asker import Asker
from agora.llm.options import Options
from agora.llm.pool import Pool, Source
from agora.llm.readings import Entry, is_entry
from agora.llm.recording import Recording
from agora.protocols import Question
from agora.results import format1
from agora.results.files import write_parquet, write_text
from agora.results.results import Results, RunResult
from agora.results.stored import study_of
from agora.runner.display import Display
from agora.runner.event_loop import run_to_end
from agora.runner.replay import replay
from agora.runner.simulate import simulate
from agora.sharing.archive import members
from agora.sharing.privacy import first_of_each_start, has_ids
from agora.study import yaml
from agora.study.changes import strings
from agora.study.scenario import Scenario

Numbers = Mapping[str, str]


def renumbered(files: Mapping[str, Path], scratch: Path) -> dict[str, Path]:
    """The files of a run that has been seen to replay under the numbers."""
    for name, path in files.items():
        (copy := scratch / "run" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    results = Results(scratch / "run")
    if results.is_batch:
        raise FolderError("A batch has rows and no agents, so there are no ids to replace.")
    starts = list(filter(has_ids, first_of_each_start(results)))
    ids = dict.fromkeys(name for run in starts for name in run.graph.ids)
    numbers = {name: str(number) for number, name in enumerate(ids)}
    _refuse_named(results.path / "study.yaml", numbers)
    scenarios = {variant.id: variant.scenario for variant in study_of(results).variants}
    for run in filter(has_ids, results.runs):
        if recording.segments(run.path):
            _rekey(run, scenarios[run.variant.id], numbers, scratch / run.path.name)
        table = run.table("agents")
        column = pa.array([numbers[name] for name in run.graph.ids], pa.string())
        table = table.set_column(table.column_names.index("id"), "id", column)
        write_parquet(run.path / "agents.parquet", table)
    for run in starts:
        graph = replace(run.graph, ids=np.array([numbers[one] for one in run.graph.ids], object))
        results.folder.starts.save(run.variant.inputs_id, run.seed, replace(run.start, graph=graph))
    # What was paid for in a run that the study then dropped is no part of its results.
    for folder in set(results.path.glob("runs/*/")) - {run.path for run in results.runs}:
        shutil.rmtree(folder)
    try:
        again = Results(results.path)
        replay(again, scratch / "replay", Options(), Display(quiet=True), report=False)
    except (MismatchError, MissingReplyError, StudyError):
        raise FolderError(
            "With numbers in place of its ids, the run does not give the same results: its "
            "settings or prompts name the ids, or its random draws are named after them, as a "
            "filter's or a feed's are. A file that reproduced those draws would let anyone test a "
            "guessed id. Pack it with its ids, or run it again with --set "
            "population.replace_ids=true and a new --out, and pack that folder. A model's replies "
            "are then paid for again; `agora estimate` gives their cost."
        ) from None
    return members(results.path)


def _refuse_named(study: Path, numbers: Numbers) -> None:
    """The study file is packed as it is, with the conditions that were left out of the run."""
    texts = strings(yaml.parse(study.read_bytes(), study.name)) if study.exists() else ()
    for name in (text for text in texts if numbers.get(text, text) != text):
        raise FolderError(
            f"The study names the agent '{name}', so its id would stay in the file. Pack it with "
            "its ids, or run it again with a new --out and without naming any agent."
        )


def _draw_with(numbers: Numbers, draw: list[Any]) -> list[Any]:
    """The built-in channels name a step after its author, as in "Ana#3"."""
    seed, agent, plugin, hook, step, *rest = draw
    author, mark, nth = step.rpartition("#")
    step = numbers.get(author, author) + mark + nth
    return [seed, numbers.get(agent, agent), plugin, hook, step, *rest]


def _rekey(run: RunResult, scenario: Scenario, numbers: Numbers, scratch: Path) -> None:
    sampled: dict[str, str] = {}
    unsampled: set[str] = set()

    class Rekeying(Asker):
        def key(self, source: Source, question: Question, prompt: str, draw: list[object]) -> str:
            key = super().key(source, question, prompt, draw)
            if question.sampled:
                sampled[key] = super().key(source, question, prompt, _draw_with(numbers, draw))
            else:
                unsampled.add(key)
            return key

    scratch.mkdir()
    format1.carry_over(run.path, scratch)
    for path in recording.files(run.path):
        path.replace(scratch / path.name)
    old, new = Recording(scratch), Recording(run.path)
    # Before the replay adds any.
    entries: list[Entry] = list(journal.read(scratch, "readings", is_entry))
    pool = Pool(Options(offline=True, max_unreadable=1), use_cache=False)
    asker = Rekeying(pool, scenario.provider, scenario.new_templates(), old, run.variant.label)
    run_to_end(simulate(scenario, run.start, run.seed, scratch, asker))
    old.close()
    for record in recording.read(scratch):
        if (key := record["key"]) in sampled or key in unsampled:
            if "draw" in record:
                record["draw"] = _draw_with(numbers, record["draw"])
            new.add({**record, "key": sampled.get(key, key)})
    # The reading of an unsampled reply has a checksum of who asked, so it is left to be made anew.
    for entry in (entry for entry in entries if entry["key"] in sampled):
        new.add_reading({**entry, "key": sampled[entry["key"]]})
    new.close()
    # The outcome tells lost questions apart by the start of their keys.
    starts = {key[:8]: now[:8] for key, now in sampled.items()}
    text = (outcome := run.path / "run.json").read_text(encoding="utf-8")
    write_text(outcome, re.sub(r'(?<=")[0-9a-f]{8}(?=")', lambda m: starts.get(m[0], m[0]), text))
