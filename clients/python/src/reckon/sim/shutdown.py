"""Gives SIGTERM to kopf, which installs its signal handlers only in the interpreter's main thread."""

import asyncio
import contextlib
import signal
from typing import Any
from unittest import mock

from kopf._core.reactor import running

from reckon.sim.process import this_process

_check_stop_flags = running.stop_flag_checker


def _install_handler(*, signal_flag: asyncio.Future[signal.Signals], **arguments: Any) -> Any:
    def handle() -> None:
        if not signal_flag.done():
            signal_flag.set_result(signal.SIGTERM)

    this_process().on_sigterm = handle
    return _check_stop_flags(signal_flag=signal_flag, **arguments)


def handled() -> contextlib.AbstractContextManager[object]:
    return mock.patch.object(running, "stop_flag_checker", _install_handler)
