"""Forks of the test's process, which make the runs of a search."""

import contextlib
import json
import mmap
import os
import select
import signal
import socket
import sys
import threading
import warnings
from collections.abc import Callable
from typing import IO, NoReturn

# How often the workers, and the signals that have come, are looked at.
_POLL_SECONDS = 0.05
# reckon gives a shorter search no workers, unless it is asked for a number.
_FEWEST_SEEDS = 50
_FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)


class Workers:
    """Forks one for each connection that reckon sends. There, `work` gets that connection.

    `on_signal` is told here of a signal that was sent to a worker.
    """

    def __init__(self, work: Callable[[IO[bytes]], None], on_signal: Callable[[int], None]) -> None:
        self._work = work
        self._on_signal = on_signal
        self._requests, self.reckons_end = socket.socketpair()
        self._connections: dict[int, socket.socket] = {}  # By process ID.
        # Only this process keeps the second end, so the workers see it go.
        self._lifeline = os.pipe()
        self._signal = mmap.mmap(-1, 1)  # The last that a worker has got.

    def serve_until_readable(self, commands: IO[bytes], meanwhile: Callable[[], None]) -> None:
        """Only between runs, when no thread of an operator is alive. It calls `meanwhile` now and then."""
        sources = [commands.fileno(), self._requests.fileno()]
        ready: list[int] = []
        while commands.fileno() not in ready:
            ready = select.select(sources, [], [], _POLL_SECONDS)[0]
            if self._requests.fileno() in ready:
                for descriptor in socket.recv_fds(self._requests, 1, 1)[1]:
                    self._fork(socket.socket(fileno=descriptor))
            self._tell_deaths()
            if number := self._signal[0]:
                self._signal[0] = 0
                self._on_signal(number)
            meanwhile()

    def close(self) -> None:
        for pid, connection in self._connections.items():
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            connection.close()
        for each in (self._requests, self.reckons_end, self._signal):
            each.close()
        for descriptor in self._lifeline:
            os.close(descriptor)

    def _fork(self, connection: socket.socket) -> None:
        connection.set_inheritable(False)
        connection.setblocking(True)
        _flush()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # Of the threads of pytest's plugins.
            pid = os.fork()
        if pid == 0:
            self._be_worker(connection)
        self._connections[pid] = connection

    def _be_worker(self, connection: socket.socket) -> NoReturn:
        try:
            # Ctrl-C is for the test's process, which then ends the search in good order.
            os.setsid()
            for number in _FORWARDED:
                signal.signal(number, lambda caught, _: self._signal.__setitem__(0, caught))
            for other in self._connections.values():
                other.close()
            os.close(self._lifeline[1])
            threading.Thread(target=self._end_with_parent, daemon=True).start()
            self._work(connection.makefile("rwb"))  # type: ignore[arg-type]
            _flush()
        finally:
            os._exit(0)

    def _end_with_parent(self) -> None:
        os.read(self._lifeline[0], 1)
        os._exit(0)

    def _tell_deaths(self) -> None:
        for pid in list(self._connections):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if not ended:
                continue
            code = os.waitstatus_to_exitcode(status)
            error = f"exit status {code}" if code >= 0 else f"signal: {signal.strsignal(-code)}"
            # It may have left half a line.
            with self._connections.pop(pid) as connection, contextlib.suppress(OSError):
                connection.sendall(f"\n{json.dumps({'lost': 'died', 'error': error})}\n".encode())


def default_count(seeds: int | None) -> int:
    """0 leaves it to reckon, which does not know that pytest-xdist's processes share the cores."""
    sharers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "0"))
    return (
        max(1, len(os.sched_getaffinity(0)) // sharers) if sharers and (seeds is None or seeds >= _FEWEST_SEEDS) else 0
    )


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
