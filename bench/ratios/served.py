"""The rows that are measured over HTTPS, on reckon and on kube-apiserver in turn."""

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
# kube-apiserver retries patches that meet at one object, which flatters reckon. The targets are for this many.
OBJECTS = 100
WATCHERS = 100
PEER = "kube-apiserver"


def _on_both(setup: Setup, measure: Callable[[Server], list[float]]) -> list[tuple[float, float]]:
    """For each amount, reckon's median and kube-apiserver's. Every repetition has a new server."""
    ours: list[list[float]] = []
    theirs: list[list[float]] = []
    for _ in range(setup.repetitions):
        for start, results in (servers.reckon, ours), (servers.reference, theirs):
            with tempfile.TemporaryDirectory(dir=setup.scratch) as directory, start(Path(directory)) as server:
                results.append(measure(server))
    medians = [map(statistics.median, zip(*results, strict=True)) for results in (ours, theirs)]
    return list(zip(medians[0], medians[1], strict=True))


def _latest_version(server: Server) -> int:
    return int(server.call("GET", f"{DEPLOYMENTS}?limit=1")["metadata"]["resourceVersion"])


def _create_deployments(server: Server) -> None:
    deployment = json.loads(DEPLOYMENT.read_text())
    for index in range(OBJECTS):
        deployment["metadata"]["name"] = f"web-{index}"
        server.call("POST", DEPLOYMENTS, json.dumps(deployment).encode())


def _patch(setup: Setup, server: Server, objects: int) -> tuple[int, float]:
    """How many patches wrk had answered, and in how many seconds."""
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{max(1, round(3 * setup.scale))}", "-s", "bench/patch.lua"]
    for header in f"Authorization: {server.authorization}", "Content-Type: application/merge-patch+json":
        command += ["-H", header]
    output = subprocess.check_output([*command, "-H", "User-Agent: bench", server.url + DEPLOYMENTS, str(objects)])
    summary = json.loads(output.splitlines()[-1])
    require(summary["errors"] == 0, f"{summary['errors']} patches to {server.url} failed")
    return summary["requests"], summary["seconds"]


def _under_both_loads(setup: Setup, work: str, bound: float, rate: Callable[[Server, int], float]) -> Iterator[Figure]:
    def measure(server: Server) -> list[float]:
        _create_deployments(server)
        return [rate(server, objects) for objects in (OBJECTS, 1)]

    spread, single = _on_both(setup, measure)
    yield Figure(work, "/s", spread[0], PEER, spread[1], at_least(bound))
    yield Figure("the same, all to one Deployment", "/s", single[0], PEER, single[1])


def https(setup: Setup) -> Iterator[Figure]:
    def rate(server: Server, objects: int) -> float:
        before = _latest_version(server)
        patches, seconds = _patch(setup, server, objects)
        require(_latest_version(server) >= before + patches, "a patch changed nothing")
        return patches / seconds

    return _under_both_loads(setup, "merge patch over HTTPS", 25, rate)


def watchers(setup: Setup) -> Iterator[Figure]:
    program = peers_program(setup)

    def rate(server: Server, objects: int) -> float:
        command = [program, "watch", str(server.kubeconfig), str(WATCHERS), str(_latest_version(server))]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout is not None
                process.stdout.readline()
                patches, _ = _patch(setup, server, objects)
                server.call("DELETE", f"{DEPLOYMENTS}/web-{objects - 1}")
                output = process.stdout.read()
                require(process.wait() == 0, "the watchers failed")
            finally:
                process.terminate()
        seen = json.loads(output)
        # Each connection may have had one more patch on its way when this load ended, or the last.
        require(0 <= seen["changes"] - patches <= 2 * CONNECTIONS, f"{patches} patches gave {seen['changes']} events")
        return float(WATCHERS * seen["changes"] / seen["seconds"])

    return _under_both_loads(setup, f"events to {WATCHERS} watchers", 10, rate)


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
