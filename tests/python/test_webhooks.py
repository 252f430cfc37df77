"""Admission handlers, with configurations that kopf manages or that manifests hold."""

import json

import pytest
from pages import PAGE, log_of
from reckon import ReckonError
from reckon.sim import Operator

MANAGED = """
        @kopf.on.startup()
        async def serve(settings, **_):
            await asyncio.to_thread(client.CoreV1Api().read_namespace, "default")
            settings.admission.server = kopf.WebhookServer()
            settings.admission.managed = "%s.example.com"
"""
EDIT = [{"apply": {**PAGE, "spec": {"text": "one"}}}, {"apply": {**PAGE, "spec": {"text": "two"}}}]


@pytest.mark.parametrize(("operations", "findings"), [(["CREATE", "UPDATE"], []), (["CREATE"], ["EXPECT/port"])])
def test_a_managed_webhook_is_in_force_from_the_start(search, operations, findings):
    source = f"""{MANAGED % "pages"}
        @kopf.on.mutate("pages", operations={operations})
        def default_port(spec, patch, **_):
            patch.spec["port"] = ord(spec["text"][0])

        @on_create
        def check(spec, **_):
            spec["port"]
    """
    rule = {"name": "port", "each": {"apiVersion": "example.com/v1", "kind": "Page"}, "rule": "object.spec.port == 116"}
    scenario = {"steps": EDIT, "faults": ["early-step"], "expect": [rule]}
    report = search(source, scenario=scenario, seeds=12)
    assert report.findings == findings
    if findings:
        replayed = search(source, scenario=scenario, replay=log_of(report))
        assert replayed.findings == report.findings and not replayed.details["divergence"]


def test_a_handler_of_a_field_can_refuse_and_sees_its_index(search):
    source = f"""{MANAGED % "pages"}
        @kopf.index("namespaces")
        def spaces(name, **_):
            return {{name: None}}

        @kopf.on.validate("pages", field="spec.text", value="one")
        def forbid(spaces, **_):
            raise kopf.AdmissionError(f"not in {{min(spaces)}}")
    """
    with pytest.raises(ReckonError, match=r"step 1 .* denied the request: not in default"):
        search(source, scenario={"steps": EDIT})


def label(name):
    return f"""
        @kopf.on.mutate("pages")
        def mark(patch, **_):
            patch.metadata.labels[{name!r}] = "yes"

        @kopf.on.event("pages")
        def show(labels, patch, **_):
            patch.status["labels"] = sorted(labels)
    """


def test_each_operator_gets_its_own_managed_webhooks(search, write_operator):
    other = write_operator("blue.py", MANAGED % "blue" + label("blue"))
    assert search(MANAGED % "red" + label("red"), "status.labels == ['blue', 'red']", operators=[other]).ok


def test_an_operator_gets_the_webhooks_of_its_manifests(search, write_operator, tmp_path):
    serve = """
        @kopf.on.startup()
        def serve(settings, **_):
            settings.admission.server = kopf.WebhookServer(path="/hooks")
    """
    webhook = {
        "name": "mark.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"namespace": "default", "name": "blue", "path": "/hooks/mark"}},
        "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["pages"], "operations": ["CREATE"]}],
    }
    manifest = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration"}
    (tmp_path / "blue.json").write_text(json.dumps({**manifest, "metadata": {"name": "blue"}, "webhooks": [webhook]}))
    other = Operator(write_operator("blue.py", serve + label("blue")), manifests=[tmp_path / "blue.json"])
    assert search(serve + label("red"), "status.labels == ['blue']", operators=[other]).ok
