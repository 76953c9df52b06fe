"""The control that tells a scorer's error from real inefficiency.

A language agent's opinion is the score of a text, and even its opening text scores away from its
intrinsic opinion. The control plays a run again with cost-minimizing agents only, and adds each
language agent's opening error to its every opinion. What PoA that gives needs no language.
"""

from typing import NamedTuple

import numpy as np

from agora import Floats, Random, RunResult

from .game import Game
from .nearest import Nearest


class Control(NamedTuple):
    #: For each language agent, the score of its opening text minus its intrinsic opinion.
    errors: Floats
    #: NaN for a run that has more in it than the two types of agent on a rewiring network.
    poa: float


def control(run: RunResult) -> Control:
    agents, scenario = run.table("agents"), run.variant.scenario
    intrinsic, rho = agents["intrinsic"].to_numpy(), agents["stubbornness"].to_numpy()
    speaks = agents["agent_type"].to_numpy() == "persona"
    errors = (run.opinions_at(0) - intrinsic) * speaks
    settings = dict(scenario["channel"])
    plain = all(one["type"] == "mix" for one in scenario["interventions"].values())
    if settings.pop("type") != "nearest" or not plain:
        return Control(errors[speaks], np.nan)

    channel, ties, opinions = Nearest(**settings), run.graph.ties, intrinsic + errors
    everyone = np.ones(ties.size, dtype=np.bool_)
    for step in range(1, run.outcome.read_out + 1):
        best = Game(ties, intrinsic, rho * channel.k, everyone).best_responses(opinions)
        opinions = np.clip(best + errors, -1, 1)
        ties = channel.ties_for(opinions, intrinsic, Random(run.seed, "nearest", "rewire", step))
    return Control(errors[speaks], Game.on(ties, intrinsic, rho).price_of_anarchy(opinions).poa)
