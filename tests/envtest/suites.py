"""Runs the suites of tests/envtest/run, and counts their tests one by one."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

RUNTIME = "sigs.k8s.io/controller-runtime"
JOBSET = "sigs.k8s.io/jobset"
VERSIONS = {RUNTIME: "v0.25.3", JOBSET: "v0.10.1"}
QUICK_PACKAGES = [f"{RUNTIME}/pkg/{name}" for name in ("client", "controller/controllerutil")]
SLOW_PACKAGES = [
    f"{RUNTIME}/pkg/{name}" for name in ("cache", "builder", "controller", "manager", "source", "envtest", "webhook")
]
JOBSET_PACKAGES = [f"{JOBSET}/test/integration/{name}" for name in ("controller", "webhook")]
CLIENT = Path("clients/go").absolute()
EXAMPLE = Path("examples/website-operator").absolute()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reckon/envtest"


@dataclass
class Outcome:
    """The names of a suite's tests, with what went wrong in each that failed."""

    passed: Counter[str] = field(default_factory=Counter)
    failed: dict[str, str] = field(default_factory=dict)
    seconds: float = 0


@dataclass(frozen=True)
class Suite:
    """A compiled Ginkgo suite, and the directory in which `go test` would run it."""

    name: str
    binary: Path
    directory: Path

    def run(self, assets: str, scratch: Path) -> Outcome:
        report = scratch / "report.json"
        report.unlink(missing_ok=True)
        # Nothing may point envtest at other binaries or at a cluster that exists, or change reckon's defaults.
        dropped = ("TEST_ASSET_", "USE_EXIST", "RECKON_")
        kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
        started = time.monotonic()
        done = capture(
            [self.binary, "-test.timeout=10m", "-ginkgo.seed=1", "-ginkgo.no-color", f"-ginkgo.json-report={report}"],
            self.directory,
            kept | {"KUBEBUILDER_ASSETS": assets, "TMPDIR": str(scratch)},
        )
        outcome = Outcome(seconds=time.monotonic() - started)
        for spec in json.loads(report.read_text())[0]["SpecReports"] if report.exists() else []:
            name = " ".join([*(spec["ContainerHierarchyTexts"] or []), spec["LeafNodeText"] or spec["LeafNodeType"]])
            if "Failure" in spec and spec["State"] != "skipped":
                outcome.failed[name] = spec["Failure"]["Message"] + spec["Failure"].get("ForwardedPanic", "")
            elif spec["State"] == "passed" and spec["LeafNodeType"] == "It":
                outcome.passed[name] += 1
        return completed(outcome, done)


def capture(
    command: list[str | Path], directory: Path, environment: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, text=True, errors="replace", check=False
    )


def completed(outcome: Outcome, done: subprocess.CompletedProcess[str]) -> Outcome:
    """Makes a failure of a run that went wrong outside its tests, or ran none."""
    if not outcome.failed and (done.returncode or not outcome.passed):
        outcome.failed["as a whole"] = (done.stdout + done.stderr)[-4000:]
    return outcome


def go(directory: Path, *arguments: str) -> str:
    return subprocess.check_output(["go", *arguments], cwd=directory, text=True).strip()


def compile_suite(name: str, module: Path, package: str, *flags: str) -> Suite:
    binary = CACHE / f"{name.replace('/', '-')}.test"
    go(module, "test", "-c", "-vet=off", f"-o={binary}", *flags, package)
    return Suite(name, binary, Path(go(module, "list", *flags, "-f={{.Dir}}", package)))


def compile_others(module: str, packages: list[str]) -> list[Suite]:
    """Packages of other modules, unmodified in Go's module cache."""
    (CACHE / "go.mod").write_text(f"module suites\n\ngo 1.24.0\n\nrequire {module} {VERSIONS[module]}\n")
    return [compile_suite(package.removeprefix("sigs.k8s.io/"), CACHE, package, "-mod=mod") for package in packages]


def test_go_client() -> Outcome:
    done = capture(["go", "test", "-json", "-count=1", "-vet=off", "./reckontest"], CLIENT)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    outcome = Outcome(Counter(event["Test"] for event in events if event["Action"] == "pass" and "Test" in event))
    for test in [event["Test"] for event in events if event["Action"] == "fail" and "Test" in event]:
        outcome.failed[test] = "".join(event.get("Output", "") for event in events if event.get("Test") == test)
    return completed(outcome, done)


def test_python_client(scratch: Path) -> Outcome:
    report = scratch / "report.xml"
    done = capture(["pytest", "-p", "no:cacheprovider", f"--junitxml={report}", "clients/python/tests"], Path.cwd())
    outcome = Outcome()
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
        if len(case):
            outcome.failed[case.attrib["name"]] = case[0].text or ""
        else:
            outcome.passed[case.attrib["name"]] += 1
    return completed(outcome, done)


def show_failures(where: str, outcome: Outcome) -> None:
    for name, why in outcome.failed.items():
        print(f"FAIL {where}: {name}\n{why}\n", flush=True)


def tally(outcomes: dict[str, Outcome]) -> tuple[int, int]:
    for name, outcome in outcomes.items():
        show_failures(name, outcome)
        print(f"{name}: {outcome.passed.total()} pass")
    return sum(o.passed.total() for o in outcomes.values()), sum(len(o.failed) for o in outcomes.values())


def compare(suites: list[Suite], assets: str, scratch: Path) -> tuple[int, int]:
    """Only a spec that passes on the reference counts, as a pass or as a failure."""
    passed = failed = 0
    rows = ["| suite | pass on the reference | of those, on reckon | reference | reckon |", "| --- " * 5 + "|"]
    for suite in suites:
        reference, reckon = suite.run(os.environ["KUBERNETES_BIN"], scratch), suite.run(assets, scratch)
        show_failures(f"{suite.name} on the reference", reference)
        show_failures(f"{suite.name} on reckon", reckon)
        wanted, both = reference.passed.total(), (reference.passed & reckon.passed).total()
        passed += both
        failed += max(wanted - both, len(reckon.failed.keys() - reference.failed.keys()), int(wanted == 0))
        rows.append(f"| `{suite.name}` | {wanted} | {both} | {reference.seconds:.1f} s | {reckon.seconds:.1f} s |")
    print("\n".join(rows))
    return passed, failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compare", action="store_true", help="more packages, on reckon and on the reference")
    parser.add_argument("--jobset", action="store_true", help="only jobset's integration suites; needs port 8080")
    options = parser.parse_args()
    CACHE.mkdir(parents=True, exist_ok=True)
    if options.jobset:
        suites = compile_others(JOBSET, JOBSET_PACKAGES)
    else:
        suites = compile_others(RUNTIME, QUICK_PACKAGES + SLOW_PACKAGES if options.compare else QUICK_PACKAGES)
        suites.append(compile_suite(EXAMPLE.name, EXAMPLE, "./test"))
    with tempfile.TemporaryDirectory(prefix="reckon-envtest-") as scratch:
        fill = [os.environ["RECKON_BIN"], "envtest-assets", f"{scratch}/assets"]
        assets = subprocess.check_output(fill, text=True).strip()
        if options.compare:
            passed, failed = compare(suites, assets, Path(scratch))
        else:
            outcomes = {suite.name: suite.run(assets, Path(scratch)) for suite in suites}
            if not options.jobset:
                outcomes |= {"clients/go": test_go_client(), "clients/python": test_python_client(Path(scratch))}
            passed, failed = tally(outcomes)
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
