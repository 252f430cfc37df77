"""Refuses what the simulator cannot carry, and names the client that tried."""

import sys
import traceback
from typing import NoReturn

from reckon.cluster import ReckonError
from reckon.sim.modules import is_installed
from reckon.sim.process import this_process


class NotCarried(ReckonError):
    """Ends the test if it makes a handler fail. If the operator carries on, the report has a note."""


def refuse(attempt: str, remedy: str) -> NoReturn:
    sentence = f"uses {_calling_library()} to {attempt}, which the simulator cannot carry. {remedy}"
    process = this_process()
    process.note(sentence)
    raise NotCarried(f"{process.program} {sentence}")


def refuse_socket(address: object) -> NoReturn:
    refuse(
        f"open a socket ({address!r})",
        "It carries HTTP from urllib3, requests, urllib, aiohttp and httpx; put a fake in place of any other client",
    )


def refusal_behind(error: BaseException | None) -> NotCarried | None:
    """Clients wrap the errors of their sockets, so this searches the causes of `error`."""
    seen, errors = set(), [error]
    while errors:
        each = errors.pop()
        if isinstance(each, NotCarried):
            return each
        if each is not None and id(each) not in seen:
            seen.add(id(each))
            errors += [each.__cause__, each.__context__, *(each.exceptions if isinstance(each, ExceptionGroup) else ())]
    return None


def _calling_library() -> str:
    """The package that the operator's own code has called, or else the one that began this task or thread."""
    library = "socket"
    for frame, _ in traceback.walk_stack(sys._getframe()):
        package: str = frame.f_globals.get("__name__", "").partition(".")[0]
        if package == "reckon":
            continue
        runs_the_caller = package == "kopf" or frame.f_code.co_name in ("_run", "_bootstrap_inner")
        if runs_the_caller or not is_installed(frame.f_code.co_filename):
            break
        library = package
    return library
