"""Imports that would otherwise be most of a small run's time."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


class _Deferred(ModuleType):
    """Stands for a package in whatever imports it, and loads the real one when first used."""

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__path__", "__version__"):
            raise AttributeError(name)
        self.withdraw()
        return getattr(import_module(self.__name__), name)


def import_networkit() -> Any:
    """networkit, on one thread, where its results are repeatable.

    Two thirds of its import is spent on packages that only its extras use, so those are deferred.
    """
    unused = set() if "networkit" in sys.modules else {"pandas", "sklearn"}
    deferred = {name: _Deferred(name) for name in unused - sys.modules.keys()}
    sys.modules.update(deferred)
    try:
        import networkit
    finally:
        for one in deferred.values():
            one.withdraw()
    if networkit.getMaxNumberOfThreads() > 1:
        networkit.setNumberOfThreads(1)
    return networkit
