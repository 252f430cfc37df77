"""What the search derives from a scenario that only creates an object."""

import yaml
from pages import PAGE

WITH_TEXT = [{"apply": PAGE | {"spec": {"text": "draft"}}}]
UNOWNED = """
    @on_create
    def made(name, **_):
        with contextlib.suppress(client.exceptions.ConflictException):
            client.CoreV1Api().create_namespaced_service_account("default", {"metadata": {"name": name}})
"""
USES_TEXT = """
    @on_create
    @kopf.on.update("example.com", "pages")
    def shown(spec, **_):
        return spec.get("text", "")
"""


def test_a_finding_has_its_variant_and_a_scenario_that_shows_it(search):
    report = search(UNOWNED, scenario={"variants": ["delete"], "faults": ["lag"]}, seeds=10)
    [failure] = report.failures
    assert failure.name.startswith("LEAK/") and failure.variant == "delete"
    assert [each.kind for each in report.coverage.variants if each.tried and each.schedules] == ["delete"]
    assert search(UNOWNED, scenario={"steps": yaml.safe_load(failure.scenario)["steps"]}).findings == [failure.name]


def test_coverage_says_which_edits_had_an_effect(search):
    report = search(USES_TEXT, scenario={"steps": WITH_TEXT, "variants": ["edit"], "faults": ["lag"]}, seeds=30)
    outcomes = {(each.kind, each.field): each.outcome for each in report.coverage.fields}
    assert report.ok and outcomes == {("Page", "spec.text"): "effect", ("Page", "spec.port"): "no-effect"}
