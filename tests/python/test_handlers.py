"""Daemons, timers, and the ways in which a handler fails."""

import pytest
from pages import CREATE_AND_DELETE, PAGE

# A crashed operator must leave no warning behind, since a user's suite may forbid them.
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning", "error::RuntimeWarning")

KEEP_CONFIG_MAP = """
        def keep(name, owned):
            child = {"metadata": {"name": name, "namespace": "default"}}
            if owned:
                kopf.append_owner_reference(child)
            try:
                client.CoreV1Api().create_namespaced_config_map("default", child)
            except client.ApiException as error:
                if error.status != 409:
                    raise
"""
DAEMONS = pytest.mark.parametrize(
    ("kind", "wait"), [("def", "stopped.wait(60)"), ("async def", "await stopped.wait(60)")]
)


@DAEMONS
def test_a_daemon_may_live_as_long_as_its_object(search, kind, wait):
    source = f"""{KEEP_CONFIG_MAP}
        @kopf.daemon("pages")
        {kind} watchdog(name, stopped, **_):
            while not stopped:
                keep(name, owned=True)
                {wait}
    """
    report = search(source, scenario={"faults": ["crash", "lost-answer"]}, seeds=15)
    assert report.ok and report.details["fired"]["crash"]


@DAEMONS
@pytest.mark.parametrize(("owned", "findings"), [(True, []), (False, ["LEAK/configmaps"])])
def test_what_a_daemon_makes_must_not_outlive_its_object(search, kind, wait, owned, findings):
    source = f"""{KEEP_CONFIG_MAP}
        @kopf.daemon("pages")
        {kind} watchdog(name, stopped, **_):
            {wait}
            while not stopped:
                keep(name, {owned})
                {wait}
    """
    assert search(source, scenario={"steps": CREATE_AND_DELETE}).findings == findings


@pytest.mark.parametrize(("options", "findings"), [("", ["STUCK/pages.example.com"]), ("cancellation_timeout=1", [])])
def test_a_daemon_that_never_stops_holds_its_object(search, options, findings):
    source = f"""
        @kopf.daemon("pages", {options})
        async def deaf(**_):
            while True:
                await asyncio.sleep(60)
    """
    assert search(source, scenario={"steps": CREATE_AND_DELETE}).findings == findings


def test_a_daemon_that_returns_may_leave_kopfs_finalizer_but_no_other(search):
    source = """
        @kopf.daemon("pages")
        def brief(**_):
            pass

        @kopf.on.resume("pages")
        def hold(patch, **_):
            %s
    """
    assert search(source % "pass", scenario={"faults": ["crash", "lag"]}, seeds=12).ok
    held = search(source % "patch.metadata['finalizers'] = ['example.com/hold']")
    assert held.findings == ["RESYNC/pages.example.com/metadata.finalizers[]"]


@pytest.mark.parametrize("decorator", ["daemon('pages')", "timer('pages', interval=10)"])
def test_a_daemon_or_timer_that_keeps_failing_is_found(search, decorator):
    source = f"""
        @kopf.{decorator}
        def broken(**_):
            time.sleep(1)
            raise KeyError("missing")
    """
    assert search(source).findings == ["SETTLE/broken/errors"]


@pytest.mark.parametrize("options", ["interval=10", "interval=0.7, sharp=True", "idle=5.1, interval=2", "idle=3"])
def test_a_timer_repairs_what_the_user_breaks(search, options):
    source = f"""{KEEP_CONFIG_MAP}
        @kopf.timer("pages", {options})
        def repair(name, **_):
            keep(name, owned=True)
            return "kept"
    """
    steps = [{"apply": PAGE}, {"apply": {**PAGE, "metadata": {"name": "b"}}}, {"delete": PAGE}]
    assert search(source, "status.repair == 'kept'", {"steps": steps}, patience=20).ok


@pytest.mark.parametrize(("wait", "findings"), [("time.sleep(9)", []), ("threading.Event().wait()", ["PANIC/slow"])])
def test_a_timer_may_be_running_when_the_system_settles(search, wait, findings):
    source = f"""
        calls = []

        @kopf.timer("pages", interval=1)
        def slow(**_):
            calls.append(1)
            if len(calls) > 3:
                {wait}
    """
    assert search(source).findings == findings


def test_an_event_handler_has_returned_while_kopf_waits_to_retry_another(search):
    source = """
        @kopf.on.event("pages")
        def look(**_):
            pass

        @on_create
        def poll(**_):
            raise kopf.TemporaryError("not yet", delay=500)
    """
    assert search(source).ok


def test_a_handler_that_polls_settles_under_any_prefix_and_its_own_annotations_still_count(search):
    source = """
        @kopf.on.startup()
        def rename(settings, **_):
            settings.persistence.progress_storage = kopf.AnnotationsProgressStorage(prefix="pages.example.com")

        @kopf.on.%s("pages")
        def handle(patch, **_):
            %s
    """
    assert search(source % ("create", "raise kopf.TemporaryError('not yet', delay=60)")).ok
    stamped = search(source % ("resume", "patch.metadata.annotations['pages.example.com/stamp'] = 'resumed'"))
    assert stamped.findings == ["RESYNC/pages.example.com/metadata.annotations.pages.example.com/stamp"]


@pytest.mark.parametrize(
    ("decorator", "failure"),
    [
        ("on_create", "kopf.PermanentError"),
        ("kopf.on.create('pages', retries=2)", "ValueError"),
        ("kopf.on.create('pages', timeout=100)", "kopf.TemporaryError"),
        ("kopf.on.create('pages', errors=kopf.ErrorsMode.IGNORED)", "ValueError"),
        ("kopf.on.event('pages')", "ValueError"),
        ("kopf.daemon('pages')", "kopf.PermanentError"),
        ("kopf.on.startup()", "ValueError"),
    ],
)
def test_a_handler_that_fails_for_good_is_noted(search, decorator, failure):
    report = search(f"@{decorator}\ndef hopeless(**_): raise {failure}('never works')")
    assert report.findings == (["UNTESTED/no-controller"] if "startup" in decorator else [])
    assert [note for note in report.details["notes"] if "hopeless" in note and "never works" in note]


def test_the_failures_of_a_sub_handler_are_seen(search):
    source = """
        @on_create
        def parent(**_):
            @kopf.subhandler(id="child")
            def child(**_):
                raise %s("never works")
    """
    assert "parent/child failed for good" in search(source % "kopf.PermanentError").text
    assert search(source % "ValueError").findings == ["SETTLE/parent/child/errors"]


@pytest.mark.parametrize(("errors", "findings"), [("PERMANENT", ["SETTLE/provision/gave-up"]), ("TEMPORARY", [])])
def test_a_handler_must_not_give_up_because_of_a_fault(search, errors, findings):
    source = f"""{KEEP_CONFIG_MAP}
        @kopf.on.create("pages", errors=kopf.ErrorsMode.{errors})
        def provision(name, **_):
            keep(name, owned=True)
    """
    report = search(source, scenario={"faults": ["lost-answer"]}, seeds=8)
    assert report.findings == findings and "note:" not in report.text
