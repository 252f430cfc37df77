"""Starts operators as `kopf run` does. Each is two programs: itself, and a copy that only answers webhooks."""

import asyncio
import contextlib
import dataclasses
import logging
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from typing import cast
from unittest import mock

import aiohttp
import kopf
from kopf._cogs.structs.credentials import Vault
from kopf._cogs.structs.references import Insights
from kopf._core.engines.peering import Identity

from reckon.cluster import ReckonError
from reckon.manifests import as_argument
from reckon.sim import bookkeeping, handlers, permissions, retries, shutdown, webhooks
from reckon.sim.loop import Loop
from reckon.sim.modules import Imports, ImportSwitch
from reckon.sim.operator import Operator, as_label
from reckon.sim.process import Message, Process, describe_error, this_thread
from reckon.sim.routing import HOST, SERVER
from reckon.sim.session import Session
from reckon.sim.source import Source
from reckon.sim.stack import stack_of

_A_YEAR = 365 * 24 * 3600
# Python's most. Its default follows the number of cores, which must not decide a schedule.
_EXECUTOR_THREADS = 32


@dataclasses.dataclass(frozen=True)
class Settings:
    """What the scenario needs to know of an operator, which shows only once its startup handlers have run."""

    bookkeeping: Sequence[str] = ()
    webhook_configurations: Sequence[Message] = ()


class _Program:
    def __init__(self, operator: Operator, directory: Path, *, first: bool) -> None:
        self.operator = operator
        self.source = Source(operator, directory)
        self.name = name = operator.name or ("operator" if first else self.source.name)
        self.webhooks_name = "webhooks" if name == "operator" else f"{name}-webhooks"
        self.host = f"{as_label(name)}.{HOST}"
        if isinstance(operator.manifests, str | Path | dict):
            raise ReckonError(f"the manifests of {name} must be a list of paths")
        self.manifests = [as_argument(each, directory) for each in operator.manifests]
        self.settings: Settings | None = None


class Programs:
    """The operators of one test. While `probing`, they handle no object, and only show their `settings`."""

    def __init__(self, operators: Sequence[Operator], directory: Path) -> None:
        self.probing = True
        self._all = [_Program(each, directory, first=index == 0) for index, each in enumerate(operators)]
        self._by_name = {name: each for each in self._all for name in (each.name, each.webhooks_name)}
        if len(self._by_name) < 2 * len(self._all) or len({each.host for each in self._all}) < len(self._all):
            names = ", ".join(each.name for each in self._all)
            raise ReckonError(f"each operator needs a name of its own, and these are {names}")
        self._imports = ImportSwitch()

    def greeting(self) -> list[Message]:
        programs: list[Message] = []
        for each in self._all:
            programs.append({"name": each.name, "trusted": each.operator.trusted})
            programs.append(
                {"name": each.webhooks_name, "webhooks": True, "services": [each.host], "files": each.manifests}
            )
        return programs

    def settings(self) -> list[Settings]:
        """Of those that have shown theirs."""
        return [each.settings for each in self._all if each.settings]

    def are_probed(self) -> bool:
        return len(self.settings()) == len(self._all)

    @contextlib.contextmanager
    def installed(self, *, verbose: bool) -> Iterator[None]:
        logger = logging.getLogger("kopf")
        self._imports = ImportSwitch()
        with contextlib.ExitStack() as stack:
            stack.enter_context(handlers.marked())
            stack.enter_context(permissions.marked())
            stack.enter_context(retries.followed())
            stack.enter_context(shutdown.handled())
            stack.enter_context(webhooks.in_fixed_order())
            stack.enter_context(mock.patch.object(logger, "propagate", verbose))
            stack.enter_context(mock.patch.object(logger, "handlers", [logging.NullHandler()]))
            stack.callback(logger.setLevel, logger.level)
            stack.callback(kopf.set_default_registry, kopf.get_default_registry())
            stack.callback(self.leave)
            logger.setLevel(logging.INFO)
            yield

    def instantiate(self, process: Process) -> "Instance":
        program = self._by_name[process.program]
        return Instance(program, process, self._imports, probing=self.probing, shared=len(self._all) > 1)

    def leave(self) -> None:
        """Gives the test its own modules back."""
        self._imports.switch_to(self._imports.original)


class Instance:
    """One start of a program."""

    def __init__(
        self, program: _Program, process: Process, switch: ImportSwitch, *, probing: bool, shared: bool
    ) -> None:
        self._program = program
        self._process = process
        self._switch = switch
        self._imports = Imports([*map(str, program.source.search_path), *switch.original.path], program.source.packages)
        self._answers_webhooks = process.program == program.webhooks_name
        self._probing = probing and not self._answers_webhooks
        # Unlike kopf's default registry, this one has no handlers that look for a cluster.
        self._registry = kopf.OperatorRegistry()
        self._server = webhooks.Server(program.host, self._registry, shared=shared)
        self._insights = Insights()

    def enter(self) -> None:
        """Before any of its code runs."""
        self._switch.switch_to(self._imports)
        kopf.set_default_registry(self._registry)

    def run(self) -> None:
        """In the process's first thread."""
        process = self._process
        if self._answers_webhooks:
            # reckon answers at once only the requests that follow a webhook call, and not those of the start.
            this_thread().wait(process.reviews.qsize)
            handlers.marking.set(False)
        try:
            self._program.source.load()
        except (Exception, SystemExit) as error:
            if self._probing or self._answers_webhooks:
                process.failure = f"cannot load {self._program.source}:\n{traceback.format_exc()}"
            else:  # It has loaded before, so a request of its may have met a fault.
                self._exit_with(f"cannot load: {describe_error(error)}", error)
            return
        kopf.on.startup(registry=self._registry)(self._fit_settings)
        try:
            Loop().run(self._operate())
            process.send({"op": "exit"})
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            cause = f" ({error.__cause__!r})" if error.__cause__ else ""
            self._exit_with(f"kopf has stopped: {error!r}{cause}", error)

    def _exit_with(self, message: str, error: BaseException) -> None:
        stack = stack_of(error, self._program.source.search_path)
        self._process.send({"op": "exit", "error": message, "stack": stack})

    async def _operate(self) -> None:
        while self._answers_webhooks and not self._registry._webhooks.get_all_handlers():
            webhooks.decline(await self._process.reviews.get(), HTTPStatus.NOT_IMPLEMENTED)
        session = cast(aiohttp.ClientSession, Session(self._process))
        options = self._program.operator.options
        await kopf.operator(
            registry=self._registry,
            settings=self._new_settings(),
            insights=self._insights,
            vault=Vault({"reckon": kopf.AiohttpSession(server=SERVER, aiohttp_session=session)}),
            identity=Identity("reckon"),
            **{"standalone": True, "clusterwide": "namespaces" not in options, **options},
        )

    def _new_settings(self) -> kopf.OperatorSettings:
        settings = kopf.OperatorSettings()
        settings.process.ultimate_exiting_timeout = None
        settings.execution.executor = ThreadPoolExecutor(_EXECUTOR_THREADS)
        if self._program.operator.trusted:
            # What it stands in for would not share kopf's records and finalizer with the operator under test.
            prefix = self._program.host
            settings.persistence.finalizer = f"{prefix}/finalizer"
            settings.persistence.progress_storage = kopf.AnnotationsProgressStorage(prefix=prefix)
            settings.persistence.diffbase_storage = kopf.AnnotationsDiffBaseStorage(prefix=prefix)
        return settings

    async def _fit_settings(self, settings: kopf.OperatorSettings, **_: object) -> None:
        """Runs after the operator's own startup handlers."""
        # A real server's bookmarks keep this timeout from firing, and simulated watches have none.
        settings.watching.inactivity_timeout = _A_YEAR
        # When it fires, kopf sends SIGKILL to its process, which here is the test's.
        settings.process.ultimate_exiting_timeout = None
        if settings.admission.server is not None:
            settings.admission.server = self._server
        if self._probing:
            paths = bookkeeping.paths_of(settings, self._registry)
            self._probe = asyncio.create_task(self._show_settings(paths, settings.admission.managed))
        if self._probing or self._answers_webhooks:
            settings.admission.managed = None
            empty = kopf.OperatorRegistry()
            self._registry._changing, self._registry._spawning = empty._changing, empty._spawning
            self._registry._watching = empty._watching

    async def _show_settings(self, paths: Sequence[str], managed: str | None) -> None:
        configurations = await self._server.managed_configurations(managed, self._insights) if managed else []
        self._program.settings = Settings(paths, configurations)
