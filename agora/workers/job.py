"""One run, from its stored start to its tables, wherever it is computed."""

from collections.abc import Callable
from typing import NamedTuple, Self

from agora.engine.execute import execute
from agora.engine.setup import set_up
from agora.engine.simulation import Simulation
from agora.llm.asker import Asker
from agora.protocols import defines
from agora.results.folder import Folder
from agora.results.manifest import Outcome
from agora.results.writer import RunWriter
from agora.study.scenario import Scenario
from agora.study.study import Run, digest


class Job(NamedTuple):
    variant: str
    seed: int
    inputs: str

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.variant.id, run.seed, digest(run.variant.inputs))


async def perform(
    job: Job, scenario: Scenario, folder: Folder, asker: Asker, advanced: Callable[[int], None]
) -> Outcome:
    start = folder.starts.load(job.inputs, job.seed)
    world, stand_in = set_up(scenario, start, job.seed)
    writer = RunWriter(folder.run(job.variant, job.seed))
    simulation = Simulation(scenario, world, job.seed, asker, writer, advanced)
    try:
        await execute(simulation)
        folder.starts.keep_communities(start.graph)
        writer.finish(world)
    finally:
        writer.abandon()
    return Outcome(
        steps=scenario.steps,
        read_out=simulation.read_out,
        summary=dict(simulation.summary),
        stand_in=stand_in,
        posts=simulation.planner.posts,
        to_followers=not defines(scenario.channel, "deliver"),
        usage=asker.meter.usage,
        models=asker.meter.served,
        examples=asker.examples,
        prompts=dict(sorted(asker.templates.used.items())),
    )
