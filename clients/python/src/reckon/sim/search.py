"""Searches and replays, as a test asks for them."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pytest

from reckon.cluster import ReckonError
from reckon.sim import clients, stdlib
from reckon.sim.driver import Driver
from reckon.sim.operator import BOOKKEEPING, PROGRAMS, Operator

_LIKELY_CAUSES = """
In Python, look for:
  - the order of a set: of strings (fix it with PYTHONHASHSEED=0) or of objects (sort it);
  - state that outlives the operator: in a file, an installed library or a module that the test imports;
  - a thread of its own, or a generator made with `random.Random()` and no seed.
"""


@dataclasses.dataclass(frozen=True)
class Report:
    ok: bool
    text: str
    details: dict[str, Any]  # As `--json` writes it.

    @property
    def findings(self) -> list[str]:
        return [finding["name"] for finding in self.details.get("findings", [])]


@dataclasses.dataclass(frozen=True)
class Simulator:
    """Paths are relative to `directory`, `logs` gets the logs of findings, and `rerun` runs this test alone."""

    directory: Path
    logs: Path
    rerun: str

    def survives(self, operator: str | Path, scenario: str | Path, **options: Any) -> None:
        """Fails the test, with the shrunk story, if `search` finds anything."""
        __tracebackhide__ = True
        try:
            report = self.search(operator, scenario, **options)
        except ReckonError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not report.ok:
            pytest.fail(report.text, pytrace=False)
        print(report.text)

    def search(
        self,
        operator: str | Path,
        scenario: str | Path,
        *,
        files: Iterable[str | Path] = (),
        seeds: int = 200,
        stop_at_first: bool = True,
        replay: str | Path | None = None,
        guided: bool = False,
        patience: float = 60,
        **kopf_options: Any,
    ) -> Report:
        """Tries `seeds` schedules, or replays a log. Raises ReckonError if there is no result."""
        greeting = {
            "scenario": str(self.directory / scenario),
            "files": [str(self.directory / path) for path in files],
            "programs": PROGRAMS,
            "ignore": BOOKKEEPING,
            "seeds": seeds,
            "stopAtFirst": stop_at_first,
            "logs": str(self.logs),
            "rerun": self.rerun,
            "replay": str(self.directory / replay) if replay else "",
            "guided": guided,
        }
        try:
            program = Operator(self.directory / operator, kopf_options)
        except (OSError, SyntaxError) as error:
            raise ReckonError(f"cannot load {operator}: {error}") from None
        verbose = bool(replay or os.environ.get("RECKON_REPLAY"))
        with stdlib.simulated(), clients.carried(), program.installed(verbose=verbose):
            closing = Driver(program.run, patience).converse(greeting)
        if error_text := closing.get("error"):
            raise ReckonError(error_text)
        text, details = closing.get("text", ""), closing.get("report", {})
        if "NOT REPLAYED" in text or details.get("divergence"):
            text += _LIKELY_CAUSES
        return Report(bool(closing.get("ok")), text, details)
