"""An event loop with a virtual clock and no sockets."""

import asyncio
import contextlib
import weakref
from collections.abc import Coroutine
from typing import Any, NoReturn

from reckon.sim import network
from reckon.sim.process import this_thread
from reckon.sim.threads import Crashed

# kopf's tasks need about ten rounds to end. One that swallows every cancellation is abandoned.
_ROUNDS_OF_CANCELLING = 200


class Loop(asyncio.BaseEventLoop):
    """Is its own selector: where another loop would sleep, it lets the other threads and the simulator go on."""

    def __init__(self) -> None:
        self._process = this_thread().group
        self._woken = False
        self._jobs: weakref.WeakSet[asyncio.Future[Any]] = weakref.WeakSet()
        super().__init__()
        self._selector = self
        self._clock_resolution = 1e-6
        self.set_debug(False)  # It would object to answers, which come from another thread while this one waits.

    def time(self) -> float:
        return self._process.monotonic()

    def call_soon(self, *args: Any, **kwargs: Any) -> asyncio.Handle:  # type: ignore[override]
        self._woken = True
        return super().call_soon(*args, **kwargs)

    def call_later(self, delay: float, *args: Any, **kwargs: Any) -> asyncio.TimerHandle:  # type: ignore[override]
        # A delay within the clock's resolution would take no time, so a wait for what rounding has left would spin.
        return super().call_later(max(delay, 2 * self._clock_resolution) if delay > 0 else delay, *args, **kwargs)

    async def getaddrinfo(self, host: Any, port: Any, **_: Any) -> NoReturn:
        network.refuse_socket((host, port))

    async def _refuse_socket(self, _: object, *address: object, **options: object) -> NoReturn:
        network.refuse_socket(address or options.get("host") or options.get("path"))

    async def _refuse_subprocess(self, _: object, program: object, *__: object, **___: object) -> NoReturn:
        network.refuse(f"run {str(program).split()[0]} from an event loop", "Call subprocess.run, or fake it")

    create_connection = create_server = create_unix_connection = sock_connect = _refuse_socket  # type: ignore[assignment]
    subprocess_exec = subprocess_shell = _refuse_subprocess  # type: ignore[assignment]

    def run_in_executor(self, *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        job = super().run_in_executor(*args)
        self._jobs.add(job)
        return job

    def select(self, timeout: float | None) -> list[object]:
        self._woken = False
        if timeout != 0:
            this_thread().wait(lambda: self._woken, timeout)
        return []

    def _process_events(self, _: object) -> None:
        pass

    def _write_to_self(self) -> None:
        self._woken = True

    def run(self, main: Coroutine[Any, Any, None]) -> None:
        """Runs `main` until it ends or the process crashes."""
        try:
            self.run_until_complete(main)
        finally:
            # Left to the garbage collector, the tasks' `finally` blocks would run inside a later process.
            self.set_exception_handler(lambda *_: None)
            for _ in range(_ROUNDS_OF_CANCELLING):
                tasks = asyncio.all_tasks(self)
                if not tasks:
                    break
                for task in [*self._jobs, *tasks]:
                    task.cancel()
                self.stop()
                with contextlib.suppress(Crashed):
                    self.run_forever()
            self.close()
