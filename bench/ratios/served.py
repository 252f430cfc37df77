"""The rows that are measured over HTTPS, on reckon and on the reference in turn."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

from . import servers
from .figures import DEPLOYMENT, Figure, Setup, at_least, at_most, require
from .peers import peers_program
from .servers import Server

DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments"
CONNECTIONS = 8
WATCHERS = 100
PEER = "the reference"


def _on_both(setup: Setup, measure: Callable[[Server], list[float]]) -> list[tuple[float, float]]:
    """For each amount, reckon's median and the reference's. Every repetition has a new server."""
    ours: list[list[float]] = []
    theirs: list[list[float]] = []
    for _ in range(setup.repetitions):
        for start, results in (servers.reckon, ours), (servers.reference, theirs):
            with tempfile.TemporaryDirectory(dir=setup.scratch) as directory, start(Path(directory)) as server:
                results.append(measure(server))
    medians = [map(statistics.median, zip(*results, strict=True)) for results in (ours, theirs)]
    return list(zip(medians[0], medians[1], strict=True))


def _create_deployment(server: Server) -> int:
    return int(server.call("POST", DEPLOYMENTS, DEPLOYMENT.read_bytes())["metadata"]["resourceVersion"])


def _patch(setup: Setup, server: Server) -> tuple[int, float]:
    """How many patches wrk had answered, and in how many seconds."""
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{max(1, round(4 * setup.scale))}", "-s", "bench/patch.lua"]
    for header in f"Authorization: {server.authorization}", "Content-Type: application/merge-patch+json":
        command += ["-H", header]
    output = subprocess.check_output([*command, "-H", "User-Agent: bench", f"{server.url}{DEPLOYMENTS}/web"])
    summary = json.loads(output.splitlines()[-1])
    require(summary["errors"] == 0, f"{summary['errors']} patches to {server.url} failed")
    return summary["requests"], summary["seconds"]


def https(setup: Setup) -> Iterator[Figure]:
    def measure(server: Server) -> list[float]:
        created = _create_deployment(server)
        patches, seconds = _patch(setup, server)
        version = int(server.call("GET", f"{DEPLOYMENTS}/web")["metadata"]["resourceVersion"])
        require(version >= created + patches, "a patch changed nothing")
        return [patches / seconds]

    [(ours, theirs)] = _on_both(setup, measure)
    yield Figure("merge patch over HTTPS", "/s", ours, PEER, theirs, at_least(40))


def watchers(setup: Setup) -> Iterator[Figure]:
    program = peers_program(setup)

    def measure(server: Server) -> list[float]:
        command = [program, "watch", str(server.kubeconfig), str(WATCHERS), str(_create_deployment(server))]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout is not None
                process.stdout.readline()
                patches, _ = _patch(setup, server)
                server.call("DELETE", f"{DEPLOYMENTS}/web")
                output = process.stdout.read()
                require(process.wait() == 0, "the watchers failed")
            finally:
                process.terminate()
        seen = json.loads(output)
        # Each connection may have had one more patch on its way when wrk ended.
        require(0 <= seen["changes"] - patches <= CONNECTIONS, f"{patches} patches gave {seen['changes']} events")
        return [WATCHERS * seen["changes"] / seen["seconds"]]

    [(ours, theirs)] = _on_both(setup, measure)
    yield Figure(f"events to {WATCHERS} watchers", "/s", ours, PEER, theirs, at_least(20))


def start(setup: Setup) -> Iterator[Figure]:
    directory = Path(os.environ.get("RECKON_SHARED", "../shared")) / "public/gateway-api/crds"
    definitions = [yaml.load(path.read_text(), yaml.CSafeLoader) for path in sorted(directory.glob("*.yaml"))]
    require(bool(definitions), f"there are no definitions in {directory}: set RECKON_SHARED")
    bodies = [json.dumps(definition).encode() for definition in definitions]
    paths = [
        f"/apis/{spec['group']}/{version['name']}/{spec['names']['plural']}"
        for spec in (definition["spec"] for definition in definitions)
        for version in spec["versions"]
        if version["served"]
    ]

    def measure(server: Server) -> list[float]:
        begun = time.perf_counter()
        for body in bodies:
            code, answer = server.send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", body)
            require(code == 201, f"a definition was refused: {answer[:500]!r}")
        for path in paths:
            while server.send("GET", path)[0] != 200:
                require(time.perf_counter() < begun + 120, f"{path} is not served")
                time.sleep(0.002)
        return [1e3 * server.seconds_to_start, server.bytes_at_start / 1e6, 1e3 * (time.perf_counter() - begun)]

    ready, memory, installed = _on_both(setup, measure)
    yield Figure("start until ready", " ms", ready[0], PEER, ready[1], at_most(1 / 50))
    yield Figure("resident memory then", " MB", memory[0], PEER, memory[1], at_most(1 / 10))
    yield Figure("installing the Gateway API", " ms", installed[0], PEER, installed[1], at_most(1 / 10))
