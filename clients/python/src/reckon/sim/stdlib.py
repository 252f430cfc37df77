"""Makes the standard library's waits, threads and entropy obey the simulator, and refuses its sockets.

Each replacement acts only in a simulated thread. time-machine covers the wall clock, but none of these.
"""

import _thread
import asyncio
import contextlib
import functools
import os
import queue
import random
import socket
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any
from unittest import mock

from reckon.sim import network, threads
from reckon.sim.loop import Loop
from reckon.sim.process import this_process
from reckon.sim.threads import Thread

# Apart from the `random` module's own generator, which an operator may seed.
_entropy = random.Random()
_jobs: weakref.WeakKeyDictionary[ThreadPoolExecutor, list[Future[Any]]] = weakref.WeakKeyDictionary()
_own_threads: weakref.WeakKeyDictionary[threading.Thread, weakref.ref[Thread]] = weakref.WeakKeyDictionary()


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


def _start(thread: Thread, own: threading.Thread) -> None:
    """Makes a thread that the operator starts one of its process's, which waits in virtual time and ends in a crash."""
    starter = sys._getframe(2).f_globals.get("__name__", "")
    if starter.startswith(("multiprocessing.", "concurrent.futures.process")):  # These wait on pipes.
        with threads.unsimulated():
            return own.start()
    if starter.startswith("kr8s."):
        network.refuse("keep one thread for all its blocking calls", "Use kr8s.asyncio")
    if own in _own_threads:
        raise RuntimeError("threads can only be started once")
    run, process = own.run, this_process()

    def work() -> None:
        try:
            run()
        except Exception as error:
            process.note_error("a thread", "has died", error)

    simulated = thread.group.spawn(work, own)
    _own_threads[own] = weakref.ref(simulated)
    thread.wait(lambda: own.ident)


def _is_alive(_: Thread, own: threading.Thread) -> bool:
    if own not in _own_threads:
        with threads.unsimulated():
            return own.is_alive()
    simulated = _own_threads[own]()
    return simulated is not None and not simulated.done


def _join(thread: Thread, own: threading.Thread, timeout: float | None = None) -> None:
    if own in _own_threads:
        thread.wait(lambda: not _is_alive(thread, own), timeout)
    else:
        with threads.unsimulated():
            own.join(timeout)


def _refuse(_: Thread, *args: object, **options: object) -> None:
    address = [each for each in args if not isinstance(each, socket.socket)]
    network.refuse_socket(address[0] if address else options.get("host"))


def _run_program(_: Thread, popen: subprocess.Popen[Any], args: Any, *rest: Any, **options: Any) -> None:
    program = os.fsdecode(args if isinstance(args, str | bytes | os.PathLike) else args[0])
    this_process().note(
        f"runs {os.path.basename(program.split()[0])} as a subprocess, which cannot reach the simulated cluster and "
        "suffers no faults"
    )
    with threads.unsimulated():
        subprocess.Popen.__init__(popen, args, *rest, **options)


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
        (threading.Thread, "start", _start),
        (threading.Thread, "is_alive", _is_alive),
        (threading.Thread, "join", _join),
        (asyncio, "new_event_loop", lambda _: Loop()),
        (asyncio.events, "new_event_loop", lambda _: Loop()),
        (subprocess.Popen, "__init__", _run_program),
        (os, "urandom", lambda _, size: _entropy.randbytes(size)),
        (random, "_urandom", lambda _, size: _entropy.randbytes(size)),
        (socket, "getaddrinfo", _refuse),
        (socket.socket, "connect", _refuse),
        (socket, "gethostbyname", _refuse),
        (socket.socket, "connect_ex", _refuse),
        (socket.socket, "sendto", lambda thread, *args: _refuse(thread, args[-1])),
        (socket.socket, "bind", _refuse),
    ]
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.enter_context(mock.patch.object(threading, "Lock", _Lock))
        stack.enter_context(mock.patch.object(queue, "SimpleQueue", vars(queue)["_PySimpleQueue"]))
        for replacement in replacements:
            stack.enter_context(replace(*replacement))
        yield
