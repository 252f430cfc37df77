"""Starts and stops `reckon serve`."""

import base64
import http.client
import os
import re
import shutil
import ssl
import subprocess
import time
import urllib.parse
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

from reckon.manifests import Manifests, as_argument

# Bounds a start or a stop, each of which takes milliseconds.
_PATIENCE_SECONDS = 60

# Those that have started and not been stopped, in which the pytest plugin marks each test.
running: list["Cluster"] = []


class ReckonError(Exception):
    """reckon is missing, did not start or did not end cleanly."""


def find_binary() -> str:
    """Finds reckon: at $RECKON_BIN, or else on the PATH."""
    name = os.environ.get("RECKON_BIN") or "reckon"
    if path := shutil.which(name):
        return path
    raise ReckonError(
        f"cannot find {name}. In a checkout of reckon, run `tools/reckon --help` to build it. "
        "Then copy bazel-bin/cli/reckon to a directory on your PATH, or set RECKON_BIN to its path."
    )


def gates_text(gates: Mapping[str, bool] | None) -> str:
    """As the flag --feature-gates takes them."""
    return ",".join(f"{name}={on}" for name, on in (gates or {}).items())


class Cluster:
    """A running server, with its files in `directory`. Stop it, or use it in a `with` block.

    `manifests` are files, directories or Helm charts to apply first. `kubeconfig` is an administrator's,
    and `log` is what `reckon log`, `get` and the other reading commands take.
    """

    def __init__(
        self,
        directory: Path,
        manifests: Iterable[Manifests] = (),
        *,
        collect: bool = True,
        kubernetes_version: str = "",
        feature_gates: Mapping[str, bool] | None = None,
    ) -> None:
        self.kubeconfig = directory / "kubeconfig"
        self.log = directory / "log"
        self._output = directory / "output"
        self._binary = find_binary()
        command: list[str | Path] = [self._binary, "serve", self.log, "--kubeconfig", self.kubeconfig]
        for each in manifests:
            command += ["-f", as_argument(each, Path()) if isinstance(each, Mapping) else each]
        if not collect:
            command.append("--no-collect")
        if version := os.environ.get("RECKON_KUBERNETES_VERSION") or kubernetes_version:
            command += ["--kubernetes-version", version]
        if feature_gates:
            # The flag overrides the variable, which is to override the test.
            command += ["--feature-gates", f"{gates_text(feature_gates)},{os.environ.get('RECKON_FEATURE_GATES', '')}"]
        self.kubeconfig.unlink(missing_ok=True)
        with self._output.open("wb") as output:
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self.kubeconfig.exists():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self._process.kill()
                raise self._failure("did not start")
            time.sleep(0.001)
        self._access = dict(re.findall(r'^ +([a-z-]+): "?([^"\n]+)', self.kubeconfig.read_text("utf-8"), re.MULTILINE))
        running.append(self)

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def mark(self, test: str) -> None:
        """Records in the log that a test begins, for `reckon log --test` and `reckon check`."""
        authority = base64.b64decode(self._access["certificate-authority-data"]).decode()
        connection = http.client.HTTPSConnection(
            self._access["server"].removeprefix("https://"),
            timeout=_PATIENCE_SECONDS,
            context=ssl.create_default_context(cadata=authority),
        )
        headers = {"Authorization": f"Bearer {self._access['token']}", "Reckon-Actor": "test"}
        with closing(connection):
            connection.request("GET", f"/version?reckonTest={urllib.parse.quote(test)}", headers=headers)
            connection.getresponse().read()

    def warnings(self) -> list[str]:
        """What the server has warned of, such as manifests that it skipped."""
        return [line for line in self._output.read_text("utf-8").splitlines() if line.startswith("warning: ")]

    def timeline(self, last: int = 30) -> str:
        """The last events of the log, one a line, or why it cannot be read."""
        printed = subprocess.run([self._binary, "log", self.log], capture_output=True, encoding="utf-8", check=False)
        return printed.stderr if printed.returncode else "\n".join(printed.stdout.splitlines()[-last:])

    def stop(self) -> None:
        """Raises ReckonError if the server crashed earlier, or does not end cleanly now."""
        if self in running:
            running.remove(self)
        self._process.terminate()
        try:
            self._process.wait(_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
        if self._process.wait():
            raise self._failure("failed")

    def _failure(self, what: str) -> ReckonError:
        return ReckonError(f"reckon serve {what} (status {self._process.wait()}):\n{self._output.read_text('utf-8')}")
