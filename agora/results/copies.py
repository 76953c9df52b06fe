"""The files that a study's plugins read, of which its run folder keeps a copy."""

import shutil
from pathlib import Path

from agora.core.files import FoundFile, kept_at
from agora.core.settings import written
from agora.results.files import replacing
from agora.study.study import Study


def keep_files(study: Study, folder: Path) -> None:
    """Networks and populations are left out: the folder has what was made of them."""
    paths: list[Path] = []
    for variant in study.variants:
        written(variant.scenario.own, paths.append)
    for path in {path for path in paths if isinstance(path, FoundFile)}:
        if not (copy := folder / kept_at(path)).exists():
            with replacing(copy) as draft:
                shutil.copyfile(path, draft)
