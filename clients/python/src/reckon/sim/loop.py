"""An event loop with a virtual clock and no sockets."""

import asyncio
import contextlib
import weakref
from collections.abc import Coroutine
from typing import Any

from reckon.sim.threads import Crashed, Thread

# kopf's tasks need about ten rounds to end. One that swallows every cancellation is abandoned.
_ROUNDS_OF_CANCELLING = 200


class Loop(asyncio.BaseEventLoop):
    """Is its own selector: where another loop would sleep, it lets the other threads and the simulator go on."""

    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._woken = False
        self._jobs: weakref.WeakSet[asyncio.Future[Any]] = weakref.WeakSet()
        super().__init__()
        self._selector = self
        self._clock_resolution = 1e-6
        self.set_debug(False)  # It would object to answers, which come from another thread while this one waits.

    def time(self) -> float:
        return self._thread.group.monotonic()

    def call_soon(self, *args: Any, **kwargs: Any) -> asyncio.Handle:  # type: ignore[override]
        self._woken = True
        return super().call_soon(*args, **kwargs)

    def run_in_executor(self, *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        job = super().run_in_executor(*args)
        self._jobs.add(job)
        return job

    def select(self, timeout: float | None) -> list[object]:
        self._woken = False
        if timeout != 0:
            self._thread.wait(lambda: self._woken, timeout)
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
