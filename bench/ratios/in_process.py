"""The rows that Google Benchmark measures."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator

from .figures import DEPLOYMENT, RECKON, Figure, Setup, at_least, at_most, require
from .peers import peers_program

RATE = "items_per_second"
MEGABYTE = 1e6


def _run(setup: Setup, names: list[str], repetitions: int) -> dict[str, dict[str, float]]:
    """Each benchmark's median counters. Repetitions are interleaved, so that a busy spell spoils no one row."""
    output = subprocess.check_output(
        [
            "bazel-bin/bench/bench",
            f"--benchmark_filter=^({'|'.join(names)})/",
            f"--benchmark_repetitions={repetitions}",
            "--benchmark_enable_random_interleaving",
            "--benchmark_format=json",
        ],
        env=os.environ | {"RECKON_BENCH_SCALE": str(setup.scale), "RECKON_BENCH_LOG": str(setup.scratch / "history")},
    )
    return {
        run["run_name"].partition("/iterations")[0]: run
        for run in json.loads(output)["benchmarks"]
        if repetitions == 1 or run.get("aggregate_name") == "median"
    }


def patches(setup: Setup) -> Iterator[Figure]:
    names = ["RawAppend", "Patch/merge", "Patch/json", "Patch/strategic", "StatusPatch", "Apply"]
    rate = {name: run[RATE] for name, run in _run(setup, names, setup.repetitions).items()}
    fake = json.loads(subprocess.check_output([peers_program(setup), "fake", DEPLOYMENT, str(3 * setup.scale)]))
    merge = rate["Patch/merge"]
    yield Figure("merge patch", "/s", merge, "the fake client", fake["merge"], at_least(100))
    yield Figure("merge patch", "/s", merge, "a raw append", rate["RawAppend"], at_least(1 / 3))
    for work, name in [
        ("JSON patch", "Patch/json"),
        ("strategic patch", "Patch/strategic"),
        ("status patch with CEL rules", "StatusPatch"),
    ]:
        yield Figure(work, "/s", rate[name], "the merge patch", merge, at_least(1 / 2))
    yield Figure("server-side apply", "/s", rate["Apply"], "the fake client", fake["apply"], at_least(20))


def growth(setup: Setup) -> Iterator[Figure]:
    runs = _run(setup, ["Patch/(merge|large|usual_cluster|large_cluster)"], setup.repetitions)
    cost = {name.removeprefix("Patch/"): 1e6 / run[RATE] for name, run in runs.items()}
    yield Figure("patch to a 28 KB object", " µs", cost["large"], "2.8 KB", cost["merge"], at_most(1.5))
    yield Figure(
        "patch among 10,000 objects", " µs", cost["large_cluster"], "1,000", cost["usual_cluster"], at_most(1.5)
    )
    largest = max(run["largest_record"] for run in runs.values())
    yield Figure("largest record of those patches", " B", largest, "the allowance", 300, at_most(1))


def _seconds_to_get(setup: Setup, event: int) -> float:
    command = [RECKON, "get", str(setup.scratch / "history"), "deploy/web-0", "-o", "json", "--at", f"@{event}"]
    times = []
    for _ in range(setup.repetitions):
        start = time.perf_counter()
        output = subprocess.check_output(command)
        times.append(time.perf_counter() - start)
        # The objects are patched in turn, so this one's last change is recent.
        age = event - int(json.loads(output)["metadata"]["resourceVersion"])
        require(0 <= age < 1000, f"get --at @{event} gave an object that is {age} events old")
    return statistics.median(times)


def history(setup: Setup) -> Iterator[Figure]:
    written = _run(setup, ["WriteHistory"], 1)["WriteHistory"]
    events = int(written["events"])
    peak, early_peak = written["peak"] / MEGABYTE, written["peak_at_a_tenth"] / MEGABYTE
    yield Figure(f"memory after {events / 1e6:.2g} million events", " MB", peak, "a tenth", early_peak, at_most(1.5))

    rate = {name: run[RATE] for name, run in _run(setup, ["RawScan", "FullReplay"], setup.repetitions).items()}
    yield Figure("full replay, events", "/s", rate["FullReplay"], "a raw scan", rate["RawScan"], at_least(1 / 5))

    # The last is as far past a snapshot as any event can be.
    points = [events * part // 7 for part in range(1, 8)] + [int(written["last_snapshot"]) - 1]
    slowest = max(_seconds_to_get(setup, event) for event in points)
    replay = events / rate["FullReplay"]
    yield Figure("get --at, at its slowest", " ms", 1e3 * slowest, "the full replay", 1e3 * replay, at_most(1 / 100))


def pods(setup: Setup) -> Iterator[Figure]:
    held = _run(setup, ["HoldPods"], 1)["HoldPods"]
    yield Figure(f"memory for each of {held['pods']:,.0f} Pods", " B", held["bytes_each"], "JSON", held["json_each"])


def simulation(setup: Setup) -> Iterator[Figure]:
    runs = _run(setup, ["Patch/merge", "SimulatePatches", "SimulateExample"], setup.repetitions)
    rate = {name: run[RATE] for name, run in runs.items()}
    merge, one = rate["Patch/merge"], rate["SimulatePatches/1"]
    yield Figure("simulated patches, one core", "/s", one, "the merge patch", merge, at_least(1 / 2))
    yield Figure("simulated patches, two cores", "/s", rate["SimulatePatches/2"], "one core", one, at_least(1.8))
    yield Figure("simulated requests of the example", "/s", rate["SimulateExample/1"], "the merge patch", merge)
