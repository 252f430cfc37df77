"""Ctrl-C, SIGTERM and a test's timeout end a search with its findings told and saved."""

import os
import re
import shlex

import pytest
from pages import EXAMPLES

pytest_plugins = ["pytester"]

# The signal comes at a fixed run, well after the bug has been found.
TESTS = """
import itertools, os, signal

# A shell's background job starts with it ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

def test_long(reckon_sim):
    runs = itertools.count()

    def before_run():
        if next(runs) == {at}:
            {interrupt}

    reckon_sim.survives({operator!r}, {scenario!r}, seeds=10**4, stop_at_first=False, before_run=before_run)

def test_next():
    pass
"""


@pytest.fixture
def run(pytester, monkeypatch):
    for name in [name for name in os.environ if name.startswith("RECKON_SEED")]:
        monkeypatch.delenv(name)

    def run(operator, interrupt, *arguments, at=20):
        paths = {"operator": str(EXAMPLES / operator), "scenario": str(EXAMPLES / "workspace.yaml")}
        pytester.makepyfile(TESTS.format(interrupt=interrupt, at=at, **paths))
        return pytester.runpytest_subprocess(*arguments)

    return run


@pytest.mark.parametrize(
    ("name", "arguments", "passed"), [("SIGINT", [], 0), ("SIGTERM", [], 0), ("SIGALRM", ["--timeout=3600"], 1)]
)
def test_a_signal_ends_the_search(run, name, arguments, passed):
    result = run("workspace_buggy.py", f"os.kill(os.getpid(), signal.{name})", *arguments)
    result.assert_outcomes(failed=1, passed=passed)
    result.stdout.fnmatch_lines(["*FOUND END/persistentvolumeclaims/extra*"])
    assert os.path.exists(shlex.split(re.search("RECKON_REPLAY=(.*)", result.stdout.str())[1])[0])


def test_a_search_that_was_cut_short_is_no_pass(run, monkeypatch):
    # Workers each count their own runs, and so would get as far as a warning.
    monkeypatch.setenv("RECKON_IN_PROCESS", "1")
    result = run("workspace_fixed.py", "os.kill(os.getpid(), signal.SIGINT)", at=10)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*no findings in * schedules*"])


def test_a_signal_ends_the_wait_for_a_worker_that_hangs(pytester):
    operator, scenario = str(EXAMPLES / "workspace_fixed.py"), str(EXAMPLES / "workspace.yaml")
    pytester.makepyfile(f"""
        import os, signal

        def test_long(reckon_sim):
            own = os.getpid()

            def before_run():
                if os.getpid() != own:
                    os.kill(own, signal.SIGTERM)
                    signal.pause()

            reckon_sim.survives({operator!r}, {scenario!r}, workers=2, patience=3600, before_run=before_run)
    """)
    pytester.runpytest_subprocess(timeout=300).stdout.fnmatch_lines(["*INTERRUPTED*"])


def test_a_search_ends_ahead_of_the_tests_timeout(pytester):
    operator, scenario = str(EXAMPLES / "workspace_fixed.py"), str(EXAMPLES / "workspace.yaml")
    # The deadline is moved to the present, so that nothing here depends on this machine's speed.
    pytester.makepyfile(f"""
        import time

        def test_long(reckon_sim):
            assert 3000 < reckon_sim.interrupts.deadline() - time.monotonic() <= 3600
            reckon_sim.interrupts.deadline = time.monotonic
            reckon_sim.survives({operator!r}, {scenario!r}, seeds=10**4)
    """)
    result = pytester.runpytest_subprocess("--timeout=3600", "--timeout-method=thread")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*no findings in * schedule*", "*timeout*"])
