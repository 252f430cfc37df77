"""Small operators, each of which leans on one promise of the driver."""

import json
import os
import re
import shlex
import time

import pytest
from pages import EXAMPLES, PAGE, log_of
from reckon import ReckonError

pytest_plugins = ["pytester"]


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


def test_a_handler_that_keeps_failing_is_found(search):
    report = search("@on_create\ndef broken(**_): return {}['missing']")
    assert report.findings == ["SETTLE/broken/errors"] and "KeyError: 'missing'" in report.text


def test_a_handler_that_recurses_without_end_is_named(search):
    report = search("@on_create\ndef bottomless(**_): bottomless()")
    assert report.findings == ["SETTLE/bottomless/errors"] and "RecursionError" in report.text


def test_a_handler_that_polls_for_ever_settles(search):
    assert search("@on_create\ndef poll(**_): raise kopf.TemporaryError('not yet', delay=60)").ok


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


def test_an_operators_own_threads_and_loops_are_simulated(search):
    source = """
        async def nap():
            await asyncio.sleep(60)

        def work(seen):
            asyncio.run(nap())
            seen.append(client.CoreV1Api().read_namespace("default").status.phase)

        @on_create
        def seen(**_):
            seen, began = [], time.time()
            thread = threading.Timer(30, work, [seen])
            thread.start()
            seen.append(thread.is_alive())
            thread.join()
            return " ".join(map(str, [*seen, thread.is_alive(), round(time.time() - began)]))
    """
    assert search(source, "status.seen == 'True Active False 90'").ok


def test_an_operator_whose_start_meets_a_fault_is_restarted(search):
    source = """
        client.CoreV1Api().read_namespace("default")

        @kopf.on.startup(errors=kopf.ErrorsMode.PERMANENT)
        def check(**_):
            client.CoreV1Api().read_namespace("default")

        @on_create
        def answer(**_):
            return 42
    """
    report = search(source, "status.answer == 42", {"faults": ["server-error"]}, seeds=12)
    assert report.ok and report.coverage.tried == report.coverage.possible >= report.coverage.steps[0].tried > 0


@pytest.mark.parametrize(
    ("stamp", "ok"),
    [("now.isoformat()", True), ("str(now)", True), ("str(now.astimezone())", True), ("f'{now} by {now:%M}'", False)],
)
def test_a_time_as_python_prints_it_is_a_heartbeat(search, stamp, ok):
    source = f"""
        @kopf.on.resume("pages")
        @on_create
        def synced(**_):
            now = datetime.datetime.now()
            return {stamp}
    """
    assert search(source).ok == ok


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
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    monkeypatch.setenv("RECKON_LOG_DIR", str(pytester.path / "logs"))
    found = pytester.runpytest_inprocess()
    found.assert_outcomes(failed=1)
    log, hashing, command, *arguments = shlex.split(re.search("RECKON_REPLAY=(.*)", found.stdout.str())[1])
    assert (hashing, command) == ("PYTHONHASHSEED=7", "pytest")
    monkeypatch.setenv("RECKON_REPLAY", log)
    replayed = pytester.runpytest_inprocess(*arguments)
    replayed.assert_outcomes(failed=1)
    replayed.stdout.fnmatch_lines(["*persistentvolumeclaims*"])
    replayed.stdout.no_fnmatch_line("*likely cause*")
