"""Runs a real study again by a surrogate, and writes the comparison."""

from hashlib import sha256
from pathlib import Path

import pandas as pd

import agora
from agora import InputError

from .choosing import usable_runs
from .comparison import Validation, curve_gaps, curves_of, effect_errors, effect_summary
from .fitted import FittedTable, read
from .learning import error_of
from .replies import digest_of, gather
from .response import Sampler
from .updater import Surrogate


def validate(
    file: str | Path,
    run: str | Path,
    *,
    out: str | Path | None = None,
    quiet: bool = False,
    report: bool = True,
    workers: int | None = None,
) -> Validation:
    """Run a real study again by the surrogate, from the same starts, and compare. It asks no model.

    The surrogate's run goes in `out`, and the comparison in its folder `validation`.
    """
    fitted, real = read(file), agora.load(run, partial=True)
    if isinstance(fitted, FittedTable):
        raise InputError(
            f"{file} was fitted to {fitted.origin}, and stands for no model's runs. `agora "
            "surrogate show` gives its held-out error."
        )
    if not real.manifest.replies or not real.runs:
        raise InputError(
            f"{run} has no finished seed by a model to compare with. Make one with `agora run "
            "STUDY --provider NAME`, or let that command finish."
        )
    surrogate, runs = Surrogate(file=Path(file)), usable_runs(real)[0]
    digests = list(map(digest_of, runs))
    name = sha256(surrogate.file.read_bytes() + "".join(digests).encode()).hexdigest()[:8]
    out = out or Path("runs", f"validation-{name}")
    mimic = agora.rerun(real.path, surrogate, out=out, quiet=quiet, report=False, workers=workers)

    replies, updates = gather(runs), []
    for response in (one for one in fitted.responses if one.posts in replies):
        some = replies[response.posts]
        if (covered := Sampler(response).covers(some.inputs)).any():
            updates.append(error_of(response, some.where(covered)))
    effects, curves = effect_errors(real, mimic), (curves_of(real), curves_of(mimic))
    found = Validation(
        fitted,
        real,
        mimic,
        in_sample=not set(digests).isdisjoint(fitted.runs),
        updates=updates,
        curves=curves,
        trajectories=pd.DataFrame(curve_gaps(*curves)),
        effects=effects,
        summary=pd.DataFrame(effect_summary(effects)),
    )
    caveat = fitted.caveat().brief
    for table in ("trajectories", "effects", "summary"):
        agora.write_table(found.path / f"{table}.csv", getattr(found, table).assign(caveat=caveat))
    if report:
        from .report import write_report

        write_report(found)
    return found
