"""Turns a traceback into the driver protocol's `stack`."""

import os
import sysconfig
import traceback
from collections.abc import Sequence
from pathlib import Path

_OWN_DIRECTORY = str(Path(__file__).parent) + os.sep


def stack_of(error: BaseException, project: Sequence[Path]) -> str:
    """Where the first cause of `error` was raised, innermost frame first.

    It goes into the log, so it has no absolute path: a replay on another machine must give the same text.
    """
    seen = {id(error)}
    while error.__cause__ and error.__cause__.__traceback__ and id(error.__cause__) not in seen:
        error = error.__cause__
        seen.add(id(error))
    return "\n".join(
        f"{frame.name} ({_short_path(frame.filename, project)}:{frame.lineno})"
        for frame in reversed(traceback.extract_tb(error.__traceback__))
        if not frame.filename.startswith(_OWN_DIRECTORY)
    )


def stack_of_stall(stack: traceback.StackSummary) -> str:
    """The operator's own frames, without line numbers: a loop is caught at any of its lines."""
    libraries = (_OWN_DIRECTORY, sysconfig.get_path("stdlib"))
    return "\n".join(
        f"{frame.name} ({Path(frame.filename).name})"
        for frame in reversed(stack)
        if not frame.filename.startswith(libraries) and "-packages/" not in frame.filename
    )


def _short_path(file: str, project: Sequence[Path]) -> str:
    if "-packages/" in file:
        return file.rpartition("-packages/")[2]
    path = Path(file)
    roots = (Path(sysconfig.get_path("stdlib")), *project)
    return next((str(path.relative_to(root)) for root in roots if path.is_relative_to(root)), path.name)
