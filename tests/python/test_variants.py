"""What the search derives from a scenario that only creates an object."""

import textwrap

import pytest
import yaml
from pages import PAGE

WITH_TEXT = [{"apply": PAGE | {"spec": {"text": "draft"}}}]
SKIPPED = PAGE | {"metadata": {"name": "a", "annotations": {"skip": "yes"}}}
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
    assert textwrap.indent(failure.scenario, "    ") in report.text
    assert [each.kind for each in report.coverage.variants if each.tried and each.schedules] == ["delete"]
    assert search(UNOWNED, scenario={"steps": yaml.safe_load(failure.scenario)["steps"]}).findings == [failure.name]


def test_coverage_says_which_edits_had_an_effect(search):
    report = search(USES_TEXT, scenario={"steps": WITH_TEXT, "variants": ["edit"], "faults": ["lag"]}, seeds=30)
    outcomes = {(each.kind, each.field): each.outcome for each in report.coverage.fields}
    assert report.ok and outcomes == {("Page", "spec.text"): "effect", ("Page", "spec.port"): "no-effect"}


@pytest.mark.parametrize(
    ("kind", "options", "last_step"),
    [
        ("on.update", "", {"patch": PAGE | {"spec": {"text": "draft"}}}),
        ("on.update", "", {"delete": PAGE}),
        ("on.update", "annotations={'skip': kopf.ABSENT}", {"patch": SKIPPED}),
        ("timer", "interval=600", {"delete": PAGE}),
        ("on.update", "", {"patch": PAGE | {"spec": {"port": 80}}}),
    ],
    ids=["reverted", "deleted", "filtered out", "timer stopped", "still due"],
)
def test_errors_end_when_kopf_no_longer_calls_the_handler(search, kind, options, last_step):
    source = f"""
        @kopf.{kind}("pages", backoff=300, {options})
        def shown(spec, **_):
            assert spec["text"]
    """
    steps = [*WITH_TEXT, {"patch": PAGE | {"spec": {"text": ""}}, "derived": "edit"}, last_step | {"derived": "edit"}]
    failures = [each.name for each in search(source, scenario={"steps": steps}).failures]
    assert failures == (["SETTLE/shown/errors"] if "port" in str(last_step) else [])
