"""Several operators in one test, and trusted stand-ins."""

import sys
import types

import pytest
from reckon import ReckonError
from reckon.sim import Operator

# It would not survive a fault, since an error of an event handler is not retried.
ISSUER = """
    @kopf.on.event("pages")
    def issue(name, type, **_):
        if type in (None, "ADDED"):
            with contextlib.suppress(client.ApiException):
                client.CoreV1Api().create_namespaced_secret("default", {"metadata": {"name": name}})

    @on_create
    def issued(**_):
        return True
"""
USE_SECRET = """
    @on_create
    def used(name, **_):
        try:
            return client.CoreV1Api().read_namespaced_secret(name, "default").type
        except client.ApiException as error:
            if error.status != 404:
                raise
            %s
"""
WAITS = USE_SECRET % 'raise kopf.TemporaryError("not issued yet", delay=5)'


def test_only_an_untrusted_operator_suffers_faults(search, write_operator):
    issuer, scenario = write_operator("issuer.py", ISSUER.split("@on_create")[0]), {"faults": ["server-error"]}
    trusted = search(WAITS, "status.used == 'Opaque'", scenario, 20, operators=[Operator(issuer, trusted=True)])
    assert trusted.ok
    untrusted = search(WAITS, "status.used == 'Opaque'", scenario, 40, operators=[issuer])
    assert (
        untrusted.findings == ["EXPECT/result"]
        and "FAULT server-error on its request to create Secret" in untrusted.text
    )


def test_an_operator_must_wait_for_a_helper(search, write_operator):
    helper = Operator(write_operator("issuer.py", ISSUER), name="cert-manager", trusted=True)
    expect, scenario = "status.used == 'Opaque' && status.issued", {"faults": ["reorder", "lag"]}
    assert search(WAITS, expect, scenario, 30, operators=[helper]).ok
    assert search(USE_SECRET % "return 'none'", expect, scenario, 30, operators=[helper]).findings == ["EXPECT/result"]


def test_operators_crash_apart_and_have_their_own_modules(search, write_operator, tmp_path, monkeypatch):
    source = """
        import memory, record
        memory.starts.append(memory.home)
        record.runs[-1].append(memory.home)

        @kopf.on.event("pages")
        def %s(**_):
            import memory
            record.seen.add((%r, *memory.starts))
    """
    record = types.SimpleNamespace(runs=[], seen=set())
    monkeypatch.setitem(sys.modules, "record", record)
    options = {"operators": [write_operator("blue/blue.py", source % ("blue", "blue"))], "seeds": 12}
    (tmp_path / "memory.py").write_text("home, starts = 'red', []")
    (tmp_path / "blue/memory.py").write_text("home, starts = 'blue', []")
    assert search(
        source % ("red", "red"), None, {"faults": ["crash"]}, before_run=lambda: record.runs.append([]), **options
    ).ok
    assert record.seen == {("red", "red"), ("blue", "blue")}
    # The final probe restarts both, so a third start follows a crash.
    assert {(2, 2), (3, 2), (2, 3)} <= {(run.count("red"), run.count("blue")) for run in record.runs}
    assert "memory" not in sys.modules


def test_two_operators_cannot_share_a_name(search, write_operator):
    with pytest.raises(ReckonError, match="a name of its own"):
        search("", operators=[Operator(write_operator("other.py", ""), name="operator")])
