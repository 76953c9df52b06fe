"""What a folder says of its study as a whole: the manifest, the tables and the report."""

import platform
import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata

from agora import registry
from agora.core.settings import name_of
from agora.describing import methods
from agora.llm.budget import spent_in
from agora.llm.tally import Usage
from agora.llm.templates import installed
from agora.results.files import write_text
from agora.results.folder import STUDY_TABLES, Folder
from agora.results.manifest import Manifest, Outcome, StoredVariant
from agora.results.results import Results
from agora.results.tables import write_tables
from agora.study import yaml
from agora.study.study import Study

_LIBRARIES = ("agora-lab", "litellm", "networkit", "numpy", "scipy")


class Outputs:
    def __init__(self, study: Study, folder: Folder, *, finished: bool, pending: bool) -> None:
        """The flags say whether any run is so."""
        self.study, self.folder = study, folder
        self.notes = list(study.notes)
        self.replayed = False
        # Finished runs keep the versions that made them.
        self._versions = folder.manifest().versions if finished else {}
        self.packages = _versions(study) if pending else {}
        python = {"python": platform.python_version()} if pending else {}
        for name, now in (python | self.packages).items():
            self._versions[name] = ", ".join(
                dict.fromkeys([*self._versions.get(name, now).split(", "), now])
            )

    def clear(self) -> None:
        """By exact name, since users keep tables and figures of their own here too."""
        folder, report = self.folder, self.folder.path / "report.html"
        page = report.read_bytes() if report.exists() else b""
        names = [name.decode() for name in re.findall(rb">(figures/[\w-]+\.svg)<", page)]
        paths = [
            folder.path / name for name in (*names, "paired.parquet", "groups.parquet", report.name)
        ]
        paths += [
            folder.table(name, complete=whole) for name in STUDY_TABLES for whole in (True, False)
        ]
        paths += [folder.path / name for name in methods.FILES]
        for path in paths:
            path.unlink(missing_ok=True)

    def finish(self, outcomes: list[Outcome], complete: bool, report: bool) -> Results:
        # The manifest says "complete" only once all else is in place.
        manifest = self.describe(outcomes)
        results = Results(self.folder.path)
        results.manifest.status = manifest.status = "complete" if complete else "partial"
        if results.runs:
            if not results.is_batch:
                write_tables(results, self.study)
            if report:
                from agora.reporting.page import write_report

                write_report(results)
        self.folder.write_manifest(manifest)
        return results

    def describe(self, outcomes: list[Outcome]) -> Manifest:
        study, folder = self.study, self.folder
        usage = sum((outcome.usage for outcome in outcomes), Usage())
        manifest = Manifest(
            **dict(usage) | {"cost": spent_in(folder.ledger)},
            replayed=self.replayed,
            name=study.name,
            description=study.description,
            notes=self.notes,
            versions=self._versions,
            models=sorted({one for outcome in outcomes for one in outcome.models}, key=str),
            seeds=study.seeds,
            analysis=study.analysis,
            variants=[StoredVariant.of(variant) for variant in study.variants],
        )
        folder.write_manifest(manifest)
        if study.document:
            write_text(folder.path / "study.yaml", yaml.dump(_with_prompts(study, outcomes)))
        return manifest


def _with_prompts(study: Study, outcomes: Iterable[Outcome]) -> dict[str, object]:
    """The study file, with the wording of every template that all its runs had in common."""
    scenarios = [variant.scenario for variant in study.variants]
    if len({(one.language, one.own.get("paraphrase")) for one in scenarios}) > 1:
        return dict(study.document)
    own = {} if installed(scenarios[0].language) else scenarios[0].templates
    texts = {name: {text} for name, text in own.items()}
    for outcome in outcomes:
        for name, text in outcome.prompts.items():
            texts.setdefault(name, set()).add(text)
    common = {name: {"text": one.pop()} for name, one in sorted(texts.items()) if len(one) == 1}
    document = dict(study.document)
    return document | {"prompts": document.pop("prompts") | common}


# Each reading parses the package's whole description.
_version = cache(metadata.version)


def _versions(study: Study) -> dict[str, str]:
    packages = set(_LIBRARIES)
    for protocol, name in {(p.protocol, name_of(p)) for v in study.variants for p in v.plugins}:
        entries = registry.entry_points(f"{protocol}s")
        packages |= {registry.package_of(entry) for entry in entries if entry.name == name}
    return {name: _version(name) for name in sorted(packages)}
