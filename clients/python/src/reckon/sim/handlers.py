"""Marks the calls of kopf's handlers as reconciles, and passes on how they ended."""

import asyncio
import contextlib
import contextvars
import dataclasses
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any
from unittest import mock

import aiohttp
import kopf
from kopf._cogs.clients.errors import APIError
from kopf._core.actions import application, execution
from kopf._core.engines import daemons
from kopf._core.intents import causes, handlers
from kopf._core.reactor import processing

from reckon.sim import network, retries
from reckon.sim.process import Message, Reconcile, current_reconcile, describe_error, this_process
from reckon.sim.threads import MICROSECONDS, Crashed

# kopf retries a startup handler for ever, and handles nothing meanwhile.
_STARTUP_RETRIES_TO_NOTE = 10
_NEVER_IGNORED = (kopf.TemporaryError, kopf.PermanentError)

_process_event = processing.process_resource_event
_process_causes = processing.process_resource_causes
_patch_object = application.patch_and_check
_execute_handler = execution.execute_handler_once
_invoke_handler = execution.invoke_handler
_stop_daemon = daemons.stop_daemon

# False in the copy of an operator that only answers webhooks.
marking = contextvars.ContextVar("marking", default=True)


@dataclasses.dataclass
class _Cycle:
    """kopf's work on one event. Its last reconcile stays open, to take in the patch that records the result."""

    task: object
    last: Reconcile | None = None
    # kopf has skipped the handlers to repeat an earlier patch, and counts on the event that this will cause.
    repeats_patch: bool = False

    def end_reconcile(self) -> None:
        if self.last:
            this_process().end(self.last)
            current_reconcile.set(None)
            self.last = None


_cycle: contextvars.ContextVar[_Cycle | None] = contextvars.ContextVar("cycle", default=None)
# The task that is inside a handler, and so may run its sub-handlers.
_handling: contextvars.ContextVar[object] = contextvars.ContextVar("handling", default=None)


def _own_cycle() -> _Cycle | None:
    """None in the task of a timer or a daemon, which only inherits one."""
    cycle = _cycle.get()
    return cycle if cycle and cycle.task is asyncio.current_task() else None


async def _process_marked_event(**arguments: Any) -> str | None:
    cycle = _Cycle(asyncio.current_task())
    _cycle.set(cycle)
    try:
        return await _process_event(**arguments)
    finally:
        cycle.end_reconcile()


async def _process_watched_causes(**arguments: Any) -> Any:
    repeats_patch = bool(arguments["patch"])
    result = await _process_causes(**arguments)
    if cycle := _own_cycle():
        cycle.repeats_patch = repeats_patch and arguments["registry"]._changing.has_handlers(arguments["resource"])
    running = arguments["memory"].daemons_memory.running_daemons.values()
    if arguments["raw_event"]["type"] == "DELETED" and any(not each.stopper.is_set() for each in running):
        _report_dropped_event(arguments, "it keeps running the timers and daemons of an object that went at once")
    return result


async def _patch_and_end_reconcile(**arguments: Any) -> Any:
    """What follows in the cycle is a sleep until some handler's next retry."""
    cycle = _own_cycle()
    try:
        version, remaining = await _patch_object(**arguments)
    except (APIError, aiohttp.ClientError, TimeoutError) as error:
        if cycle and cycle.last:
            cycle.last.outcome = cycle.last.outcome or {"error": describe_error(error)}
        if _is_transient(error):
            _report_dropped_event(arguments, "its own patch failed at each of settings.networking.error_backoffs")
        raise
    if cycle:
        cycle.end_reconcile()
        if cycle.repeats_patch and version is None and not remaining:
            _report_dropped_event(arguments, "it skipped the handlers to repeat a patch that was no longer needed")
    return version, remaining


def _is_transient(error: Exception) -> bool:
    """A patch that the server rejects for its content is the operator's own mistake."""
    return not isinstance(error, APIError) or error.status == HTTPStatus.TOO_MANY_REQUESTS or error.status >= 500


def _report_dropped_event(arguments: Mapping[str, Any], why: str) -> None:
    """kopf then leaves the object alone until it changes again. reckon makes warnings of the findings that follow."""
    process = this_process()
    reconcile = Reconcile("framework", _subject(arguments["resource"], arguments["body"]))
    reconcile.outcome = {"error": f"kopf dropped an event: {why}"}
    process.begin(reconcile)
    process.end(reconcile)


async def _execute_marked_handler(*, handler: Any, cause: Any, state: Any, **arguments: Any) -> execution.Outcome:
    if not hasattr(cause, "resource") or not marking.get():
        return await _execute_handler(handler=handler, cause=cause, state=state, **arguments)
    process, task = this_process(), asyncio.current_task()
    subject = _subject(cause.resource, cause.body)
    reconcile = Reconcile(str(handler.id), subject, intermittent=isinstance(handler, handlers.DaemonHandler))
    if _handling.get() is task:
        # A sub-handler works within its parent's reconcile, but the parent's outcome does not show its failure.
        outcome = await _execute_handler(handler=handler, cause=cause, state=state, **arguments)
        reconcile.outcome = _describe(outcome)
        retries.record(cause, reconcile)
        process.begin(reconcile)
        process.end(reconcile)
        return outcome
    if cycle := _own_cycle():
        cycle.end_reconcile()
    # A turn before a daemon's retry would count as a reconcile that succeeded, if the daemon then sleeps.
    turn = {} if reconcile.intermittent and state.retries else await process.take_turn(reconcile)
    current_reconcile.set(reconcile)
    _handling.set(task)
    try:
        if turn.get("break"):
            breakpoint()  # The handler runs next: `break handler.fn`, then `continue`.
        outcome = await _execute_handler(handler=handler, cause=cause, state=state, **arguments)
        process.begin(reconcile)
        reconcile.outcome = _describe(outcome)
        retries.record(cause, reconcile)
        return outcome
    finally:
        _handling.set(None)
        reconcile.intermittent = False
        if cycle:
            cycle.last = reconcile
        else:
            process.end(reconcile)


async def _invoke_watched_handler(*, handler: Any, cause: Any, retry: int, **arguments: Any) -> Any:
    """Sees the errors that kopf leaves out of a handler's outcome."""
    try:
        return await _invoke_handler(handler=handler, cause=cause, retry=retry, **arguments)
    except Exception as error:
        process = this_process()
        ignores = isinstance(cause, causes.WatchingCause | causes.IndexingCause) and handler.errors is None
        if refusal := network.refusal_behind(error):
            process.failure = f"{handler.id} cannot run: {refusal}"
        elif isinstance(cause, causes.ActivityCause) and retry == _STARTUP_RETRIES_TO_NOTE:
            process.note_error(f"a startup handler, {handler.id},", "keeps failing", error)
        elif (ignores or handler.errors == kopf.ErrorsMode.IGNORED) and not isinstance(error, _NEVER_IGNORED):
            process.note_error(f"a handler, {handler.id},", "fails and is not retried", error)
        raise


def _stop_daemon_unless_crashed(**arguments: Any) -> Any:
    """As a crashed process unwinds, kopf would make a coroutine that nothing awaits, and Python would warn."""
    if this_process().crashed:
        raise Crashed
    return _stop_daemon(**arguments)


def _subject(resource: Any, body: Any) -> Message:
    return {
        "apiVersion": f"{resource.group}/{resource.version}".lstrip("/"),
        "kind": resource.kind,
        "namespace": body.metadata.namespace or "",
        "name": body.metadata.name,
    }


def _describe(outcome: execution.Outcome) -> Message:
    error = outcome.exception
    if error is None:
        return {}
    if isinstance(error, kopf.TemporaryError):  # kopf's way to ask for another pass.
        return {"requeueAfter": round((outcome.delay or 0) * MICROSECONDS)}
    return {"error": describe_error(error), "terminal": outcome.final}


@contextlib.contextmanager
def marked() -> Iterator[None]:
    with (
        mock.patch.object(processing, "process_resource_event", _process_marked_event),
        mock.patch.object(processing, "process_resource_causes", _process_watched_causes),
        mock.patch.object(application, "patch_and_check", _patch_and_end_reconcile),
        mock.patch.object(execution, "execute_handler_once", _execute_marked_handler),
        mock.patch.object(execution, "invoke_handler", _invoke_watched_handler),
        mock.patch.object(daemons, "stop_daemon", _stop_daemon_unless_crashed),
    ):
        yield
