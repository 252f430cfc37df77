"""Starts reckon or kube-apiserver on loopback, and talks to it."""

import base64
import contextlib
import http.client
import json
import os
import socket
import ssl
import subprocess
import time
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from .figures import RECKON, require

REFERENCE = "tests/conformance/reference"


class Server:
    def __init__(self, kubeconfig: Path, pids: list[int], seconds_to_start: float) -> None:
        self.kubeconfig = kubeconfig
        self.seconds_to_start = seconds_to_start
        config = yaml.safe_load(kubeconfig.read_text())
        cluster = config["clusters"][0]["cluster"]
        self.url: str = cluster["server"]
        self.authorization = f"Bearer {config['users'][0]['user']['token']}"
        context = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        self._connection = http.client.HTTPSConnection(urllib.parse.urlsplit(self.url).netloc, context=context)
        require(self.send("GET", "/readyz")[0] == 200, f"{self.url} is not ready")
        resident_pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
        self.bytes_at_start = resident_pages * os.sysconf("SC_PAGESIZE")

    def send(self, method: str, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        headers = {"Authorization": self.authorization, "Content-Type": "application/json", "User-Agent": "bench"}
        self._connection.request(method, path, body, headers)
        response = self._connection.getresponse()
        return response.status, response.read()

    def call(self, method: str, path: str, body: bytes | None = None) -> Any:
        code, answer = self.send(method, path, body)
        require(code < 300, f"{method} {path}: {answer.decode()}")
        return json.loads(answer)


@contextlib.contextmanager
def reckon(directory: Path) -> Iterator[Server]:
    kubeconfig = directory / "kubeconfig"
    start = time.perf_counter()
    command = [RECKON, "serve", str(directory / "log"), "--kubeconfig", str(kubeconfig)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not kubeconfig.exists():
                if process.poll() is not None:
                    require(False, f"reckon did not start: {process.communicate()[1]}")
                time.sleep(0.001)
            yield Server(kubeconfig, [process.pid], time.perf_counter() - start)
        finally:
            process.terminate()


def _three_free_ports() -> int:
    """The first of them."""
    while True:
        with contextlib.suppress(OSError, OverflowError), socket.create_server(("127.0.0.1", 0)) as first:
            port: int = first.getsockname()[1]
            with socket.create_server(("127.0.0.1", port + 1)), socket.create_server(("127.0.0.1", port + 2)):
                return port


@contextlib.contextmanager
def reference(directory: Path) -> Iterator[Server]:
    """etcd and kube-apiserver alone."""
    try:
        command = [REFERENCE, "start", str(directory), str(_three_free_ports())]
        subprocess.run(command, env=os.environ | {"CONTROLLERS": ""}, check=True)
        # The script writes one as it starts the programs, and the other once they are ready.
        pids, kubeconfig = directory / "pids", directory / "kubeconfig"
        seconds = kubeconfig.stat().st_mtime - pids.stat().st_mtime
        yield Server(kubeconfig, [int(pid) for pid in pids.read_text().split()], seconds)
    finally:
        subprocess.run([REFERENCE, "stop", directory], check=True)
