"""A search from its study to its page, in a folder that it can go on in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from rich.console import Console

import agora
from agora import (
    FolderError,
    Intervention,
    Scenario,
    StudyError,
    Updater,
    first_problem,
    suggest,
    written,
)

from .. import surrogates
from ..manipulation.manipulators import Manipulators
from . import inputs
from .digests import digest
from .objective import Goal, Objective
from .plan import Plan
from .planning import Searcher
from .result import ATTACK, BASELINE, Search
from .work import Work

Source = str | Path | Mapping[str, Any]

_MARKER = "search.txt"


def one_of(option: str, value: str, known: Sequence[str]) -> str:
    if value not in known:
        raise StudyError(f"--{option} cannot be '{value}'. {suggest(value, known)}")
    return value


@dataclass
class SearchRunner:
    kind: str
    scenario: Scenario
    start: agora.Start
    notes: list[str]
    #: The labels of the interventions that the baseline lacks.
    searched: list[str]
    #: Interventions that only a pick brings in.
    added: dict[str, Intervention]
    surrogate: Path | None
    seeds: list[int]
    calls: int | None
    out: str | Path | None
    quiet: bool
    options: dict[str, Any]

    @classmethod
    def of(
        cls, kind: str, study: Source, wanted: list[str], settings: dict[str, Any]
    ) -> "SearchRunner":
        given = {key: value for key, value in settings.items() if value is not None}
        own = {key: given.pop(key, None) for key in ("calls", "out")}
        seeds, quiet = inputs.fresh_seeds(given.pop("seeds", 10)), given.pop("quiet", False)
        on_calls = signature(agora.with_call_options(lambda: None)).parameters
        options = {key: given.pop(key) for key in on_calls if key in given and key != "set"}
        # Beside a model, a surrogate serves the search alone.
        surrogate = given.pop("surrogate", None)
        scenarios = agora.scenarios(study, **given)
        label = inputs.chosen(scenarios, wanted)
        if surrogate and scenarios[label].provider is None:
            scenarios, surrogate = agora.scenarios(study, surrogate=surrogate, **given), None
        scenario = scenarios[label]
        if any(
            map(inputs.has_own_model, (scenario.agent, scenario.updater, scenario.interventions))
        ):
            raise StudyError(
                f"A search goes by a surrogate of one model, and plugins of '{label}' name their "
                "own. Name the model with --provider alone, or use the selector `optimal`."
            )
        start = agora.start_of(scenario, inputs.SEED)
        notes = [f"The settings are those of '{label}'."] * (len(scenarios) > 1) + [*start.notes]
        notes += ["A search leaves the study's polls out."] * bool(scenario.polls)
        attackers = inputs.labelled(scenario, Manipulators)
        unpolled: dict[str, Any] = scenario.own | {"polls": {}}
        runner = cls(
            kind=kind,
            scenario=Scenario.model_construct(**unpolled),
            start=start,
            notes=notes,
            searched=[attackers or "manipulators"],
            added={},
            surrogate=surrogate and Path(surrogate).expanduser().absolute(),
            seeds=seeds,
            quiet=quiet,
            options=options,
            **own,
        )
        if attackers is None:
            runner.put("manipulators", attack := Manipulators())
            if kind == "defence":
                runner.notes.append(
                    f"The study has no attack, so the search adds {attack.budget} manipulators, "
                    f"chosen by {written(attack.strategy)['type']}."
                )
        if runner.calls is not None and (surrogate or not runner.asks_a_model):
            raise StudyError("--calls is the size of a model's probe, and this search makes none.")
        return runner

    def put(self, label: str, one: Intervention) -> None:
        interventions = {**self.scenario.interventions, label: one}
        self.scenario = self.scenario.model_copy(update={"interventions": interventions})

    @property
    def asks_a_model(self) -> bool:
        return self.scenario.provider is not None and bool(self.scenario.text_readers)

    def run(
        self, search: Callable[[Searcher], Plan], name: str, goal: Goal, own_sides: bool, about: Any
    ) -> Search:
        one_of("goal", goal, ("raise", "lower"))
        bare = self.scenario.model_copy(update={"interventions": {}})
        objective = Objective.named(name, goal, bare, agora.set_up(bare, self.start, inputs.SEED))
        if objective.metric not in (metrics := self.scenario.metrics).values():
            metrics = {**metrics, written(objective.metric)["type"]: objective.metric}
            self.scenario = self.scenario.model_copy(update={"metrics": metrics})
        asked = [self.kind, objective.name, goal, own_sides, about, self.surrogate, self.calls]
        key = digest([asked, self.scenario.own, inputs.start_digest(self.start)])
        folder = agora.OutputFolder(self.out or f"runs/{self.kind}-{key[:8]}", marker=_MARKER)
        path = folder.path.resolve()
        console = Console(stderr=True, quiet=self.quiet, highlight=False, markup=False, emoji=False)
        for note in self.notes:
            console.print(agora.printable(note), style="dim", soft_wrap=True)
        if self.asks_a_model and not self.options.get("offline"):
            assert self.scenario.provider
            self.scenario.provider.ready()

        with folder.claimed(), agora.Session.joined(**self.options) as session:
            if folder.started and (path / _MARKER).read_text(encoding="utf-8").strip() != key:
                raise FolderError(f"{folder.path} holds another search. Choose a new --out.")
            with agora.replacing(path / _MARKER) as draft:
                draft.write_text(f"{key}\n", encoding="utf-8")
            files = inputs.write_start(self.start, path)
            # The search takes the agents as the study file will give them.
            [written_down] = agora.scenarios(files).values()
            start = agora.start_of(written_down)
            # The user has the notes on their own inputs, and needs none on these copies.
            session.notes_shown.update(start.notes)
            numeric = self._numeric(path)
            if not (stored := path / "plan.json").exists():
                work = Work(session, path / "simulations.jsonl", console)
                with work.live:
                    plan = search(Searcher(numeric, start, objective, own_sides, work))
                with agora.replacing(stored) as draft:
                    draft.write_text(plan.model_dump_json(indent=1), encoding="utf-8")
            try:
                plan = Plan.model_validate_json(stored.read_bytes())
            except ValidationError:
                raise FolderError(f"{stored} is damaged. Delete it to search again.") from None
            study = inputs.write_study(self._study(plan, files, objective), path)
            # Given outright, a provider may name a model that lies outside the folder.
            given: dict[str, Any] = self.options | {
                "provider": self.scenario.provider,
                "quiet": self.quiet,
            }
            results = agora.run(study, out=path / "confirmation", report=False, **given)
            rule = written(numeric.updater.stand_in())["type"]
            caveats = [one.text for one in [numeric.updater.caveat()] if one and self.asks_a_model]
            found = Search(folder.path, plan, results, objective, rule, [*self.notes, *caveats])
            from .page import write_result

            write_result(found)
        return found

    def _numeric(self, path: Path) -> Scenario:
        """The scenario with a surrogate in the place of any model, which is probed for it."""
        scenario = self.scenario
        if not self.asks_a_model:
            return scenario.model_copy(
                update={"provider": None, "agent": scenario.agent.stand_in()}
            )
        every = scenario.model_copy(
            update={"interventions": {**self.added, **scenario.interventions}}
        )
        if (file := self.surrogate) is None:
            every.without_model(Updater.model_validate("pull"))  # meet any fault before paying
            design: dict[str, Any] = self.options | {
                "calls": self.calls,
                "folder": path / "probe",
                "quiet": self.quiet,
            }
            file, study = path / "surrogate.json", written(inputs.settings_of(every))
            surrogates.fit(study, file, **design)
        try:
            rule = Updater.model_validate({"type": "surrogate", "file": file})
        except ValidationError as error:
            raise StudyError(first_problem(error)[1]) from error
        return every.without_model(rule).model_copy(
            update={"interventions": scenario.interventions}
        )

    def _study(self, plan: Plan, files: dict[str, Any], objective: Objective) -> dict[str, Any]:
        settings = inputs.settings_of(self.scenario)
        others = {k: v for k, v in settings.pop("interventions").items() if k not in self.searched}
        conditions: dict[str, Any] = {BASELINE: {}}
        extends = {"extends": ATTACK} if plan.attack else {}
        if plan.attack:
            conditions[ATTACK] = {"interventions": plan.attack}
        for name, one in plan.strategies.items():
            conditions[name] = extends | {"interventions": one.interventions}
        return {
            "name": f"search for {'a defence' if plan.attack else 'an attack'}",
            "description": f"A local optimum of {objective.name}, beside the heuristics.",
            "seeds": self.seeds,
            "measure_every": max(1, self.scenario.steps // 20),
            "snapshot_every": max(1, self.scenario.steps // 20),
            **settings,
            **files,
            **({"interventions": others} if others else {}),
            "conditions": conditions,
        }
