"""A search's runs are made in forks of the test's process."""

import os
import re
import subprocess

import pytest
from reckon.cluster import ReckonError, find_binary

pytest_plugins = ["pytester"]

FAULTS = {"faults": ["server-error", "timeout"]}
# It takes a timeout for success.
OPERATOR = """
    import os, reckon.sim

    @on_create
    def make(**_):
        headers, body = {{"Content-Type": "application/json"}}, b'{{"metadata": {{"name": "made"}}}}'
        url = "http://reckon.invalid/api/v1/namespaces/default/configmaps"
        if reckon.sim.request("POST", url, headers, body).status == 500:
            {on_server_error}
            raise kopf.TemporaryError("again", delay=1)
"""


@pytest.fixture
def explore(search):
    def run(on_server_error="pass", **options):
        source = OPERATOR.format(on_server_error=on_server_error)
        return search(source, scenario=FAULTS, **{"seeds": 16, "workers": 2, "stop_at_first": False} | options)

    return run


def test_the_report_does_not_depend_on_the_workers(explore):
    reports = [explore(in_process=True), explore(workers=3)]
    assert reports[0].findings == ["END/configmaps/missing"]
    assert len({re.sub(r"\S+\.log", "", each.text) for each in reports}) == 1


@pytest.mark.parametrize(
    ("end", "words"),
    [
        ("os._exit(3)", "ended its process: exit status 3"),
        ("os.kill(os.getpid(), 9)", "ended its process: signal: Killed"),
        ("while True: pass", "(?s)did not fall idle.*make \\(handlers.py\\)"),
    ],
)
def test_a_lost_worker_costs_one_run(explore, end, words):
    report = explore(end, patience=3 if "while" in end else 60)
    assert sorted(report.findings) == ["END/configmaps/missing", "PANIC/make"]
    assert report.details["schedules"] == 16
    assert re.search(words, report.text)
    lost = next(each for each in report.failures if each.name == "PANIC/make")
    assert re.search(rf"was replaced, in seeds? {lost.seed}\b", report.text)


def test_a_failure_of_the_test_in_a_worker_is_told(explore):
    own, runs = os.getpid(), []

    def before_run():
        runs.append(os.getpid())
        if len(runs) - runs.count(own) == 3:
            pytest.fail("the fake was misused")

    with pytest.raises(ReckonError, match="the fake was misused"):
        explore(before_run=before_run)


def test_the_shards_of_a_job_merge(pytester, monkeypatch, explore, tmp_path):
    whole = explore(in_process=True)
    pytester.makepyfile(f"""
        def test_it(reckon_sim):
            paths = {str(tmp_path / "handlers.py")!r}, {str(tmp_path / "scenario.yaml")!r}
            reckon_sim.survives(*paths, seeds=16, stop_at_first=False)
    """)
    monkeypatch.setenv("RECKON_SHARDS", "2")
    monkeypatch.setenv("RECKON_REPORTS", str(tmp_path / "reports"))
    progress = ""
    for index in "01":
        monkeypatch.setenv("JOB_COMPLETION_INDEX", index)
        progress += pytester.runpytest_subprocess().stderr.str()
    assert f"reckon: test_it: seed {whole.failures[0].seed} shows the failure END/configmaps/missing" in progress
    merged = subprocess.run([find_binary(), "merge", tmp_path / "reports"], capture_output=True, text=True, check=False)
    assert merged.returncode == 1
    for start in ("FOUND ", "fired: ", "tried: "):
        assert next(line for line in whole.text.splitlines() if line.startswith(start)) in merged.stdout
