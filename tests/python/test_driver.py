"""Small operators, each of which leans on one promise of the driver."""

import json
import os
import re
import shlex
import textwrap
import time
from pathlib import Path

import pytest
from reckon import ReckonError

pytest_plugins = ["pytester"]

EXAMPLES = Path(__file__).parents[2] / "examples/kopf"
PAGE = {"apiVersion": "example.com/v1", "kind": "Page", "metadata": {"name": "a"}}
PRELUDE = """
import asyncio, datetime, json, os, random, secrets, select, socket, threading, time, uuid
import kopf
from kubernetes import client, config, watch
import reckon.sim

on_create = kopf.on.create("example.com", "pages")
"""


@pytest.fixture
def search(reckon_sim, tmp_path):
    """Creates a Page under an operator. `expect` is CEL over the Page's final `status`."""

    def run(source, expect=None, scenario=None, seeds=1, **options):
        steps = {"files": [str(EXAMPLES / "page_crd.yaml")], "steps": [{"apply": PAGE}], **(scenario or {})}
        if expect:
            each = {"apiVersion": "example.com/v1", "kind": "Page"}
            steps["expect"] = [{"name": "result", "each": each, "rule": expect.replace("status", "object.status")}]
        (tmp_path / "scenario.yaml").write_text(json.dumps(steps))
        (tmp_path / "handlers.py").write_text(PRELUDE + textwrap.dedent(source))
        report = reckon_sim.search(tmp_path / "handlers.py", tmp_path / "scenario.yaml", seeds=seeds, **options)
        print(report.text)
        return report

    return run


@pytest.mark.parametrize(
    ("kind", "wait"),
    [
        ("async def", "await asyncio.sleep(3600)"),
        ("async def", "await asyncio.to_thread(time.sleep, 3600)"),
        ("def", "time.sleep(3600)"),
        ("def", "threading.Event().wait(3600)"),
    ],
)
def test_every_clock_shows_a_wait(search, kind, wait):
    source = f"""
        def clocks():
            return datetime.datetime.now(datetime.UTC).timestamp(), time.time(), time.monotonic()

        @on_create
        {kind} waited(**_):
            before = clocks()
            {wait}
            return [round(after - start) for start, after in zip(before, clocks())]
    """
    scenario = {"steps": [{"apply": PAGE}, {"wait": "2h"}], "quiet": "2h"}
    assert search(source, "status.waited == [3600, 3600, 3600]", scenario).ok


def test_a_result_that_only_a_creation_writes_is_lost_in_a_crash(search):
    report = search("@on_create\ndef answer(**_): return 42", scenario={"faults": ["crash"]}, seeds=20)
    assert report.findings == ["END/pages.example.com/status.answer"]


def test_an_expectation_can_fail_and_the_test_gets_its_clock_back(search):
    before = time.time()
    assert search("@on_create\ndef answer(**_): return 1", "status.answer == 2").findings == ["EXPECT/result"]
    assert time.time() >= before


def test_kopf_retries_after_its_delay(search):
    source = """
        @on_create
        def waited(retry, runtime, **_):
            if retry < 2:
                raise kopf.TemporaryError("not yet", delay=300)
            return round(runtime.total_seconds())
    """
    assert search(source, "status.waited == 600").ok


def test_a_plain_daemon_is_stopped_by_a_deletion(search):
    source = """
        @kopf.daemon("example.com", "pages")
        def poll(stopped, **_):
            while not stopped:
                stopped.wait(600)
    """
    assert search(source, scenario={"steps": [{"apply": PAGE}, {"delete": PAGE}]}).ok


def test_a_handler_that_keeps_failing_is_found(search):
    report = search("@on_create\ndef broken(**_): return {}['missing']")
    assert report.findings == ["SETTLE/broken/errors"] and "KeyError: 'missing'" in report.text


def test_a_handler_that_recurses_without_end_is_named(search):
    report = search("@on_create\ndef bottomless(**_): bottomless()")
    assert report.findings == ["SETTLE/bottomless/errors"] and "RecursionError" in report.text


def test_a_handler_that_polls_for_ever_settles(search):
    assert search("@on_create\ndef poll(**_): raise kopf.TemporaryError('not yet', delay=60)").ok


@pytest.mark.parametrize(
    ("kind", "phase"),
    [
        ("def", "core.read_namespace('default').status.phase"),
        ("async def", "core.read_namespace('default').status.phase"),
        ("def", "next(watch.Watch().stream(core.list_namespace))['object'].status.phase"),
        ("def", "json.loads(reckon.sim.request('GET', URL, {}).body)['status']['phase']"),
        ("async def", "json.loads((await reckon.sim.request_async('GET', URL, {})).body)['status']['phase']"),
    ],
)
def test_a_handler_reaches_the_api(search, kind, phase):
    source = f"""
        URL = "/api/v1/namespaces/default"
        core = client.CoreV1Api(config.new_client_from_config())

        @on_create
        {kind} phase(**_):
            return {phase}
    """
    assert search(source, "status.phase == 'Active'").ok


@pytest.mark.parametrize("lock", ["Lock", "RLock"])
def test_a_lock_may_be_held_across_a_request(search, lock):
    source = f"""
        lock, entered = threading.{lock}(), []

        def visit():
            with lock:
                entered.append("in")
                client.CoreV1Api().read_namespace("default")
                entered.append("out")

        @on_create
        async def visits(**_):
            await asyncio.gather(asyncio.to_thread(visit), asyncio.to_thread(visit))
            return entered
    """
    assert search(source, "status.visits == ['in', 'out', 'in', 'out']").ok


def test_admission_handlers_run(search):
    source = """
        @kopf.on.startup()
        def serve(settings, **_):
            settings.admission.server = kopf.WebhookServer()
            settings.admission.managed = "pages.example.com"

        @kopf.on.mutate("example.com", "pages", operations=["CREATE"])
        def default_port(patch, **_):
            patch.spec["port"] = len(client.CoreV1Api().read_namespace("default").status.phase)

        @on_create
        def port(spec, **_):
            return spec.get("port")
    """
    assert search(source, "status.port == 6", {"steps": ["settle", {"apply": PAGE}], "waive": ["FRESH"]}).ok


def test_the_network_is_refused(search):
    source = """
        @on_create
        def refusal(**_):
            try:
                socket.create_connection(("service.invalid", 80))
            except reckon.ReckonError as error:
                return str(error)
    """
    assert search(source, "status.refusal.contains('service.invalid')").ok


def test_a_restart_forgets_the_operators_modules(search, tmp_path):
    (tmp_path / "memory.py").write_text("starts = []")
    source = """
        import memory
        memory.starts.append(1)

        @kopf.on.resume("example.com", "pages")
        @on_create
        def starts(**_):
            return len(memory.starts)
    """
    assert search(source, "status.starts == 1").ok


@pytest.mark.parametrize("stall", ["while True: pass", "select.select([], [], [], 4)"])
def test_a_stall_is_named(search, stall):
    source = f"""
        @on_create
        def stuck(**_):
            {stall}
    """
    with pytest.raises(ReckonError, match=r"(?s)has stalled.*handlers.py.*in stuck"):
        search(source, patience=2)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def (", "cannot load.*invalid syntax"),
        ("import no_such_module", "(?s)cannot load.*no_such_module"),
    ],
)
def test_an_operator_that_cannot_run_says_why(search, source, message):
    with pytest.raises(ReckonError, match=message):
        search(source)


def test_an_operator_that_stops_is_a_panic(search):
    report = search("@kopf.on.startup()\ndef connect(**_): raise kopf.PermanentError('no licence')")
    assert report.findings[0].startswith("PANIC") and "no licence" in report.text


def log_of(report):
    return shlex.split(re.search("RECKON_REPLAY=(.*)", report.text)[1])[0]


def test_a_finding_hides_the_secret_that_it_quotes(search):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"p": "hunter22"}}
    source = "@on_create\ndef broken(**_): return {}['hunter22']"
    scenario = {"steps": [{"apply": secret}, {"apply": PAGE}]}
    found = search(source, scenario=scenario)
    assert f"view:   reckon ui {shlex.quote(log_of(found))}\n" in found.text
    for report in (found, search(source, scenario=scenario, replay=log_of(found))):
        assert "KeyError: '(hidden)'" in report.text
        assert "hunter22" not in report.text + json.dumps(report.details)


def test_random_values_and_simultaneous_requests_replay(search):
    source = """
        async def make(name):
            body = json.dumps({"metadata": {"name": name}})
            await reckon.sim.request_async("POST", "/api/v1/namespaces/default/configmaps", {}, body)

        @on_create
        async def made(**_):
            names = [str(uuid.uuid4()), secrets.token_hex(), f"a{random.random()}"]
            random.Random().shuffle(names)
            await asyncio.gather(*map(make, names))
            return len(names)
    """
    found = search(source, "status.made == 0")
    assert "NOT REPLAYED" not in found.text
    for _ in range(3):
        replayed = search(source, "status.made == 0", replay=log_of(found))
        assert replayed.findings == found.findings[:1] and not replayed.details.get("divergence")


def test_a_run_that_cannot_be_repeated_says_where_and_why(search):
    source = "@on_create\ndef luck(**_): return random.Random().getrandbits(50)"
    found = search(source, "status.luck < 0")
    assert "NOT REPLAYED" in found.text and "random.Random()" in found.text
    replayed = search(source, "status.luck < 0", replay=log_of(found))
    assert not replayed.ok and replayed.details["divergence"]
    assert "now:        luck patched" in replayed.text and "likely cause" in replayed.text


def test_a_failure_prints_a_command_that_replays_it(pytester, monkeypatch):
    for name in [name for name in os.environ if name.startswith("RECKON_SEED")]:
        monkeypatch.delenv(name)
    operator, scenario = str(EXAMPLES / "workspace_buggy.py"), str(EXAMPLES / "workspace.yaml")
    pytester.makepyfile(f"def test_it(reckon_sim): reckon_sim.survives({operator!r}, {scenario!r})")
    monkeypatch.setenv("RECKON_LOG_DIR", str(pytester.path / "logs"))
    found = pytester.runpytest_inprocess()
    found.assert_outcomes(failed=1)
    log, command, *arguments = shlex.split(re.search("RECKON_REPLAY=(.*)", found.stdout.str())[1])
    assert command == "pytest"
    monkeypatch.setenv("RECKON_REPLAY", log)
    replayed = pytester.runpytest_inprocess(*arguments)
    replayed.assert_outcomes(failed=1)
    replayed.stdout.fnmatch_lines(["*persistentvolumeclaims*"])
    replayed.stdout.no_fnmatch_line("*likely cause*")
