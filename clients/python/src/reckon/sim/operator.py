"""Starts a kopf operator as `kopf run` does, and marks the calls of its handlers as reconciles."""

import asyncio
import contextlib
import contextvars
import dataclasses
import json
import logging
import sys
import sysconfig
import traceback
import types
import urllib.parse
from collections.abc import AsyncIterator, Iterator, Mapping
from pathlib import Path
from typing import Any, cast
from unittest import mock

import aiohttp
import kopf
from kopf._cogs.structs.credentials import Vault
from kopf._cogs.structs.ids import HandlerId
from kopf._core.actions import execution
from kopf._core.engines.admission import WebhookError
from kopf._core.engines.peering import Identity
from kopf._core.reactor import processing

from reckon.sim.clients import HOST, SERVER
from reckon.sim.loop import Loop
from reckon.sim.process import Process, Reconcile, current_reconcile, this_process, this_thread
from reckon.sim.session import Session
from reckon.sim.threads import MICROSECONDS

# Admission handlers run in a copy of the operator that does nothing else, and suffers no faults.
_WEBHOOKS = "webhooks"
PROGRAMS = [{"name": "operator"}, {"name": _WEBHOOKS, "webhooks": True}]
# Where kopf counts its attempts: under kopf.zalando.org/, by default. A handler that polls changes nothing else.
BOOKKEEPING = ["metadata.annotations.kopf.zalando", "status.kopf"]

_A_YEAR = 365 * 24 * 3600
_process_event = processing.process_resource_event
_execute_handler = execution.execute_handler_once


@dataclasses.dataclass
class _Cycle:
    """kopf's work on one event. Its last reconcile stays open, to take in the patch that records the result."""

    task: object
    last: Reconcile | None = None

    def end_reconcile(self) -> None:
        if self.last:
            this_process().end(self.last)
            current_reconcile.set(None)
            self.last = None


_cycle: contextvars.ContextVar[_Cycle | None] = contextvars.ContextVar("cycle", default=None)
# The task that is inside a handler, and so may run its sub-handlers.
_handling: contextvars.ContextVar[object] = contextvars.ContextVar("handling", default=None)


async def _process_marked_event(**arguments: Any) -> str | None:
    cycle = _Cycle(asyncio.current_task())
    _cycle.set(cycle)
    try:
        return await _process_event(**arguments)
    finally:
        cycle.end_reconcile()


async def _execute_marked_handler(*, handler: Any, cause: Any, **arguments: Any) -> execution.Outcome:
    task = asyncio.current_task()
    if not hasattr(cause, "resource") or _handling.get() is task or this_process().program == _WEBHOOKS:
        return await _execute_handler(handler=handler, cause=cause, **arguments)
    cycle = _cycle.get()
    if cycle is None or cycle.task is not task:  # A timer or a daemon.
        cycle = None
    else:
        cycle.end_reconcile()
    subject = {
        "apiVersion": f"{cause.resource.group}/{cause.resource.version}".lstrip("/"),
        "kind": cause.resource.kind,
        "namespace": cause.body.metadata.namespace or "",
        "name": cause.body.metadata.name,
    }
    reconcile, turn = this_process().ask_for_turn(str(handler.id), subject)
    await turn.answered()
    current_reconcile.set(reconcile)
    _handling.set(task)
    try:
        if turn.answer.get("break"):
            breakpoint()  # The handler runs next: `break handler.fn`, then `continue`.
        outcome = await _execute_handler(handler=handler, cause=cause, **arguments)
        reconcile.outcome = _describe(outcome)
        return outcome
    finally:
        _handling.set(None)
        if cycle:
            cycle.last = reconcile
        else:
            this_process().end(reconcile)


def _describe(outcome: execution.Outcome) -> dict[str, object]:
    error = outcome.exception
    if error is None:
        return {}
    if isinstance(error, kopf.TemporaryError | execution.HandlerChildrenRetry):  # kopf's ways to ask for another pass.
        return {"requeueAfter": round((outcome.delay or 0) * MICROSECONDS)}
    return {"error": " ".join(f"{type(error).__name__}: {error}".split())[:300], "terminal": outcome.final}


async def _fit_settings(settings: kopf.OperatorSettings, **_: object) -> None:
    """Runs after the operator's own startup handlers."""
    # A real server's bookmarks keep this timeout from firing, and simulated watches have none.
    settings.watching.inactivity_timeout = _A_YEAR
    # When it fires, kopf sends SIGKILL to its process, which here is the test's.
    settings.process.ultimate_exiting_timeout = None
    if settings.admission.server is not None:
        settings.admission.server = _serve_webhooks
    if this_process().program == _WEBHOOKS:
        settings.admission.managed = None


async def _serve_webhooks(fn: kopf.WebhookFn) -> AsyncIterator[kopf.WebhookClientConfig]:
    yield {"url": f"https://{HOST}"}
    process = this_process()
    while call := await process.reviews.get():
        handler = HandlerId(urllib.parse.unquote(call["url"].rpartition("/")[2]))
        try:
            status, body = 200, json.dumps(await fn(json.loads(call["body"]), webhook=handler))
        except WebhookError as error:
            status, body = 400, str(error)
        process.send({"op": "review", "id": call["id"], "status": status, "body": body})


class Operator:
    """The file that `kopf run` would be given. `options` go to `kopf.operator`."""

    def __init__(self, path: Path, options: Mapping[str, Any]) -> None:
        self._path = path
        self._code = compile(path.read_bytes(), path, "exec")
        self._options = {"standalone": True, "clusterwide": "namespaces" not in options, **options}
        self._modules_before = set(sys.modules)

    @contextlib.contextmanager
    def installed(self, *, verbose: bool) -> Iterator[None]:
        logger = logging.getLogger("kopf")
        with contextlib.ExitStack() as stack:
            stack.enter_context(mock.patch.object(processing, "process_resource_event", _process_marked_event))
            stack.enter_context(mock.patch.object(execution, "execute_handler_once", _execute_marked_handler))
            stack.enter_context(mock.patch.object(sys, "path", [str(self._path.parent), *sys.path]))
            stack.enter_context(mock.patch.object(logger, "propagate", verbose))
            stack.enter_context(mock.patch.object(logger, "handlers", [logging.NullHandler()]))
            stack.callback(logger.setLevel, logger.level)
            stack.callback(kopf.set_default_registry, kopf.get_default_registry())
            stack.callback(self._forget_modules)
            logger.setLevel(logging.INFO)
            self._modules_before = set(sys.modules)
            yield

    def run(self, process: Process) -> None:
        """One life, in the process's first thread."""
        # Unlike kopf's default registry, this one has no handlers that look for a cluster.
        registry = kopf.OperatorRegistry()
        kopf.set_default_registry(registry)
        try:
            self._load()
        except (Exception, SystemExit):
            process.failure = f"cannot load {self._path}:\n{traceback.format_exc()}"
            return
        if process.program == _WEBHOOKS:
            empty = kopf.OperatorRegistry()
            registry._changing, registry._spawning = empty._changing, empty._spawning
            registry._watching = empty._watching
        kopf.on.startup(registry=registry)(_fit_settings)
        try:
            Loop(this_thread()).run(self._operate(process, registry))
            process.send({"op": "exit"})
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            cause = f" ({error.__cause__!r})" if error.__cause__ else ""
            process.send({"op": "panic", "error": f"kopf has stopped: {error!r}{cause}"})

    async def _operate(self, process: Process, registry: kopf.OperatorRegistry) -> None:
        session = cast(aiohttp.ClientSession, Session(process))
        settings = kopf.OperatorSettings()
        settings.process.ultimate_exiting_timeout = None
        vault = Vault({"reckon": kopf.AiohttpSession(server=SERVER, aiohttp_session=session)})
        await kopf.operator(
            registry=registry, settings=settings, vault=vault, identity=Identity("reckon"), **self._options
        )

    def _load(self) -> None:
        self._forget_modules()
        module = sys.modules["__reckon_operator__"] = types.ModuleType("__reckon_operator__")
        module.__file__ = str(self._path)
        exec(self._code, vars(module))

    def _forget_modules(self) -> None:
        """Drops the project's modules that the operator has imported, and keeps installed libraries."""
        for name in sys.modules.keys() - self._modules_before:
            file = getattr(sys.modules[name], "__file__", None) or ""
            if not file or "-packages" in file or file.startswith(sysconfig.get_path("stdlib")):
                self._modules_before.add(name)
            else:
                del sys.modules[name]
                parent, _, child = name.rpartition(".")
                if parent in sys.modules:
                    vars(sys.modules[parent]).pop(child, None)
