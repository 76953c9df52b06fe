"""Runs a simulation on the executor that suits it. Both give the same bytes."""

from agora.engine.arrays import ArrayExecutor
from agora.engine.dataflow import DataflowExecutor, Part
from agora.engine.eager import first_error
from agora.engine.setup import kinds_in_use
from agora.engine.simulation import Simulation


async def execute(simulation: Simulation) -> None:
    parts = map(Part, kinds_in_use(simulation.world))
    if any(part.starts or part.writes or part.reads for part in parts):
        with first_error():
            await DataflowExecutor(simulation).run()
    else:
        await ArrayExecutor(simulation).run()
