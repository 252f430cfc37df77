"""Each Kubernetes client either reaches the simulated cluster, or is named."""

import os

import pytest
from reckon import ReckonError

URL = "/api/v1/namespaces/default"
IMPORTS = "import aiohttp, httpx, kr8s, kubernetes.aio, kubernetes_asyncio, lightkube, pykube, requests, urllib.request"


@pytest.mark.parametrize(
    ("kind", "phase"),
    [
        ("def", "core.read_namespace('default').status.phase"),
        ("async def", "core.read_namespace('default').status.phase"),
        ("def", "next(watch.Watch().stream(core.list_namespace))['object'].status.phase"),
        ("def", "json.loads(reckon.sim.request('GET', URL, {}).body)['status']['phase']"),
        ("async def", "json.loads((await reckon.sim.request_async('GET', URL, {})).body)['status']['phase']"),
        ("def", "requests.get('https://kubernetes.default.svc' + URL).json()['status']['phase']"),
        (
            "def",
            "pykube.Namespace.objects(pykube.HTTPClient(pykube.KubeConfig.from_env())).get_by_name('default')"
            ".obj['status']['phase']",
        ),
        ("def", "lightkube.Client().get(Namespace, 'default').status.phase"),
        ("def", "next(lightkube.Client().watch(Namespace))[1].status.phase"),
        ("async def", "(await anext(lightkube.AsyncClient().watch(Namespace)))[1].status.phase"),
        ("async def", "(await kr8s.asyncio.objects.Namespace.get('default')).status.phase"),
    ],
)
def test_a_handler_reaches_the_api(search, kind, phase, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.invalid")
    source = f"""
        {IMPORTS}
        from lightkube.resources.core_v1 import Namespace

        URL = {URL!r}
        core = client.CoreV1Api(config.new_client_from_config())

        @on_create
        {kind} phase(**_):
            return {phase}
    """
    before = dict(os.environ)
    assert search(source, "status.phase == 'Active'").ok
    assert os.environ == before


@pytest.mark.parametrize("package", ["kubernetes_asyncio", "kubernetes.aio"])
@pytest.mark.parametrize(("tolerated", "findings"), [(409, []), (None, ["SETTLE/create/errors"])])
def test_an_async_client_suffers_faults(search, package, tolerated, findings):
    source = f"""
        from {package} import client, config

        @kopf.on.startup()
        async def connect(**_):
            await config.load_kube_config()

        @on_create
        async def create(name, **_):
            child = {{"metadata": {{"name": name}}}}
            kopf.append_owner_reference(child)
            async with client.ApiClient() as api:
                try:
                    await client.CoreV1Api(api).create_namespaced_config_map("default", child)
                except client.ApiException as error:
                    if error.status != {tolerated}:
                        raise
    """
    report = search(source, scenario={"faults": ["lost-answer"]}, seeds=6)
    assert report.findings == findings and "NOT REPLAYED" not in report.text


def test_an_async_client_watches(search):
    source = """
        from kubernetes_asyncio import client, config, watch

        config.load_incluster_config()

        @on_create
        async def seen(**_):
            async with client.ApiClient() as api, watch.Watch() as watcher:
                core, seen = client.CoreV1Api(api), []
                await core.create_namespaced_secret("default", {"metadata": {"name": "s"}})
                async for event in watcher.stream(core.list_namespaced_secret, "default"):
                    seen.append(event["type"])
                    if len(seen) == 2:
                        return seen
                    await core.delete_namespaced_secret("s", "default")
    """
    assert search(source, "status.seen == ['ADDED', 'DELETED']").ok


@pytest.mark.parametrize(
    ("kind", "attempt"),
    [
        ("def", "requests.get(WATCH, timeout=7)"),
        ("def", "urllib.request.urlopen(WATCH, timeout=7)"),
        ("def", "httpx.get(WATCH, timeout=7)"),
        ("async def", "await httpx.AsyncClient().get(WATCH, timeout=7)"),
        ("async def", "await (await session.get(WATCH, timeout=aiohttp.ClientTimeout(sock_read=7))).read()"),
    ],
)
def test_a_clients_timeout_takes_virtual_time(search, kind, attempt):
    source = f"""
        {IMPORTS}
        WATCH = "http://reckon.invalid/api/v1/pods?watch=true"

        @kopf.on.startup()
        async def connect(**_):
            global session
            session = aiohttp.ClientSession()

        @on_create
        {kind} waited(**_):
            began = time.time()
            try:
                {attempt}
            except Exception as error:
                return round(time.time() - began) if "time" in repr(error).lower() else repr(error)
    """
    assert search(source, "status.waited == 7").ok


@pytest.mark.parametrize(
    ("kind", "attempt", "message"),
    [
        ("def", "smtplib.SMTP('mail.invalid')", "uses smtplib to open a socket.*mail.invalid"),
        ("def", "http.client.HTTPConnection('web.invalid').connect()", "uses http to open a socket"),
        ("async def", "await asyncio.open_connection('db.invalid', 5432)", "uses asyncio to open a socket.*db.invalid"),
        ("async def", "await asyncio.create_subprocess_exec('true')", "to run true from an event loop"),
        ("def", "requests.get('https://api.invalid/')", "uses requests to call api.invalid.*Service"),
        ("async def", "await httpx.AsyncClient().get('https://api.invalid/')", "uses httpx to call api.invalid"),
        ("def", "kr8s.api()", "uses kr8s .*kr8s.asyncio"),
        ("def", "stream(client.CoreV1Api().connect_get_namespaced_pod_exec, 'a', 'b')", "uses kubernetes to open a"),
    ],
)
def test_a_client_that_cannot_be_carried_is_named(search, kind, attempt, message):
    source = f"""
        {IMPORTS}, http.client, smtplib
        from kubernetes.stream import stream

        @on_create
        {kind} reach(**_):
            {attempt}
    """
    with pytest.raises(ReckonError, match=f"reach cannot run: operator .*{message}"):
        search(source)


def test_a_refusal_that_the_operator_swallows_is_noted(search):
    source = """
        @on_create
        def refusal(**_):
            try:
                socket.create_connection(("service.invalid", 80))
            except reckon.ReckonError as error:
                return str(error)
    """
    report = search(source, "status.refusal.contains('service.invalid')")
    assert report.ok and "note: operator uses socket to open a socket" in report.text


def test_a_subprocess_is_noted_and_gets_no_real_kubeconfig(search, monkeypatch, tmp_path):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "real"))
    source = """
        import subprocess

        @on_create
        def found(**_):
            return subprocess.check_output('cat "$KUBECONFIG"', shell=True, text=True)
    """
    report = search(source, "status.found.contains('reckon.invalid')")
    assert report.ok and "note: operator runs cat as a subprocess" in report.text
