"""Tells reckon when kopf no longer retries a handler that was failing.

A controller's reconcile runs again after any change, and so ends its own errors. kopf just stops calling a handler
whose cause has gone: an edit that is taken back, an object that is deleted or no longer passes its filters. reckon
would take the last error to be still going on, so such a handler gets an empty reconcile that succeeds.
"""

import contextlib
import contextvars
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

from kopf._core.actions import execution
from kopf._core.engines import daemons
from kopf._core.intents import causes
from kopf._core.reactor import processing

from reckon.sim.process import Reconcile, this_process

# The handlers that kopf has chosen for the event in hand.
_due: contextvars.ContextVar[set[str]] = contextvars.ContextVar("due")


def record(cause: Any, reconcile: Reconcile) -> None:
    """Once `reconcile` has its outcome."""
    if isinstance(cause, causes.ChangingCause | causes.DaemonCause):
        failing = this_process().failing.setdefault(_scope(cause.body, type(cause)), {})
        if reconcile.outcome.get("error") and not reconcile.outcome.get("terminal"):
            failing[reconcile.actor] = reconcile.subject
        else:
            failing.pop(reconcile.actor, None)


def _scope(body: Any, cause: type) -> tuple[str, type]:
    return body.metadata.uid, cause


def _is_within(actor: str, handler: str) -> bool:
    """Sub-handlers are named after their parents."""
    return f"{actor}/".startswith(f"{handler}/")


def _end_errors(scope: tuple[str, type], has_stopped: Callable[[str], bool]) -> None:
    process = this_process()
    failing = process.failing.get(scope, {})
    for actor in list(filter(has_stopped, failing)):
        reconcile = Reconcile(actor, failing.pop(actor))
        process.begin(reconcile)
        process.end(reconcile)


@contextlib.contextmanager
def followed() -> Iterator[None]:
    process_causes = processing.process_resource_causes
    execute_handlers = execution.execute_handlers_once
    run_daemon = daemons._runner

    async def process_followed_causes(**arguments: Any) -> Any:
        due: set[str] = set()
        _due.set(due)
        delays, has_chosen = await process_causes(**arguments)
        # Otherwise kopf has put off its choice until the next event.
        if has_chosen or not (arguments["patch"] or arguments["stream_pressure"].is_set()):
            scope = _scope(arguments["body"], causes.ChangingCause)
            _end_errors(scope, lambda actor: not any(_is_within(actor, handler) for handler in due))
        return delays, has_chosen

    async def execute_due_handlers(**arguments: Any) -> Any:
        if isinstance(arguments["cause"], causes.ChangingCause):
            _due.get().update(str(handler.id) for handler in arguments["handlers"])
        return await execute_handlers(**arguments)

    async def run_followed_daemon(**arguments: Any) -> None:
        try:
            await run_daemon(**arguments)
        finally:
            scope = _scope(arguments["cause"].body, causes.DaemonCause)
            _end_errors(scope, lambda actor: _is_within(actor, arguments["handler"].id))

    with (
        mock.patch.object(processing, "process_resource_causes", process_followed_causes),
        mock.patch.object(execution, "execute_handlers_once", execute_due_handlers),
        mock.patch.object(daemons, "_runner", run_followed_daemon),
    ):
        yield
