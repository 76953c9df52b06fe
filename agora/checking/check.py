"""Is this model fit to be an agent, with this study's prompts and topic?"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agora.api import prepare
from agora.checking import probes
from agora.checking.measures import measure
from agora.checking.page import SUMMARY, write_check
from agora.checking.verdict import Verdict
from agora.core.files import digest_of
from agora.core.graph import Start
from agora.core.settings import plugins_in, written
from agora.errors import CostError, StudyError
from agora.inputs.population import Population
from agora.llm.asker import Asker, Unrecorded
from agora.llm.tally import dollars
from agora.protocols import Provider, defines, own_provider
from agora.results.output import OutputFolder
from agora.runner.consent import no_cap_holds
from agora.runner.display import Display
from agora.runner.in_memory import start_of
from agora.runner.progress import Progress
from agora.runner.session import Session, capped, session_for
from agora.study.load import Source
from agora.study.scenario import RunSettings, Scenario
from agora.study.study import Study, digest, slug

DEFAULT_CAP = 1.0
_PROBED = ("provider", "topic", "agent", "updater", "scorer", "language", "paraphrase", "prompts")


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
    if mirror is None and not scenario.language.startswith("en"):
        raise StudyError("Give the topic turned around, in the study's language, with --mirror.")
    people = start_of(scenario) if _profiled(scenario) else None
    model, mirror = _name(provider), mirror or f"opposition to {scenario.topic}"
    name = f"{slug(model.rpartition('/')[2])}-{digest([_set_up(scenario), mirror])[:8]}"
    folder = Path(out).expanduser() if out else Path("checks", name)

    # The calls are few, so a model of unknown price may be asked unless the user has set a cap.
    for one in [] if options.offline else plugins_in(scenario):
        if isinstance(one, Provider):
            one.ready()
            if one.price() is None and options.max_cost is not None:
                raise no_cap_holds(one.identity()["model"])
    # Unreadable replies are a finding here, not a reason to stop.
    options = capped(options, DEFAULT_CAP).model_copy(update={"max_unreadable": 1.0})
    with OutputFolder(folder, marker=SUMMARY).claimed(), session_for(options) as session:
        evidence, asker = _gather(scenario, people, mirror, session, display)
        usage = asker.meter.usage
        measures = measure(evidence, usage, asker.examples)
        verdict = Verdict(
            model, scenario.topic, mirror, measures, evidence, usage, folder, asker.meter.served
        )
        write_check(verdict)
    return verdict


def _gather(
    scenario: Scenario, people: Start | None, mirror: str, session: Session, display: Display
) -> tuple[probes.Evidence, Asker]:
    pool, progress = session.pool, Progress(runs=1, runs_done=0, steps=1)
    asker = Asker(pool, scenario.provider, scenario.new_templates(), Unrecorded(), "check")

    def advance() -> None:
        progress.steps_done += 1

    async def probe() -> probes.Evidence:
        prober = probes.Prober(scenario, asker, people, advance)
        opposed = people and replace(people, opinions=-people.opinions)
        turned = scenario.model_copy(update={"topic": mirror})
        mirrored = probes.Prober(turned, asker, opposed, advance)
        progress.steps = probes.count_steps(prober)
        try:
            return await probes.probe(prober, mirrored)
        finally:
            await pool.drain()

    with TemporaryDirectory(prefix="agora-") as scratch:
        pool.budget.charge_to(Path(scratch, "spent.txt"))
        try:
            with display.following("check", progress, pool) as refresh:
                return session.run_to_end(probe(), refresh), asker
        except CostError:
            raise CostError(
                f"The check has spent {dollars(session.spent)}, and could pass its cap of "
                f"{dollars(session.options.max_cost or 0)}. Give a higher --max-cost; the replies "
                "so far are cached."
            ) from None


def _set_up(scenario: Scenario) -> dict[str, Any]:
    probed = {key: written(getattr(scenario, key)) for key in _PROBED}
    population = _profiled(scenario)
    return probed | {"population": written(population, digest_of)} if population else probed


def _profiled(scenario: Scenario) -> Population | None:
    """A population matters here only if it has profiles."""
    if isinstance(scenario, RunSettings) and scenario.population.profile:
        return scenario.population
    return None


def _name(provider: Provider) -> str:
    return str(provider.identity()["model"])


def _reader(scenario: Scenario) -> Provider | None:
    """The model that reads posts, or else the one that writes them."""
    reads = defines(scenario.updater, "update")
    return own_provider(scenario.updater if reads else scenario.agent) or scenario.provider


def _probed(study: Study, display: Display) -> tuple[Scenario, Provider]:
    """The study's first set-up in which a model writes or reads."""
    with_model = [(v, p) for v in study.variants if (p := _reader(v.scenario)) is not None]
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
    keys = *_PROBED, "population"
    if varied := [key for key in keys if any(one.get(key) != first.get(key) for one in others)]:
        display.note(
            f"The study varies its {' and '.join(varied)}. This checks {variant.label} alone; "
            "choose another with --only or --set."
        )
    writer = own_provider(variant.scenario.agent) or variant.scenario.provider or provider
    if _name(writer) != _name(provider):
        display.note(
            f"In this check {_name(writer)} writes the posts that {_name(provider)} reads."
        )
    nested = plugins_in([one.scenario.interventions for one, _ in usable])
    models = {_name(one) for one in nested if isinstance(one, Provider)}
    for name in sorted(models - {_name(provider)}):
        display.note(f"The study also asks {name}. Check that model too, with --provider.")
    return variant.scenario.model_copy(update={"interventions": {}, "metrics": {}}), provider
