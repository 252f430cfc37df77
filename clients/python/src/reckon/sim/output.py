"""Drops what operators print and log during a search. pytest would show all of it, for every schedule."""

import contextlib
import functools
import logging
import os
from collections.abc import Iterator
from typing import TextIO
from unittest import mock


@functools.cache
def _null_device() -> TextIO:
    """Never closed, since an operator's log handlers may keep it."""
    return open(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8", errors="replace", closefd=False)


@contextlib.contextmanager
def dropped() -> Iterator[None]:
    with (
        contextlib.redirect_stdout(_null_device()),
        contextlib.redirect_stderr(_null_device()),
        mock.patch.object(logging.root, "handlers", [logging.NullHandler()]),
    ):
        yield
