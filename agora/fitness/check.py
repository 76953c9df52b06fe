"""Is this model fit to be an agent, with this study's prompts and topic?"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agora.api import prepare
from agora.core.settings import plugins_in, written
from agora.errors import CostError, FolderError, StudyError
from agora.fitness import probes
from agora.fitness.measures import measure
from agora.fitness.page import SUMMARY, write_check
from agora.fitness.verdict import Verdict
from agora.llm.asker import Asker
from agora.llm.options import Options
from agora.llm.pool import Pool
from agora.llm.recording import Record
from agora.llm.tally import dollars
from agora.llm.templates import Templates
from agora.protocols import Provider, defines
from agora.results.files import disk_errors
from agora.runner.background import run_to_end
from agora.runner.display import Display
from agora.runner.runs import Progress
from agora.study.load import Source
from agora.study.scenario import Scenario
from agora.study.study import Study, digest, slug

DEFAULT_CAP = 1.0
_PROBED = ("provider", "topic", "agent", "updater", "scorer", "prompts")


class _Unrecorded:
    """A check is not replayed, so its replies are kept in the cache alone."""

    def take(self, key: str) -> Record | None: ...
    def add(self, record: Record) -> None: ...


def check(
    study: Source = "demo",
    *,
    mirror: str | None = None,
    out: str | Path | None = None,
    quiet: bool = False,
    **settings: Any,
) -> Verdict:
    """Probe a model with a study's own agent, updater, prompts and topic.

    The settings are those of `agora.run`. `mirror` is the topic turned around, by default
    "opposition to TOPIC". An unfit model raises nothing: look at the verdict's `passed`.
    """
    loaded, _, options = prepare(study, None, settings)
    display = Display(quiet=quiet)
    scenario, provider = _probed(loaded, display)
    model, mirror = str(provider.identity()["model"]), mirror or f"opposition to {scenario.topic}"
    name = f"{slug(model.rpartition('/')[2])}-{digest([_set_up(scenario), mirror])[:8]}"
    folder = Path(out).expanduser() if out else Path("checks", name)
    with disk_errors(), TemporaryDirectory(prefix="agora-") as scratch:
        if folder.is_file() or (any(folder.glob("[!.]*")) and not (folder / SUMMARY).is_file()):
            raise FolderError(f"{folder} holds other files. Choose a new or empty --out.")
        pool = Pool(_for_a_check(options, scenario), Path(scratch, "spent.txt"))
        templates, nowhere = Templates(scenario.templates), _Unrecorded()
        asker = Asker(
            pool, provider, templates, nowhere, label="a check", rank=0, siblings=nowhere.take
        )
        try:
            evidence = _gather(scenario, mirror, asker, pool, display)
        except CostError:
            raise CostError(
                f"The check has spent {dollars(pool.budget.spent)}, and could pass its cap. Run it "
                "again with a higher --max-cost; the replies so far are cached."
            ) from None
        usage = asker.meter.usage
        measures = measure(evidence, usage, asker.examples)
        verdict = Verdict(model, scenario.topic, mirror, measures, evidence, usage, folder)
        write_check(verdict)
    return verdict


def _set_up(scenario: Scenario) -> dict[str, Any]:
    return {key: written(getattr(scenario, key)) for key in _PROBED}


def _probed(study: Study, display: Display) -> tuple[Scenario, Provider]:
    """The study's first set-up in which a model writes or reads."""
    with_model = [(v, p) for v in study.variants if (p := v.scenario.provider) is not None]
    if not with_model:
        raise StudyError("Name the model to check with --provider.")
    usable = [
        (variant, provider)
        for variant, provider in with_model
        if defines(variant.scenario.updater, "update")
        or (defines(variant.scenario.agent, "post") and variant.scenario.scorer is not None)
    ]
    if not usable:
        raise StudyError(
            "In this study no model reads posts, so there is nothing to check. Check a study with "
            "a language updater, such as demo."
        )
    variant, provider = usable[0]
    first, others = _set_up(variant.scenario), [_set_up(one.scenario) for one, _ in usable]
    if varied := [key for key in _PROBED if any(other[key] != first[key] for other in others)]:
        display.note(
            f"The study varies its {' and '.join(varied)}. This checks {variant.label} alone; "
            "choose another with --only or --set."
        )
    return variant.scenario.model_copy(update={"interventions": {}, "metrics": {}}), provider


def _for_a_check(options: Options, scenario: Scenario) -> Options:
    """Unreadable replies are a finding here, not a reason to stop."""
    providers = [plugin for plugin in plugins_in(scenario) if isinstance(plugin, Provider)]
    for provider in [] if options.offline else providers:
        provider.ready()
        if options.max_cost is not None and provider.price() is None:
            raise CostError(
                f"The price of {provider.identity()['model']} is unknown, so no cap can hold. Give "
                "it in dollars a million tokens: --set 'provider.cost={input: 1, output: 4}'."
            )
    cap = DEFAULT_CAP if options.max_cost is None else options.max_cost
    return options.model_copy(update={"max_cost": cap, "max_unreadable": 1.0})


def _gather(
    scenario: Scenario, mirror: str, asker: Asker, pool: Pool, display: Display
) -> probes.Evidence:
    bench = probes.Bench(scenario, asker)
    mirrored = probes.Bench(scenario.model_copy(update={"topic": mirror}), asker)
    progress = Progress(runs=1, runs_done=0, steps=probes.size(bench))

    async def work() -> probes.Evidence:
        try:
            return await probes.probe(bench, mirrored)
        finally:
            await pool.close()

    with display.following("check", progress, pool) as refresh:

        def tick() -> None:
            progress.steps_done = bench.done + mirrored.done
            refresh()

        return run_to_end(work(), tick)
