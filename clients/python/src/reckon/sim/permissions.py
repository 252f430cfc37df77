"""Marks the requests that kopf can do without, so that a Role which forbids them gives only a warning.

kopf logs a 403 and carries on when it watches for new CRDs and namespaces, and when it posts an Event. The same
requests are not optional when they serve a handler, so they are told apart by the task that makes them.
`settings.scanning.disabled` and `settings.posting.enabled` turn them off.
"""

import contextlib
import contextvars
from collections.abc import Awaitable, Callable, Iterator
from typing import Any
from unittest import mock

from kopf._core.engines import posting
from kopf._core.reactor import observation

optional = contextvars.ContextVar("optional", default=False)

_TOLERANT_TASKS = ((observation, "resource_observer"), (observation, "namespace_observer"), (posting, "poster"))


def _as_optional(task: Callable[..., Awaitable[None]]) -> Callable[..., Awaitable[None]]:
    async def run(**arguments: Any) -> None:
        optional.set(True)
        await task(**arguments)

    return run


@contextlib.contextmanager
def marked() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for module, name in _TOLERANT_TASKS:
            stack.enter_context(mock.patch.object(module, name, _as_optional(getattr(module, name))))
        yield
