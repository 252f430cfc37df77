"""Fakes of outside services. examples/kopf has an operator that leaks through one, and its corrected version."""

import asyncio
import sys
import types

import pytest
from pages import CREATE_AND_DELETE
from reckon import ReckonError
from reckon.sim import Response, Service

IMPORTS = "import aiohttp, httpx, requests, urllib.request, urllib3"
URL = "https://api.cloud.invalid/a%20b?tag=x"


@pytest.mark.parametrize(
    ("kind", "post"),
    [
        ("def", "requests.post(URL, data=b'\\xff', headers=KEY).json()"),
        ("def", "urllib3.request('POST', URL, body=iter([b'\\xff']), headers=KEY).json()"),
        ("def", "json.load(urllib.request.urlopen(urllib.request.Request(URL, b'\\xff', KEY)))"),
        ("def", "httpx.post(URL, content=b'\\xff', headers=KEY).json()"),
        ("async def", "(await httpx.AsyncClient().post(URL, content=b'\\xff', headers=KEY)).json()"),
        ("async def", "await with_aiohttp()"),
    ],
)
def test_each_client_reaches_a_fake_by_its_host_and_meets_faults(search, kind, post):
    def handle(request):
        assert (request.method, request.path, request.query["tag"]) == ("POST", "/a b", "x")
        assert (request.headers["x-key"], request.body) == ("k", b"\xff")
        return Response.json({"id": 7}, 201)

    source = f"""
        {IMPORTS}
        URL, KEY = {URL!r}, {{"X-Key": "k"}}

        async def with_aiohttp():
            async with aiohttp.ClientSession() as session, session.post(URL, data=b"\\xff", headers=KEY) as response:
                return await response.json()

        @on_create
        {kind} made(retry, **_):
            return [retry, ({post})["id"]]
    """
    services = [Service("cloud", host="*.cloud.invalid", handler=handle)]
    report = search(source, "status.made == [0, 7]", {"faults": ["lost-answer"]}, 5, services=services)
    assert report.findings == ["EXPECT/result"] and "NOT REPLAYED" not in report.text
    assert "lost-answer" in report.text and "POST /a b" in report.text


class Databases:
    def __init__(self):
        self.reset()

    def reset(self):
        self.held, self.made = {}, 0

    def create(self, owner):
        self.made += 1
        self.held[f"db-{self.made}"] = {"owner": owner}

    def find(self, owner):
        return [key for key, attributes in self.held.items() if attributes["owner"] == owner]

    def drop(self, key):
        del self.held[key]


def make_async(function):
    async def wrapper(*arguments):
        await asyncio.sleep(0.5)
        return function(*arguments)

    return wrapper


@pytest.mark.parametrize(
    ("kind", "wait", "adapt"), [("def", "", lambda each: each), ("async def", "await", make_async)]
)
@pytest.mark.parametrize(("dropped", "findings"), [("found", []), ("found[:1]", ["LEAK/outsideresources"])])
def test_what_a_wrapped_call_leaves_behind_is_a_leak(search, monkeypatch, kind, wait, adapt, dropped, findings):
    fake = Databases()
    service = Service("databases", resources=lambda: fake.held)
    sdk = types.SimpleNamespace(
        create=service.call(adapt(fake.create), "Create"),
        find=service.read(adapt(fake.find), "Find"),
        drop=service.call(adapt(fake.drop), "Drop"),
    )
    monkeypatch.setitem(sys.modules, "sdk", sdk)
    source = f"""
        import sdk

        @on_create
        {kind} create(name, **_):
            if {bool(findings)} or not {wait} sdk.find(name):
                {wait} sdk.create(name)

        @on_delete
        {kind} delete(name, **_):
            found = {wait} sdk.find(name)
            for key in {dropped}:
                {wait} sdk.drop(key)
    """
    scenario = {"steps": CREATE_AND_DELETE, "faults": ["lost-answer", "server-error"]}
    report = search(source, None, scenario, 25, services=[service], before_run=fake.reset)
    assert [each.name.split(".")[0] for each in report.failures] == findings and "NOT REPLAYED" not in report.text


def test_a_wrapped_call_raises_the_fakes_errors_and_the_services_own(search, monkeypatch):
    def refuse():
        raise LookupError("no such thing")

    service = Service("sdk", error=lambda status: OSError(f"status {status}"))
    monkeypatch.setitem(sys.modules, "sdk", types.SimpleNamespace(refuse=service.read(refuse)))
    source = """
        import sdk

        @on_create
        def error(**_):
            try:
                sdk.refuse()
            except Exception as error:
                return repr(error)
    """
    report = search(source, "status.error.contains('no such')", {"faults": ["throttle"]}, 30, services=[service])
    assert report.findings == ["EXPECT/result"] and "status 429" in report.text
    with pytest.raises(ReckonError, match="calls sdk, which is not in the test's services"):
        search(source)


def test_a_call_that_its_caller_gave_up_on_is_still_carried_out(search):
    held = set()
    service = Service(
        "cloud", host="cloud.invalid", handler=lambda _: held.add("a") or Response(204), resources=held.copy
    )
    source = """
        @on_create
        async def hasty(**_):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(reckon.sim.request_async("PUT", "http://cloud.invalid/a", {}), 0.001)
    """
    report = search(source, None, {"steps": CREATE_AND_DELETE}, services=[service], before_run=held.clear)
    assert report.findings[0].startswith("LEAK/")


@pytest.mark.parametrize(
    ("service", "options", "message"),
    [
        ({"handler": lambda _: 1 / 0}, {}, "(?s)the handler of cloud, for GET /, has failed.*ZeroDivisionError"),
        ({"handler": lambda _: {"id": 1}}, {}, "must return a reckon.sim.Response"),
        ({"resources": lambda: 1 / 0}, {}, "(?s)cannot list the resources of cloud.*ZeroDivisionError"),
        ({"resources": {}}, {}, "needs a function"),
        ({"host": "https://cloud.invalid"}, {}, "needs a host such as"),
        ({"host": ""}, {}, "both a host and a handler"),
        ({}, {"before_run": lambda: 1 / 0}, "(?s)before_run has failed.*ZeroDivisionError"),
    ],
)
def test_a_mistake_in_a_fake_is_not_blamed_on_the_operator(search, service, options, message):
    source = "@on_create\ndef call(**_): reckon.sim.request('GET', 'http://cloud.invalid', {})"
    with pytest.raises(ReckonError, match=message):
        fake = Service("cloud", **{"host": "cloud.invalid", "handler": lambda _: Response(200), **service})
        search(source, services=[fake], **options)
