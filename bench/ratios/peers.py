"""Builds bench/peers."""

import functools
import subprocess

from .figures import Setup


@functools.cache
def peers_program(setup: Setup) -> str:
    path = str(setup.scratch / "peers")
    subprocess.run(["go", "build", "-C", "bench/peers", "-o", path], check=True)
    return path
