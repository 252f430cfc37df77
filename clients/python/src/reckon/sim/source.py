"""Loads an operator's files and modules, as `kopf run` does."""

import importlib
import sys
import types
from pathlib import Path

from reckon.cluster import ReckonError
from reckon.sim.operator import Operator


class Source:
    """The code of one operator. Its paths are relative to `directory`."""

    def __init__(self, operator: Operator, directory: Path) -> None:
        for argument in ("modules", "python_path"):
            if isinstance(getattr(operator, argument), str | Path):
                raise ReckonError(f"an operator's {argument} must be a list")
        paths = [operator.path] if isinstance(operator.path, str | Path) else operator.path
        self._files = [directory / path for path in paths]
        self._modules = list(operator.modules)
        if not self._files and not self._modules:
            raise ReckonError("an operator needs a file or a module to run")
        for name in self._modules:
            if name in sys.modules:
                raise ReckonError(
                    f"the test has imported {name}, so the operator cannot import it to register its handlers; "
                    "remove the test's import"
                )
        self._code = [_compile(file) for file in self._files]
        roots = [directory / path for path in operator.python_path]
        for root in roots:
            if not root.is_dir():
                raise ReckonError(f"{root}, in an operator's python_path, is not a directory")
        self.search_path = [*(file.parent for file in reversed(self._files)), *roots]
        self.packages = {name.partition(".")[0] for name in self._modules}
        self.name = self._files[0].stem if self._files else self._modules[0]

    def __str__(self) -> str:
        return ", ".join([*map(str, self._files), *self._modules])

    def load(self) -> None:
        for index, (file, code) in enumerate(zip(self._files, self._code, strict=True)):
            name = f"__reckon_operator_{index}__"
            module = sys.modules[name] = types.ModuleType(name)
            module.__file__ = str(file)
            exec(code, vars(module))
        for name in self._modules:
            importlib.import_module(name)


def _compile(file: Path) -> types.CodeType:
    try:
        return compile(file.read_bytes(), file, "exec")
    except (OSError, SyntaxError) as error:
        raise ReckonError(f"cannot load {file}: {error}") from None
