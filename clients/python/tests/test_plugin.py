"""Runs small test files under the installed plugin, with the official Kubernetes client."""

import re
from pathlib import Path

import pytest

pytest_plugins = ["pytester"]

PRELUDE = """
import os
import pytest
from kubernetes import client, config

def core(reckon):
    return client.CoreV1Api(config.new_client_from_config(str(reckon.kubeconfig)))

def names(reckon):
    return [item.metadata.name for item in core(reckon).list_namespaced_config_map("default").items]
"""


def config_map(name, more=""):
    return f"{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, {more}}}}}"


def run(pytester, tests):
    pytester.makepyfile(PRELUDE + tests)
    return pytester.runpytest_subprocess()


def test_each_test_gets_a_new_cluster_with_its_manifests(pytester):
    owner = "ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: gone, uid: '1'}]"
    pytester.makefile(".yaml", common=config_map("common"), orphan=config_map("orphan", owner))
    pytester.makeini("[pytest]\nreckon_manifests = common.yaml")
    tests = """
@pytest.mark.reckon("orphan.yaml", collect=False)
def test_first(reckon):
    assert os.environ["KUBECONFIG"] == str(reckon.kubeconfig)
    assert names(reckon) == ["common", "orphan"]

@pytest.mark.reckon("orphan.yaml")
def test_second(reckon):
    assert names(reckon) == ["common"]
"""
    run(pytester, tests).assert_outcomes(passed=2)


def test_a_marker_picks_the_release_and_its_gates(pytester):
    tests = """
@pytest.mark.reckon(kubernetes_version="1.35", feature_gates={"MutatingAdmissionPolicy": True})
def test_release(reckon):
    api = core(reckon).api_client
    assert client.VersionApi(api).get_code().minor == "35"
    groups = {group.name: group.versions for group in client.ApisApi(api).get_api_versions().groups}
    assert "v1beta1" in [each.version for each in groups["admissionregistration.k8s.io"]]
"""
    run(pytester, tests).assert_outcomes(passed=1)


def test_a_chart_gets_its_options_and_what_is_skipped_is_told(pytester, monkeypatch):
    pytester.makefile(".yaml", **{"chart/Chart": "name: shop"})
    issuer = "{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: own}}"
    # This helm names a ConfigMap after the value that it is given.
    script = f'#!/bin/sh\nname=$(cut -d\\" -f4)\necho "{config_map("$name")}"; echo ---; echo "{issuer}"'
    pytester.makefile("", helm=script).chmod(0o700)
    monkeypatch.setenv("PATH", str(pytester.path), prepend=":")
    tests = """
@pytest.mark.reckon({"chart": "chart", "values": {"name": "given"}})
def test_chart(reckon):
    assert names(reckon) == ["given"]
    assert "skipped Issuer own" in reckon.warnings()[0]
"""
    run(pytester, tests).assert_outcomes(passed=1)


def test_a_failure_shows_the_timeline_and_keeps_the_log(pytester, monkeypatch, tmp_path):
    monkeypatch.setenv("RECKON_LOG_DIR", str(tmp_path / "logs"))
    tests = """
def test_fails(reckon):
    core(reckon).create_namespaced_config_map("default", {"metadata": {"name": "last" + "-words"}})
    assert False
"""
    result = run(pytester, tests)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*the end of the cluster's timeline*", "*last-words*", "all of it: reckon log *"])
    log = Path(re.search("reckon log (.*)", result.stdout.str())[1])
    assert log.is_dir() and log.is_relative_to(tmp_path / "logs")


@pytest.mark.parametrize(("binary", "message"), [(None, "*missing.yaml*"), ("./no-reckon", "*tools/reckon*")])
def test_a_cluster_that_cannot_start_says_why(pytester, monkeypatch, binary, message):
    if binary:
        monkeypatch.setenv("RECKON_BIN", binary)
    pytester.makepyfile("import pytest\n@pytest.mark.reckon('missing.yaml')\ndef test_it(reckon): pass")
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([message])


def test_each_test_is_marked_in_a_shared_cluster(pytester):
    tests = """
import subprocess
from reckon import Cluster
from reckon.cluster import find_binary

@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("shared")) as cluster:
        yield cluster

@pytest.mark.parametrize("name", ["a", "b"])
def test_creates(shared, name):
    core(shared).create_namespaced_config_map("default", {"metadata": {"name": name}})

@pytest.mark.parametrize("name", ["a", "b"])
def test_reads(shared, name):
    words = [find_binary(), "log", shared.log, "--test", f"test_creates[{name}]", "--writes"]
    lines = subprocess.check_output(words, text=True).splitlines()[1:]
    assert [line.split()[-1] for line in lines] == [f"default/{name}"]
"""
    run(pytester, tests).assert_outcomes(passed=4)
