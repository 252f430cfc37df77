"""What a report holds, and which reports fail a test."""

import json
import subprocess

import pytest
import yaml
from pages import EXAMPLES, PAGE, log_of
from reckon.cluster import find_binary

pytest_plugins = ["pytester"]

DUPLICATES = """
    @on_create
    def made(**_):
        client.CoreV1Api().create_namespaced_config_map("default", {"metadata": {"generateName": "child-"}})
"""
IDEMPOTENT = """
    @on_create
    def made(**_):
        with contextlib.suppress(client.exceptions.ConflictException):
            client.CoreV1Api().create_namespaced_config_map("default", {"metadata": {"name": "child"}})
"""
MISSPELT = """
    @on_create
    def made(**_):
        body = json.dumps({"metadata": {"name": "child"}, "date": {"a": "b"}})
        reckon.sim.request("POST", "/api/v1/namespaces/default/configmaps", {}, body)
"""
LOST_ANSWERS = {"faults": ["lost-answer"]}


@pytest.fixture
def run_pytest(pytester, write_operator, tmp_path):
    def run(source, faults, arguments, *flags):
        scenario = tmp_path / "inner.yaml"
        files = [str(EXAMPLES / "page_crd.yaml")]
        scenario.write_text(json.dumps({"files": files, "steps": [{"apply": PAGE}], "faults": faults}))
        operator = write_operator("inner.py", source)
        pytester.makepyfile(f"def test_it(reckon_sim): reckon_sim.survives('{operator}', '{scenario}', {arguments})")
        return pytester.runpytest_inprocess(*flags)

    return run


def test_a_failure_names_its_object_and_its_own_waiver_accepts_it(search):
    report = search(DUPLICATES, scenario=LOST_ANSWERS, seeds=4)
    [failure] = report.failures
    assert (failure.name, failure.level, failure.kind) == ("END/configmaps/extra", "failure", "ConfigMap")
    assert failure.object.startswith("default/child-") and str(failure.log) == log_of(report)
    assert not report.ok and not report.warnings
    waived = search(DUPLICATES, scenario=LOST_ANSWERS | {"waive": list(map(yaml.safe_load, failure.waivers))}, seeds=4)
    assert waived.ok and not waived.findings and not waived.coverage.unmatched


def test_coverage_says_what_was_tried_and_what_matched_nothing(search):
    source = f"""{IDEMPOTENT}
        return secrets.token_hex()
    """
    scenario = {"faults": ["server-error"], "waive": ["LEAK/secrets"], "ignore": ["spec.absent"]}
    coverage = search(source, scenario=scenario, seeds=3).coverage
    assert 2 == coverage.tried < coverage.possible == sum(step.possible for step in coverage.steps)
    assert "Page" in coverage.steps[1].description
    assert "status.made" in " ".join(coverage.noise)
    assert len(coverage.unmatched) == 2 and "LEAK/secrets" in " ".join(coverage.unmatched)


@pytest.mark.parametrize(("seed", "faulted"), [(0, False), (1, True)])
def test_the_log_of_a_passing_seed_is_kept(search, seed, faulted):
    report = search(IDEMPOTENT, scenario=LOST_ANSWERS, seeds=2, keep=seed)
    timeline = subprocess.check_output([find_binary(), "log", report.kept_log], text=True)
    assert report.ok and "ConfigMap default/child" in timeline and ("FAULT" in timeline) == faulted


def test_a_search_of_no_schedules_fails(search):
    report = search(IDEMPOTENT, seeds=0)
    assert not report.ok and "tested nothing" in report.text


def test_a_search_ends_when_its_time_is_up(search):
    assert search(IDEMPOTENT, seeds=None, time=1e-6).details["schedules"] == 1


def test_a_pass_shows_its_warnings_and_a_strict_test_fails(run_pytest, pytester):
    passed = run_pytest(MISSPELT, ["crash"], "seeds=2", "-q", "--junitxml=r.xml")
    passed.assert_outcomes(passed=1, warnings=0)
    passed.stdout.fnmatch_lines(["*reckon: *test_it*", "WARNING LINT/unknown-field*"])
    assert "WARNING LINT/unknown-field" in (pytester.path / "r.xml").read_text()
    run_pytest(MISSPELT, ["crash"], "seeds=2, strict=True").assert_outcomes(failed=1)


def test_a_clean_pass_shows_nothing(run_pytest):
    passed = run_pytest(IDEMPOTENT, ["lost-answer"], "seeds=2")
    passed.assert_outcomes(passed=1)
    passed.stdout.no_fnmatch_line("*reckon: *")


def test_the_operators_output_shows_in_a_replay_and_not_in_a_search(search, capsys, caplog):
    source = f"""{DUPLICATES}
        print("printed")
        __import__("logging").getLogger("pages").error("logged")
    """
    report = search(source, scenario=LOST_ANSWERS, seeds=4)
    assert "printed" not in capsys.readouterr().out and "logged" not in caplog.text
    search(source, scenario=LOST_ANSWERS, replay=log_of(report))
    assert "printed" in capsys.readouterr().out and "logged" in caplog.text


def test_a_regression_whose_fault_no_longer_fires_does_not_pass_unseen(search, run_pytest):
    replay = f"replay={log_of(search(DUPLICATES, scenario=LOST_ANSWERS, seeds=4))!r}, guided=True"
    renamed = run_pytest(DUPLICATES.replace("def made", "def renamed"), ["lost-answer"], replay)
    renamed.assert_outcomes(failed=1)
    renamed.stdout.fnmatch_lines(["*it still fails there*"])
    fixed = run_pytest(IDEMPOTENT.replace("def made", "def renamed"), ["lost-answer"], replay)
    fixed.assert_outcomes(passed=1)
    fixed.stdout.fnmatch_lines(["never fired: *", "*no longer fires*"])


def test_a_clients_error_is_told_by_the_servers_message(search):
    source = """
        @kopf.on.create("pages", backoff=300)
        def made(**_):
            client.CoreV1Api().read_namespaced_secret("absent", "default")
    """
    [failure] = search(source).failures
    assert failure.message.endswith('NotFoundException: (404) secrets "absent" not found')
