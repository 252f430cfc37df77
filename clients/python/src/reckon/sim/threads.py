"""Real threads that run one at a time, in a fixed order, and wait in virtual time.

The event loop, each executor job and each thread that the operator starts is one.
A process is idle when all of them wait.
"""

import _thread
import contextlib
import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator

from reckon.cluster import ReckonError

MICROSECONDS = 1_000_000

_local = threading.local()


class Crashed(BaseException):
    """Unwinds a thread whose process has crashed."""


class Stall(ReckonError):
    """A process has not fallen idle in time."""

    def __init__(self, patience: float, stack: traceback.StackSummary) -> None:
        self.stack = stack
        self.cause = (
            f"it was not idle after {patience:g} s of real time. It may loop without waiting, or wait for what the "
            "simulator cannot see: a subprocess, a client written in C, or a lock that was made before the test."
        )
        super().__init__(f"the operator has stalled: {self.cause} It was here:\n{''.join(stack.format()[-8:])}")


class Thread:
    """Runs only between `resume` and its next `wait`."""

    def __init__(self, group: "Threads", work: Callable[[], None], real: threading.Thread) -> None:
        self.group = group
        self.done = False
        self.deadline: int | None = None
        self._work = work
        self._ready: Callable[[], object] = lambda: True
        self._real = real
        real.daemon = True
        vars(real)["run"] = self._run
        self._resumed = _thread.allocate_lock()
        self._paused = _thread.allocate_lock()
        self._resumed.acquire()
        self._paused.acquire()

    def wait(self, ready: Callable[[], object], seconds: float | None = None) -> bool:
        """Lets the others run until `ready()` or for `seconds`, and says which it was."""
        if self.group.crashed:
            raise Crashed
        if ready() or (seconds is not None and seconds <= 0):
            return bool(ready())
        self._ready = ready
        self.deadline = None if seconds is None else self.group.now + max(1, round(seconds * MICROSECONDS))
        self._paused.release()
        self._resumed.acquire()
        if self.group.crashed:
            raise Crashed
        return bool(ready())

    def can_run(self) -> bool:
        due = self.deadline is not None and self.deadline <= self.group.now
        return due or self.group.crashed or bool(self._ready())

    def resume(self, give_up_at: float) -> None:
        if self._real.ident is None:
            self._real.start()
        else:
            self._resumed.release()
        try:
            while not self._paused.acquire(timeout=max(1, give_up_at - time.monotonic())):
                if not self._is_debugged():
                    raise self.stall()
        except BaseException:
            # Ends a busy loop. A thread that is blocked in C stays behind until its call returns.
            self.done = self.group.crashed = True
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._real.ident or 0), ctypes.py_object(Crashed))
            raise

    def stall(self) -> Stall:
        return Stall(self.group.patience, self._stack())

    def _stack(self) -> traceback.StackSummary:
        frame = sys._current_frames().get(self._real.ident or 0)
        return traceback.extract_stack(frame) if frame else traceback.StackSummary()

    def _is_debugged(self) -> bool:
        return any(frame.filename.endswith("bdb.py") or "pydevd" in frame.filename for frame in self._stack())

    def _run(self) -> None:
        _local.thread = self
        try:
            self._work()
        except Crashed:
            pass
        finally:
            _local.thread = None
            self.done = True
            self._paused.release()


class Threads:
    """The threads of one process, and its clock in microseconds. The monotonic clock counts from `booted`."""

    def __init__(self, booted: int, now: int, patience: float) -> None:
        self.now = now
        self.patience = patience
        self.crashed = False
        self._booted = booted
        self._last_read = now
        self._reads = 0
        self._threads: list[Thread] = []

    def monotonic(self) -> float:
        self._reads = self._reads + 1 if self._last_read == self.now else 0
        self._last_read = self.now
        # Rounding can leave a deadline both not reached and no time away, so the clock creeps under code that spins.
        creep = min(self._reads // 1000, 100) * 1e-9
        # Not from zero, which code may take for "never".
        return 1000 + (self.now - self._booted) / MICROSECONDS + creep

    def spawn(self, work: Callable[[], None], real: threading.Thread | None = None) -> Thread:
        """`real`, which must not have started, does `work` in place of its own `run`."""
        self._threads.append(Thread(self, work, real or threading.Thread(name="reckon")))
        return self._threads[-1]

    def run_until_idle(self) -> int | None:
        """Gives the time of the next timer."""
        give_up_at = time.monotonic() + self.patience
        turns = 0
        # The youngest goes first, so that after a crash the jobs end before the loop that awaits them.
        while thread := next((each for each in reversed(self._threads) if not each.done and each.can_run()), None):
            thread.resume(give_up_at)
            turns += 1
            if thread.done:
                self._threads.remove(thread)
            elif turns > 1000 and time.monotonic() > give_up_at:
                raise thread.stall()
        return min((each.deadline for each in self._threads if each.deadline is not None), default=None)

    def crash(self) -> None:
        self.crashed = True
        self.run_until_idle()


def current() -> Thread | None:
    """The simulated thread that calls, if it is one."""
    return getattr(_local, "thread", None)


@contextlib.contextmanager
def unsimulated() -> Iterator[None]:
    """Gives the calling thread the real standard library."""
    thread, _local.thread = current(), None
    try:
        yield
    finally:
        _local.thread = thread
