"""Turns Ctrl-C, SIGTERM and a test's timeout into the orderly end of a search."""

import contextlib
import dataclasses
import signal
import subprocess
import threading
import time
import types
from collections.abc import Callable, Iterator
from typing import Any


@dataclasses.dataclass
class Interrupts:
    """`deadline` gives the `time.monotonic()` at which the test times out. `received` is the first signal, or 0."""

    deadline: Callable[[], float | None] = lambda: None
    received: int = 0
    on_stop: Callable[[str], None] = lambda _: None  # Told of a signal that must end the other tests too.

    def forward_to(self, child: subprocess.Popen[bytes]) -> None:
        """If a signal has come. reckon then ends its search, and ignores repeats."""
        if self.received:
            child.send_signal(signal.SIGINT if self.received == signal.SIGINT else signal.SIGTERM)

    def adopt(self, number: int) -> None:
        """Takes a signal to a worker as one to the test, though never as its second."""
        if not self.received:
            signal.raise_signal(number)

    def environment(self) -> dict[str, str]:
        """Has reckon end its search early enough to explain the findings before the deadline."""
        deadline = self.deadline()
        return {"TEST_TIMEOUT": str(max(1, int(deadline - time.monotonic())))} if deadline else {}

    @contextlib.contextmanager
    def caught(self) -> Iterator[None]:
        """Only notes the first signal. A second one acts as usual."""
        previous: dict[int, Any] = {}

        def restore() -> None:
            for number, handler in previous.items():
                signal.signal(number, handler)

        def note(number: int, _: types.FrameType | None) -> None:
            restore()
            self.received = number
            if number != signal.SIGALRM:
                self.on_stop(f"{signal.Signals(number).name} ended a search")

        if threading.current_thread() is threading.main_thread() and not self.received:
            # SIGALRM is pytest-timeout's, if the findings take longer to explain than the time that was left for it.
            for number in (signal.SIGINT, signal.SIGTERM, *([signal.SIGALRM] if self.deadline() else [])):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    previous[number] = signal.signal(number, note)
        try:
            yield
        finally:
            restore()
