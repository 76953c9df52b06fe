"""One run, from its start to its tables, in whichever process computes it."""

from collections.abc import Callable
from pathlib import Path

from agora.core.graph import Start
from agora.engine.execute import execute
from agora.engine.setup import set_up
from agora.engine.simulation import Simulation
from agora.llm.asker import Asker
from agora.protocols import defines
from agora.results.manifest import Outcome
from agora.results.writer import RunWriter
from agora.study.scenario import Scenario


async def simulate(
    scenario: Scenario,
    start: Start,
    seed: int,
    path: Path,
    asker: Asker,
    advanced: Callable[[int], None] = lambda step: None,
    *,
    live: bool = False,
) -> Outcome:
    """Writes the run's tables in `path`. A `live` run may have to wait for a model."""
    world, stand_in = set_up(scenario, start, seed)
    writer = RunWriter(path)
    simulation = Simulation(scenario, world, seed, asker, writer, advanced)
    try:
        await execute(simulation, overlap=live)
        writer.timeline(world, simulation.planner.event_posts, simulation.step)
        writer.finish(world)
    finally:
        writer.abandon()
    return Outcome(
        revision=1,
        steps=scenario.steps,
        read_out=simulation.read_out,
        summary=dict(simulation.summary),
        stand_in=stand_in,
        posts=simulation.post_count,
        to_followers=simulation.history is None and not defines(scenario.channel, "deliver"),
        by_model=asker.meter.by_model,
        **asker.outcome(),
    )
