"""Gives each process its own copy of the project's modules, though all run in one interpreter."""

import dataclasses
import importlib
import sys
import sysconfig
import types
from collections.abc import Set
from typing import Any

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_IMPORT_SYSTEM: Any = importlib.import_module("importlib._bootstrap")


def is_installed(file: str) -> bool:
    """Whether the file is a library's, and not the project's."""
    return not file or "-packages" in file or file.startswith((_STANDARD_LIBRARY, "<frozen"))


@dataclasses.dataclass
class Imports:
    """One process's `sys.path`, and its share of `sys.modules`. `packages` are its own even if they are installed."""

    path: list[str]
    packages: Set[str] = frozenset()
    modules: dict[str, types.ModuleType] = dataclasses.field(default_factory=dict)
    # Python locks a module's name while it imports it. A module may make a request meanwhile, and so let another
    # process run, which imports its own copy.
    locks: dict[str, object] = dataclasses.field(default_factory=dict)


class ImportSwitch:
    """Libraries, and whatever the test has already imported, are shared."""

    def __init__(self) -> None:
        self.original = self._current = Imports(sys.path, locks=_IMPORT_SYSTEM._module_locks)
        self._shared = set(sys.modules)

    def switch_to(self, imports: Imports) -> None:
        if imports is self._current:
            return
        self._current.path, self._current.modules = sys.path, self._take_modules()
        self._current = imports
        sys.path = imports.path
        _IMPORT_SYSTEM._module_locks = imports.locks
        sys.modules.update(imports.modules)
        for name, module in imports.modules.items():
            parent, _, child = name.rpartition(".")
            if parent in self._shared and parent in sys.modules:
                setattr(sys.modules[parent], child, module)

    def _is_library(self, name: str) -> bool:
        file = getattr(sys.modules[name], "__file__", None) or ""
        return is_installed(file) and name.partition(".")[0] not in self._current.packages

    def _take_modules(self) -> dict[str, types.ModuleType]:
        taken = {}
        for name in sys.modules.keys() - self._shared:
            if self._current is self.original or self._is_library(name):
                self._shared.add(name)
            else:
                taken[name] = sys.modules.pop(name)
        for name in taken:
            parent, _, child = name.rpartition(".")
            if parent in sys.modules:
                vars(sys.modules[parent]).pop(child, None)
        return taken
