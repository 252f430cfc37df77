"""Searches and replays, as a test asks for them."""

import contextlib
import dataclasses
import itertools
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pytest

from reckon.cluster import ReckonError, gates_text
from reckon.manifests import Manifests, as_argument
from reckon.sim import bookkeeping, credentials, output, stdlib, transports
from reckon.sim.driver import Driver
from reckon.sim.interrupts import Interrupts
from reckon.sim.operator import Operator
from reckon.sim.process import Message
from reckon.sim.programs import Programs
from reckon.sim.report import Report
from reckon.sim.services import Service
from reckon.sim.workers import default_count

_DEFAULT_SEEDS = 200
_SEARCH_VARIABLES = tuple(
    f"RECKON_{name}"
    for name in ("SEEDS", "SEED", "FIRST_SEED", "TIME", "SHARD", "SHARDS", "KEEP", "REPLAY", "BREAK_AT", "REPORTS")
)
_LIKELY_CAUSES = """
In Python, look for:
  - the order of a set: of strings (fix it with PYTHONHASHSEED=0) or of objects (sort it);
  - state that outlives the operator: in a file, an installed library or a module that the test imports;
  - a fake that `before_run` does not make anew;
  - a subprocess, or a generator made with `random.Random()` and no seed.
"""


@dataclasses.dataclass(frozen=True)
class Simulator:
    """Paths are relative to `directory`, `logs` gets the logs of findings, and `rerun` runs this test alone.

    `show` gets the text of a pass that the user must still read. If `quiet`, the operators' own output shows only
    in a replay. `progress` gets a line for each finding as it comes, and the counts now and then. `test` names the
    test alike in all shards.
    """

    directory: Path
    logs: Path
    rerun: str
    interrupts: Interrupts = dataclasses.field(default_factory=Interrupts)
    show: Callable[[str], None] = lambda _: None
    quiet: bool = False
    progress: Callable[[str], None] = lambda _: None
    test: str = ""
    _searches: Iterator[int] = dataclasses.field(default_factory=lambda: itertools.count(1), init=False, repr=False)

    def survives(self, operator: str | Path | Operator, scenario: str | Path, **options: Any) -> None:
        """Fails the test, with the shrunk story, if `search` finds a failure, or with `strict` a warning.

        A pass with warnings, a kept log or a fault that no longer fires has its report in pytest's summary, and in the
        JUnit property `reckon report`.
        """
        __tracebackhide__ = True
        try:
            report = self.search(operator, scenario, **options)
        except ReckonError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not report.ok:
            pytest.fail(report.text, pytrace=False)
        print(report.text)
        if report.warnings or report.unfired or report.kept_log:
            self.show(report.text)

    def search(
        self,
        operator: str | Path | Operator,
        scenario: str | Path,
        *,
        files: Iterable[Manifests] = (),
        kubernetes_version: str = "",
        feature_gates: Mapping[str, bool] | None = None,
        operators: Iterable[str | Path | Operator] = (),
        services: Iterable[Service] = (),
        before_run: Callable[[], object] = lambda: None,
        seeds: int | None = None,
        time: float | None = None,
        workers: int | None = None,
        in_process: bool = False,
        stop_at_first: bool = True,
        strict: bool = False,
        keep: int | None = None,
        replay: str | Path | None = None,
        guided: bool = False,
        patience: float = 60,
        **kopf_options: Any,
    ) -> Report:
        """Searches within `seeds` and `time`, or replays a log. Raises ReckonError if there is no result.

        Logs go to pytest's temporary directory, or to RECKON_LOG_DIR. Ctrl-C or SIGTERM ends the search with the
        findings so far, and stops pytest. Under pytest-timeout the search ends shortly before the test's time is up,
        and the other tests go on. RECKON_* variables override the arguments.

        Args:
            operator: The file that `kopf run` would be given, or an `Operator`.
            scenario: The path of the scenario.
            files: More initial objects: files, kustomize directories or Helm charts.
            kubernetes_version: Overrides the scenario's, as "1.35".
            feature_gates: Override the scenario's.
            operators: More operators, and stand-ins for other controllers.
            services: Fakes of what the operators call outside the cluster.
            before_run: Called before each run, to reset what outlives a crash.
            seeds: How many schedules to try; 200 by default, and no limit if `time` is given.
            time: Ends the search after this many seconds.
            workers: How many forks make the runs; by default one for each core, shared out under pytest-xdist, and
                none for under 50 seeds. Fault-free runs, replays, RECKON_SEED and a test under a debugger use none.
            in_process: Makes every run in the test's own process.
            stop_at_first: Ends the search at its first failure.
            strict: Has a warning fail the test too.
            keep: A seed whose log is saved even if it passes.
            replay: A log to run again in place of a search.
            guided: Lets that replay carry on where the code has changed. A fault that no longer fires is tried at
                similar requests, and the replay fails if the finding shows there or if there are none.
            patience: Seconds of real time after which an operator that never waits has stalled. That fails the test
                with the stuck thread's stack. In a worker it is a finding, and the search goes on.
            **kopf_options: Go to `kopf.operator`, as `namespaces=["team"]`. The default is cluster-wide and standalone.
        """
        first, *others = (each if isinstance(each, Operator) else Operator(each) for each in (operator, *operators))
        first = dataclasses.replace(first, options={**first.options, **kopf_options})
        programs = Programs([first, *others], self.directory)
        services = list(services)
        if len({service.name for service in services}) < len(services):
            raise ReckonError("each service needs a name of its own")
        driver = Driver(programs, services, before_run, patience)
        greeting = {
            "scenario": str(self.directory / scenario),
            "files": [as_argument(each, self.directory) for each in files],
            "kubernetesVersion": kubernetes_version,
            "featureGates": gates_text(feature_gates),
            "programs": programs.greeting(),
            "handles": ["sigterm", "failed-discovery"],
            "outside": bool(services),
            "ignore": bookkeeping.DEFAULT_PATHS,
        }
        if seeds is None and time is None:
            seeds = _DEFAULT_SEEDS
        number = next(self._searches)
        request = {
            "test": self.test if number == 1 else f"{self.test} #{number}",
            "workers": workers or default_count(seeds),
            # As text, since reckon takes the number 0 for a field that is not set.
            "seeds": "" if seeds is None else str(seeds),
            "time": "" if time is None else f"{time:f}s",
            "keep": "" if keep is None else str(keep),
            "strict": strict,
            "stopAtFirst": stop_at_first,
            "logs": str(self.logs),
            "rerun": self.rerun,
            "replay": str(self.directory / replay) if replay else "",
            "guided": guided,
        }
        replaying = bool(replay or os.environ.get("RECKON_REPLAY"))
        environment = dict(os.environ)
        with (
            contextlib.nullcontext() if replaying else self.interrupts.caught(),
            output.dropped() if self.quiet and not replaying else contextlib.nullcontext(),
            tempfile.TemporaryDirectory(prefix="reckon-") as scratch,
            credentials.configured(Path(scratch)),
            transports.carried(),
            stdlib.simulated(),
        ):
            greeting = _with_settings(greeting, driver, programs, environment, Path(scratch))
            with programs.installed(verbose=replaying):
                closing = driver.converse(
                    greeting | request,
                    environment | self.interrupts.environment(),
                    self.interrupts,
                    progress=self.progress,
                    in_process=in_process or _is_debugged(),
                )
        if error_text := closing.get("error"):
            raise ReckonError(error_text)
        text, details = closing.get("text", ""), closing.get("report", {})
        if "NOT REPLAYED" in text or details.get("divergence"):
            text += _LIKELY_CAUSES
        return Report(bool(closing.get("ok")), text, details)


def _is_debugged() -> bool:
    tracer = getattr(sys.gettrace(), "__module__", "")
    return tracer == "bdb" or "pydevd" in sys.modules


def _with_settings(
    greeting: Message, driver: Driver, programs: Programs, environment: dict[str, str], scratch: Path
) -> Message:
    """Starts the operators once, to add what their settings imply.

    Managed webhooks become initial objects, as in a cluster where the operator was installed before anyone used it.
    """
    environment = {name: value for name, value in environment.items() if name not in _SEARCH_VARIABLES}
    with programs.installed(verbose=False):
        closing = driver.converse(
            greeting | {"seeds": 1, "logs": str(scratch)}, environment, Interrupts(), programs.are_probed
        )
    if driver.failure:
        raise ReckonError(closing["error"])
    programs.probing = False
    ignore, files = list(greeting["ignore"]), list(greeting["files"])
    for settings in programs.settings():
        ignore += settings.bookkeeping
        for configuration in settings.webhook_configurations:
            path = scratch / f"managed-webhooks-{len(files)}.json"
            path.write_text(json.dumps(configuration))
            files.append(str(path))
    return greeting | {"ignore": ignore, "files": files}
