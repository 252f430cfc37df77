"""Runs `reckon serve` for a test."""

import http.client
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from conform import Json, Server

# The default is where Bazel puts it.
RECKON = str(Path(os.environ.get("RECKON_BIN", "cli/reckon")).absolute())
PATIENCE = 60


def scratch() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="reckon-test-", dir=os.environ.get("TEST_TMPDIR"))


def reckon(*arguments: str | Path) -> "subprocess.CompletedProcess[str]":
    """Runs a command to its end."""
    return subprocess.run([RECKON, *arguments], capture_output=True, text=True, timeout=PATIENCE, check=False)


class Served:
    """A running server, whose files are in `directory`."""

    def __init__(self, directory: Path, *arguments: str | Path) -> None:
        self.kubeconfig = directory / "kubeconfig"
        self.output = directory / "output"
        with self.output.open("w") as output:
            self.process = subprocess.Popen(
                [RECKON, "serve", "--kubeconfig", self.kubeconfig, *arguments],
                stdout=output,
                stderr=output,
                env={**os.environ, "TMPDIR": str(directory)},
            )
        deadline = time.monotonic() + PATIENCE
        while not self.kubeconfig.exists():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"reckon serve did not start: {self.output.read_text()}")
            time.sleep(0.005)
        self.server = Server.from_kubeconfig(self.kubeconfig)

    def open(
        self, method: str, path: str, body: Json = None, headers: dict[str, str] | None = None
    ) -> http.client.HTTPResponse:
        """Sends a request on a connection that closes with the response. An empty header is left out."""
        given = {
            "Authorization": f"Bearer {self.server.token}",
            "User-Agent": "tester/1.0",
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
            "Connection": "close",
            **(headers or {}),
        }
        connection = self.server.connect()
        text = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request(method, path, text, {name: value for name, value in given.items() if value})
        return connection.getresponse()

    def ask(self, method: str, path: str, body: Json = None, headers: dict[str, str] | None = None) -> tuple[int, Json]:
        with closing(self.open(method, path, body, headers)) as response:
            text = response.read().decode()
            return response.status, json.loads(text) if text.startswith("{") else text

    def stop(self) -> int:
        """Sends SIGTERM, and gives the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()


@contextmanager
def serve(*arguments: str | Path) -> Iterator[Served]:
    """Fails unless the server lasts the block out and then ends cleanly."""
    with scratch() as directory:
        served = Served(Path(directory), *arguments)
        try:
            yield served
        finally:
            if status := served.stop():
                raise RuntimeError(f"reckon serve ended with status {status}: {served.output.read_text()}")
