"""Makes the standard library's waits, executors and entropy obey the simulator, and refuses its sockets.

Each replacement acts only in a simulated thread. time-machine covers the wall clock, but none of these.
"""

import _thread
import contextlib
import functools
import os
import queue
import random
import socket
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any
from unittest import mock

from reckon.cluster import ReckonError
from reckon.sim import threads
from reckon.sim.threads import Thread

# Apart from the `random` module's own generator, which an operator may seed.
_entropy = random.Random()
_jobs: weakref.WeakKeyDictionary[ThreadPoolExecutor, list[Future[Any]]] = weakref.WeakKeyDictionary()


def seed(value: str) -> None:
    random.seed(value)
    _entropy.seed(f"entropy {value}")


def replace(owner: object, name: str, simulated: Callable[..., Any]) -> contextlib.AbstractContextManager[object]:
    """Sends a simulated thread's calls of `owner.name` to `simulated`, with that thread as the first argument."""
    real = getattr(owner, name)

    @functools.wraps(real)
    def either(*args: Any, **kwargs: Any) -> Any:
        thread = threads.current()
        return simulated(thread, *args, **kwargs) if thread else real(*args, **kwargs)

    return mock.patch.object(owner, name, either)


def _monotonic(thread: Thread) -> float:
    return thread.group.monotonic()


def _sleep(thread: Thread, seconds: float) -> None:
    thread.wait(lambda: False, seconds)


def _wait(thread: Thread, condition: Any, timeout: float | None = None) -> bool:
    """Events, semaphores, queues and futures all wait on a condition."""
    waiter = _thread.allocate_lock()
    waiter.acquire()
    condition._waiters.append(waiter)
    state = condition._release_save()
    try:
        return thread.wait(lambda: not waiter.locked(), timeout)
    finally:
        condition._acquire_restore(state)
        if waiter.locked():
            condition._waiters.remove(waiter)


class _Lock:
    """Lets the other threads run while it is taken, since its holder may be waiting for an answer."""

    def __init__(self) -> None:
        self._real = _thread.allocate_lock()

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        thread = threads.current()
        if not thread or not blocking or not self._real.locked():
            return self._real.acquire(blocking, timeout)
        return thread.wait(lambda: not self._real.locked(), None if timeout < 0 else timeout) and self._real.acquire()

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self._real.release()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


def _new_reentrant_lock(_: Thread) -> object:
    lock = vars(threading)["_PyRLock"]()
    lock._block = _Lock()
    return lock


def _submit(thread: Thread, pool: ThreadPoolExecutor, job: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
    future: Future[Any] = Future()
    jobs = _jobs.setdefault(pool, [])
    jobs.append(future)

    def work() -> None:
        try:
            me = threads.current()
            assert me is not None
            me.wait(lambda: jobs.index(future) < pool._max_workers)
            if future.set_running_or_notify_cancel():
                future.set_result(job(*args, **kwargs))
        except BaseException as error:
            if not future.done():
                future.set_exception(error)
        finally:
            jobs.remove(future)

    thread.group.spawn(work)
    return future


def _shutdown(thread: Thread, pool: ThreadPoolExecutor, wait: bool = True, *, cancel_futures: bool = False) -> None:
    for future in _jobs.get(pool, []) if cancel_futures else []:
        future.cancel()
    if wait:
        thread.wait(lambda: not _jobs.get(pool))


def _refuse(_: Thread, *args: object, **__: object) -> None:
    address = next((each for each in args if not isinstance(each, socket.socket)), "")
    raise ReckonError(f"a simulated operator cannot use the network ({address!r}): give it a fake of that service")


@contextlib.contextmanager
def simulated() -> Iterator[None]:
    replacements: list[tuple[object, str, Callable[..., Any]]] = [
        (time, "monotonic", _monotonic),
        (time, "monotonic_ns", lambda thread: round(_monotonic(thread) * 1e9)),
        (time, "perf_counter", _monotonic),
        (time, "sleep", _sleep),
        (threading, "_time", _monotonic),
        (queue, "time", _monotonic),
        (threading, "RLock", _new_reentrant_lock),
        (threading.Condition, "wait", _wait),
        (ThreadPoolExecutor, "submit", _submit),
        (ThreadPoolExecutor, "shutdown", _shutdown),
        (os, "urandom", lambda _, size: _entropy.randbytes(size)),
        (random, "_urandom", lambda _, size: _entropy.randbytes(size)),
        (socket, "getaddrinfo", _refuse),
        (socket.socket, "connect", _refuse),
        (socket.socket, "bind", _refuse),
    ]
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.enter_context(mock.patch.object(threading, "Lock", _Lock))
        for replacement in replacements:
            stack.enter_context(replace(*replacement))
        yield
