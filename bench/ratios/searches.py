"""The rows of whole searches: of real operators, under pytest, and to the first finding."""

import functools
import os
import re
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from . import baseline
from .figures import RECKON, Figure, Setup, at_least, at_most, require
from .servers import REFERENCE

# For each operator: its module, and the command that renders its manifests from that directory.
OPERATORS = {
    "jobset": ("sigs.k8s.io/jobset", "kubectl kustomize config/default"),
    "trust-manager": ("github.com/cert-manager/trust-manager", "helm template deploy/charts/trust-manager"),
}
FEW_SEEDS = 2


@dataclass(frozen=True)
class Outcome:
    output: str
    status: int
    seconds: float
    cpu_seconds: float  # With those of the processes that it waited for.


def _run(command: Sequence[str | Path], directory: Path, variables: Mapping[str, str], cores: int = 1) -> Outcome:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    require(len(allowed) == cores, f"these rows need {cores} cores")
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    ended = subprocess.run(
        ["taskset", "-c", ",".join(map(str, allowed)), *command],
        cwd=directory,
        env=_environment() | dict(variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Outcome(ended.stdout, ended.returncode, seconds, cpu_seconds)


@functools.cache
def _tools() -> str:
    """The directory of kube-apiserver, etcd, kubectl and helm."""
    return subprocess.check_output([REFERENCE, "install"], text=True).strip()


def _environment() -> dict[str, str]:
    return dict(os.environ, PATH=f"{_tools()}:{os.environ['PATH']}", RECKON_BIN=str(Path(RECKON).resolve()))


def _directory(operator: str) -> Path:
    return Path("tests/field", operator).resolve()


@functools.cache
def _test_binary(setup: Setup, operator: str, old: bool = False) -> Path:
    """Today's is built as `reckon test` builds it. The first release had no overlay."""
    binary, directory = setup.scratch / f"{operator}-{old}.test", _directory(operator)
    arguments: list[str | Path] = ["test", "-C", directory, "-vet=off", "-tags=timed", "-c", "-o", binary]
    if not old:
        subprocess.run([RECKON, *arguments], check=True)
        return binary
    modfile = setup.scratch / f"{operator}.mod"
    shutil.copy(directory / "go.sum", modfile.with_suffix(".sum"))
    text = (directory / "go.mod").read_text()
    modfile.write_text(text.replace("../../../clients/go", str(baseline.checkout() / "clients/go")))
    subprocess.run(["go", *arguments, "-mod=mod", f"-modfile={modfile}"], check=True)
    return binary


@functools.cache
def _rendered(setup: Setup, operator: str) -> Path:
    """The CRDs and webhook configurations, for those that cannot read kustomize's or Helm's files."""
    module, command = OPERATORS[operator]
    source = subprocess.check_output(
        ["go", "list", "-m", "-f", "{{.Dir}}", module], cwd=_directory(operator), text=True
    )
    text = subprocess.check_output(command.split(), cwd=source.strip(), env=_environment())
    wanted = ("CustomResourceDefinition", "WebhookConfiguration")
    objects = [each for each in yaml.load_all(text, yaml.CSafeLoader) if each and each["kind"].endswith(wanted)]
    path = setup.scratch / f"{operator}.yaml"
    path.write_text(yaml.dump_all(objects, Dumper=yaml.CSafeDumper))
    return path


def _search(setup: Setup, operator: str, seeds: int, *flags: str, old: bool = False, cores: int = 1) -> Outcome:
    variables = {"RECKON_SEEDS": str(seeds)}
    if old:
        variables["RECKON_BIN"] = str(baseline.checkout() / RECKON)
        flags = (*flags, f"-rendered={_rendered(setup, operator)}")
    outcome = _run([_test_binary(setup, operator, old), *flags], _directory(operator), variables, cores)
    require(f"schedules: {seeds}\n" in outcome.output, f"a search of {operator} fell short:\n{outcome.output}")
    return outcome


def _cpu_of_a_schedule(setup: Setup, operator: str, old: bool) -> float:
    """What each further schedule adds to a search."""
    seeds = max(10, round(300 * setup.scale))
    few, many = (_search(setup, operator, count, "-waive", old=old) for count in (FEW_SEEDS, FEW_SEEDS + seeds))
    return (many.cpu_seconds - few.cpu_seconds) / seeds


def _under_envtest(setup: Setup, operator: str) -> float:
    flags = f"-envtest={_tools()}", f"-rendered={_rendered(setup, operator)}"
    output = _run([_test_binary(setup, operator), *flags], _directory(operator), {}, cores=2).output
    seconds = re.search(r"^seconds: (\S+)", output, re.MULTILINE)
    require(seconds is not None, f"{operator} did not run under envtest:\n{output}")
    assert seconds
    return float(seconds[1])


def schedules(setup: Setup) -> Iterator[Figure]:
    for operator in OPERATORS:
        rounds = [
            (
                _cpu_of_a_schedule(setup, operator, old=False),
                _cpu_of_a_schedule(setup, operator, old=True),
                _under_envtest(setup, operator),
            )
            for _ in range(setup.repetitions)
        ]
        ours, old, real = (1e3 * statistics.median(each) for each in zip(*rounds, strict=True))
        yield Figure(f"a schedule of {operator}", " ms", ours, baseline.COMMIT, old, at_most(1 / 3))
        yield Figure(f"a schedule of {operator}", " ms", ours, "envtest", real, at_most(1 / 200))


def _on_two_cores(work: str, seeds: int, rounds: list[list[Outcome]], report: str) -> Figure:
    """Each round has a search on one core, and one on two. `report` is a pattern for what they must agree in."""
    reports = {tuple(re.findall(report, each.output, re.DOTALL)) for both in rounds for each in both}
    require(len(reports) == 1 and () not in reports, f"the reports of {work} differ: {reports}")
    one, two = (seeds / statistics.median(each.seconds for each in column) for column in zip(*rounds, strict=True))
    return Figure(f"{work}, two cores", "/s", two, "one core", one, at_least(1.8))


def cores(setup: Setup) -> Iterator[Figure]:
    seeds = max(20, round(1000 * setup.scale))
    rounds = [[_search(setup, "jobset", seeds, cores=count) for count in (1, 2)] for _ in range(setup.repetitions)]
    yield _on_two_cores("schedules under go test", seeds, rounds, r"report:.*end of report")

    prepare = "source tests/interop/tools.sh && use_python_clients >&2 && command -v pytest"
    pytest = subprocess.check_output(["bash", "-c", prepare], text=True).strip()
    command = [pytest, "-q", "-rP", "--durations=1", "-p", "no:cacheprovider", "bench/kopf_search.py"]
    variables = {"RECKON_SEEDS": str(seeds), "PYTHONDONTWRITEBYTECODE": "1"}

    def under_pytest(count: int) -> Outcome:
        """The test's own time, without pytest's start and exit."""
        outcome = _run(command, Path.cwd(), variables, count)
        require(outcome.status == 0, f"the search under pytest failed:\n{outcome.output}")
        return replace(outcome, seconds=float(re.findall(r"([\d.]+)s call ", outcome.output)[0]))

    rounds = [[under_pytest(count) for count in (1, 2)] for _ in range(setup.repetitions)]
    yield _on_two_cores("schedules under pytest", seeds, rounds, rf" in {seeds} schedules.*?\ntried: [^\n]*")


def first_finding(setup: Setup) -> Iterator[Figure]:
    programs = [
        (Path("bazel-bin/bench/first_finding").resolve(), Path.cwd()),
        (baseline.checkout() / "bazel-bin/examples/gallery/first_finding", baseline.checkout()),
    ]
    ours, old = [], []
    for name in subprocess.check_output([programs[0][0]], text=True).split():
        now, before = (_run([program, name], directory, {}) for program, directory in programs)
        require(now.status == 0 and before.status in (0, 1), f"{name} was not found:\n{now.output}{before.output}")
        ours.append(1e3 * now.cpu_seconds)
        old.append(1e3 * before.cpu_seconds)
    work = f"first finding, median of {len(ours)} bugs"
    yield Figure(work, " ms", statistics.median(ours), baseline.COMMIT, statistics.median(old), at_most(1 / 10))
    yield Figure("the same, their mean", " ms", statistics.mean(ours), baseline.COMMIT, statistics.mean(old))
