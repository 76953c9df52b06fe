"""The searches themselves, up to the strategies that are then confirmed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import agora
from agora import Scenario, Start, StudyError

from ..manipulation.manipulators import Manipulators
from ..manipulation.moderators import Moderators
from .game import Game, Reply
from .heuristics import Everyone, assigned, heuristics
from .inputs import SEED, labelled
from .objective import Objective
from .options import Accounts, Levels, NewTies, Options, Picks
from .plan import WINNER, Plan, Strategy
from .problem import Predictor, Problem
from .quadratic import Quadratic
from .simulated import Simulated
from .solving import solve
from .work import Work

_POINTS_OF_A_CURVE = 10


@dataclass
class Searcher:
    #: It asks no model, and has manipulators.
    scenario: Scenario
    start: Start
    #: The attacker's.
    objective: Objective
    own_sides: bool
    work: Work

    @property
    def _manipulators(self) -> tuple[str, Manipulators]:
        label = labelled(self.scenario, Manipulators)
        assert label
        found = self.scenario.interventions[label]
        assert isinstance(found, Manipulators)
        return label, found

    def _with(self, interventions: Any, *leave_out: str) -> Scenario:
        every = {**self.scenario.interventions, **interventions}
        kept = {label: one for label, one in every.items() if label not in leave_out}
        return self.scenario.model_copy(update={"interventions": kept})

    def _attacking(self, scenario: Scenario) -> Problem:
        """Any account that has no other role can be taken."""
        (label, manipulators), graph = self._manipulators, self.start.graph
        nobody = np.zeros(0, np.int64)
        options = Accounts(graph, label, manipulators, "strategy", nobody, nobody)
        problem = Problem(scenario, self.start, SEED, self.objective, options)
        users = problem.set_up(())[1].with_all_roles.ordinary
        agents, sides = np.tile(users, 2), np.repeat([1, -1], len(users))
        kept = ~(self.own_sides & (sides * self.start.opinions[agents] < 0))
        return problem._replace(options=replace(options, agents=agents[kept], sides=sides[kept]))

    def _best(self, predictor: Predictor, budget: int, rivals: Sequence[Picks] = ()) -> Picks:
        """A pick that would only do harm is left out."""
        if not (picks := solve(predictor, budget, rivals)):
            raise StudyError("There is nothing to choose from: no agent or tie is left.")
        gains = predictor.gains([picks[:size] for size in range(1, len(picks) + 1)])
        return picks[: gains.argmax() + 1]

    def _plan(self, predictor: Predictor, found: dict[str, Picks], **rest: Any) -> Plan:
        self.work.begin("Predicting effects")
        options, unbiased, strategies = predictor.problem.options, self.work.unbiased(predictor), {}
        for name, picks in found.items():
            points = len(picks) if name == WINNER else _POINTS_OF_A_CURVE
            sizes = np.unique(np.linspace(1, len(picks), points).round()).astype(int).tolist()
            curve = dict(zip(sizes, unbiased.gains([picks[:n] for n in sizes]), strict=True))
            strategies[name] = Strategy(
                interventions=options.written(picks), curve=curve, predicted=curve[len(picks)]
            )
        kinds = {Simulated: "simulation", Quadratic: "exact"}
        return Plan(
            picks=list(map(options.describe, found[WINNER])),
            strategies=strategies,
            method=kinds.get(type(predictor), "closed form"),
            candidates=self.work.tried,
            simulations=self.work.runs,
            **rest,
        )

    def attack(self) -> Plan:
        self.work.begin("Searching for an attack")
        problem, budget = self._attacking(self.scenario), self._manipulators[1].budget
        predictor, rivals = self.work.predictor(problem), heuristics(problem, budget)
        return self._plan(
            predictor, {WINNER: self._best(predictor, budget, [*rivals.values()])} | rivals
        )

    def defence(self, by: Moderators | Levels | None, budget: int, *, replies: bool) -> Plan:
        """By these moderators or settings, or else by ties."""
        label = labelled(self.scenario, Moderators) if isinstance(by, Moderators) else None
        attacking = self._attacking(undefended := self._with({}, label or ""))
        accounts = attacking.options
        assert isinstance(accounts, Accounts)
        if replies:
            self.work.begin("Searching for an attack")
            attack = self._best(self.work.predictor(attacking), self._manipulators[1].budget)
        else:
            attack = tuple(map(accounts.option, *assigned(attacking)))
        attacked = self._with(accounts.interventions(attack), label or "")
        # An attacker who replies holds no account yet, so the defence may take any.
        before = self._with(accounts.interventions(() if replies else attack), label or "")
        options = self._defences(before, by, label)
        opposed = replace(self.objective, sign=-self.objective.sign)
        problem = Problem(attacked, self.start, SEED, opposed, options)

        self.work.begin("Searching for a defence")
        predictor, rivals = self.work.predictor(problem), heuristics(problem, budget)
        found = {WINNER: self._best(predictor, budget, [*rivals.values()])} | rivals
        about = {"attack": accounts.written(attack), "attackers": [*map(accounts.describe, attack)]}
        if not replies:
            return self._plan(predictor, found, **about)

        def reply(defence: Picks) -> Reply:
            interventions = {**undefended.interventions, **options.interventions(defence)}
            problem = self._attacking(
                undefended.model_copy(update={"interventions": interventions})
            )
            assert isinstance(problem.options, Accounts)
            return problem.options, self._best(
                self.work.predictor(problem), self._manipulators[1].budget
            )

        game = Game(attacking, predictor, (accounts, attack), reply, self.work)
        found[WINNER] = game.best_defence(budget, list(found.values()))
        plan = self._plan(predictor, found, **about)
        strategies = {name: game.answered(plan.strategies[name], found[name]) for name in found}
        counts = {"candidates": self.work.tried, "simulations": self.work.runs}
        return plan.model_copy(update={"strategies": strategies, **counts})

    def _defences(
        self, attacked: Scenario, by: Moderators | Levels | None, label: str | None
    ) -> Options:
        if isinstance(by, Levels):
            return by
        if by is None:
            return NewTies(agora.set_up(attacked, self.start, SEED).at(attacked.steps))
        options = Accounts(self.start.graph, str(label), by, "strategy", np.zeros(0, np.int64))
        problem = Problem(attacked, self.start, SEED, self.objective, options)
        return replace(options, agents=assigned(problem, strategy=Everyone(), budget=1)[0])
