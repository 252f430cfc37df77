"""The `reckon` and `reckon_sim` fixtures for pytest."""

import contextlib
import functools
import os
import shlex
import tempfile
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from reckon.cluster import Cluster, ReckonError, running
from reckon.manifests import as_argument

if TYPE_CHECKING:
    from reckon.sim import Simulator

_CLUSTER = pytest.StashKey[Cluster]()
_DEADLINE = pytest.StashKey[float]()
_TERMINAL = pytest.StashKey[int]()
# A property of a test reaches the JUnit file and pytest-xdist's main process. Unlike a Python warning, it cannot be
# filtered out or turned into an error.
_REPORT_PROPERTY = "reckon report"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("reckon_manifests", "files or directories that every reckon cluster starts with", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "reckon(*manifests, collect=True, kubernetes_version=..., feature_gates=...): "
        "more manifests, relative to the test's file, and settings for its cluster",
    )
    # Standard error as it is now, before a test's output is captured.
    config.stash[_TERMINAL] = os.dup(2)
    config.add_cleanup(functools.partial(os.close, config.stash[_TERMINAL]))


def _progress_of(node: pytest.Item) -> Callable[[str], None]:
    start = "\n"  # pytest is in the middle of a line.

    def show(text: str) -> None:
        nonlocal start
        os.write(node.config.stash[_TERMINAL], f"{start}reckon: {node.name}: {text}\n".encode())
        start = ""

    return show


def _new_directory(tmp_path_factory: pytest.TempPathFactory) -> Path:
    if keep_in := os.environ.get("RECKON_LOG_DIR"):
        os.makedirs(keep_in, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix="reckon-", dir=keep_in)).absolute()
    return tmp_path_factory.mktemp("reckon")


@pytest.fixture
def reckon_sim(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> "Simulator":
    """Runs kopf operators under the simulator. Paths are relative to the test's file."""
    try:
        from reckon.sim import Simulator
        from reckon.sim.interrupts import Interrupts
    except ModuleNotFoundError as error:
        raise pytest.fail.Exception(f"{error}: install pytest-reckon with its [kopf] extra", pytrace=False) from None
    file = os.path.relpath(request.path, request.config.invocation_params.dir)
    # It decides the order of a set of strings, so a replay needs the same.
    hashing = [f"PYTHONHASHSEED={seed}"] if (seed := os.environ.get("PYTHONHASHSEED")) else []
    rerun = shlex.join([*hashing, "pytest", f"{file}::{request.node.nodeid.partition('::')[2]}"])
    interrupts = Interrupts(
        deadline=lambda: request.node.stash.get(_DEADLINE, None),
        on_stop=lambda reason: setattr(request.session, "shouldstop", reason),
    )
    return Simulator(
        request.path.parent,
        _new_directory(tmp_path_factory),
        rerun,
        interrupts,
        show=lambda text: request.node.user_properties.append((_REPORT_PROPERTY, text)),
        quiet=request.config.getoption("capture") != "no",
        progress=_progress_of(request.node),
        test=request.node.nodeid,
    )


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """Shows the warnings of tests that passed, whose output pytest hides."""
    for report in terminalreporter.getreports("passed"):
        for name, text in report.user_properties:
            if name == _REPORT_PROPERTY:
                terminalreporter.section(f"reckon: {report.nodeid}", yellow=True)
                terminalreporter.line(text)


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_timeout_set_timer(item: pytest.Item, settings: Any) -> None:
    """pytest-timeout calls this as the test's time starts to run."""
    item.stash[_DEADLINE] = time.monotonic() + settings.timeout


@pytest.fixture
def reckon(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> Iterator[Cluster]:
    """A new cluster, which KUBECONFIG names while the test runs."""
    marker = request.node.get_closest_marker("reckon") or pytest.mark.reckon.mark
    own = [as_argument(each, request.path.parent) for each in marker.args]
    manifests = [*request.config.getini("reckon_manifests"), *own]
    try:
        cluster = Cluster(_new_directory(tmp_path_factory), manifests, **marker.kwargs)
    except ReckonError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    with cluster:
        for warning in cluster.warnings():
            print(f"reckon: {warning}")
        request.node.stash[_CLUSTER] = cluster
        monkeypatch.setenv("KUBECONFIG", str(cluster.kubeconfig))
        yield cluster


def _mark(clusters: Iterable[Cluster], item: pytest.Item) -> None:
    for cluster in clusters:
        # A server that has crashed is reported when it is stopped.
        with contextlib.suppress(OSError):
            cluster.mark(item.nodeid)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    """Marks the test in each cluster: before its fixtures run, or after them in one that they start."""
    earlier = list(running)
    _mark(earlier, item)
    yield
    _mark((each for each in running if each not in earlier), item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and (cluster := item.stash.get(_CLUSTER, None)):
        text = f"{cluster.timeline()}\nall of it: reckon log {cluster.log}"
        report.sections.append(("the end of the cluster's timeline", text))
    return report
