"""How faults that need the driver's help reach an operator."""

import tempfile

import pytest
from pages import CREATE_AND_DELETE, log_of

CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"
CREATE = """
        def create(name):
            with contextlib.suppress(client.exceptions.ConflictException):
                client.CoreV1Api().create_namespaced_config_map("default", {"metadata": {"name": name}})
"""


@pytest.mark.parametrize(
    ("kind", "attempt", "refused", "reset"),
    [
        ("def", "client.CoreV1Api().create_namespaced_config_map('default', BODY)", None, "ProtocolError"),
        ("def", "requests.post(URL, json=BODY)", "ConnectionError", "ConnectionError"),
        ("def", "urlopen(Request(URL, TEXT.encode(), JSON))", "URLError", "ConnectionResetError"),
        ("def", "httpx.post(URL, json=BODY)", "ConnectError", "ReadError"),
        ("async def", "await httpx.AsyncClient().post(URL, json=BODY)", "ConnectError", "ReadError"),
        ("async def", "await post(URL, json=BODY)", "ClientConnectorError", "ClientOSError"),
        ("def", "reckon.sim.request('POST', URL, {}, TEXT)", "ConnectionRefusedError", "ConnectionResetError"),
    ],
)
def test_a_broken_connection_raises_the_librarys_error(search, tmp_path, kind, attempt, refused, reset):
    """`refused` is None where the library tries again by itself."""
    source = f"""
        import aiohttp, httpx, requests
        from urllib.request import Request, urlopen
        URL, BODY = "http://reckon.invalid{CONFIG_MAPS}", {{"metadata": {{"name": "child"}}}}
        TEXT, JSON = json.dumps(BODY), {{"Content-Type": "application/json"}}

        async def post(*args, **options):
            async with aiohttp.ClientSession() as session:
                await session.post(*args, **options)

        @on_create
        {kind} create(**_):
            try:
                {attempt}
            except Exception as error:
                with open({str(tmp_path / "errors")!r}, "a") as file:
                    print(type(error).__name__, error, file=file)
    """
    search(source, scenario={"faults": ["refused-connection", "reset-connection"]}, seeds=14, stop_at_first=False)
    errors = (tmp_path / "errors").read_text().splitlines()
    assert {line.split()[0] for line in errors} == {refused, reset} - {None}
    assert not any("0x" in line for line in errors)


@pytest.mark.parametrize("fault", ["refused-connection", "reset-connection", "failed-discovery", "late-crd"])
def test_kopf_outlasts(search, fault):
    source = "@kopf.on.resume('pages')\n@on_create\ndef answer(**_): return 42"
    report = search(source, "status.answer == 42", {"faults": [fault]}, seeds=6)
    assert not report.findings and report.details["fired"][fault] > 0


@pytest.mark.parametrize(("fault", "why"), [("lost-answer", "repeat a patch"), ("outage", "error_backoffs")])
def test_an_event_that_kopf_drops_is_a_warning_and_a_bug_beside_it_a_failure(search, fault, why):
    source = """
        @on_create
        def made(**_):
            with contextlib.suppress({}):
                client.CoreV1Api().create_namespaced_config_map("default", {{"metadata": {{"name": "child"}}}})

        @on_delete
        def finalize(**_):
            pass
    """
    options = {"scenario": {"faults": [fault, "server-error"]}, "seeds": 20, "stop_at_first": False}
    report = search(source.format("client.exceptions.ConflictException"), **options)
    assert report.ok and [each.name for each in report.warnings] == ["END/configmaps/missing"]
    assert "kopf dropped an event" in report.warnings[0].message and why in report.warnings[0].message
    assert [each.name for each in search(source.format("Exception"), **options).failures] == ["END/configmaps/missing"]


def test_a_timer_that_kopf_leaves_running_is_a_warning(search):
    source = """
        @kopf.timer("pages", interval=600, backoff=300, initial_delay=1)
        def look(name, **_):
            client.CustomObjectsApi().get_namespaced_custom_object("example.com", "v1", "default", "pages", name)
    """
    report = search(source, scenario={"steps": CREATE_AND_DELETE, "faults": ["early-step"]}, seeds=3)
    [warning] = report.warnings
    assert report.ok and warning.name == "SETTLE/look/errors" and "keeps running the timers" in warning.message


def test_kopf_outlasts_an_outage_if_it_retries_for_longer(search):
    source = """
        @kopf.on.startup()
        def configure(settings, **_):
            settings.networking.error_backoffs = [10] * 100

        @on_create
        def answer(**_):
            return 42
    """
    report = search(source, "status.answer == 42", {"faults": ["outage"]}, seeds=9)
    assert not report.findings and report.coverage.tried == report.coverage.possible > 0


def test_sigterm_runs_the_cleanup_handlers(search):
    source = f"""{CREATE}
        @on_create
        def made(**_):
            create("wanted")

        @kopf.on.cleanup()
        def litter(**_):
            create("litter")
    """
    assert search(source, scenario={"faults": ["crash"]}, seeds=4).ok
    report = search(source, scenario={"faults": ["sigterm"]}, seeds=4)
    assert [(each.name, each.object) for each in report.failures] == [("END/configmaps/extra", "default/litter")]
    assert "NOT REPLAYED" not in report.text


def test_sigterm_ends_an_operator_that_is_still_loading_or_will_not_stop(search):
    source = f"""{CREATE}
        create("loaded")

        @on_create
        def made(**_):
            create("wanted")

        @kopf.on.cleanup()
        async def linger(**_):
            await asyncio.sleep(3600)
    """
    report = search(source, scenario={"faults": ["sigterm"]}, seeds=16)
    assert not report.findings and report.coverage.tried == report.coverage.possible > 0


@pytest.mark.parametrize(("name", "findings"), [("'child'", []), ("str(uuid.uuid4())", ["END/configmaps/extra"])])
def test_two_replicas_both_handle_an_object(search, name, findings):
    source = f"""{CREATE}
        @on_create
        def made(**_):
            create({name})
    """
    report = search(source, scenario={"faults": ["overlap"]}, seeds=12)
    assert report.details["fired"]["overlap"] > 0
    assert report.findings == findings and "NOT REPLAYED" not in report.text


def test_a_dynamic_client_discovers_anew_at_each_start(search, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    source = f"""{CREATE}
        from kubernetes import dynamic

        with contextlib.suppress(Exception):
            dynamic.DynamicClient(client.ApiClient()).resources.get(api_version="apps/v1", kind="Deployment")
            create("has-deployments")

        @on_create
        def made(**_):
            create("wanted")
    """
    report = search(source, scenario={"faults": ["failed-discovery"]}, seeds=2)
    assert report.findings == ["END/configmaps/missing"]
    assert not list(tmp_path.glob("osrcp-*"))


def test_a_panic_has_its_stack_and_replays_from_another_directory(search, reckon_sim, write_operator, tmp_path):
    source = """
        def read_licence():
            raise kopf.PermanentError("no licence")

        @kopf.on.startup()
        def connect(**_):
            read_licence()
    """
    found = search(source)
    assert 0 < found.text.index("read_licence (handlers.py:") < found.text.index("connect (handlers.py:")
    moved = write_operator("moved/handlers.py", source)
    replayed = reckon_sim.search(moved, tmp_path / "scenario.yaml", replay=log_of(found))
    assert replayed.findings == found.findings and not replayed.details["divergence"]
