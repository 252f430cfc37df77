"""Follows docs/install.md, outside the checkout."""

import os
import re
import shutil
import subprocess
import urllib.request
from pathlib import Path

import pytest
import served

ROOT = Path(__file__).resolve().parents[2]
PYTHON = "/usr/bin/python3"
SCENARIO = """
faults: [crash]
steps: [apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {ticket: "yes"}}}]
"""
GO_TEST = """package user

import (
	"testing"

	"example.com/reckon/clients/go/reckontest"
	"k8s.io/client-go/discovery"
)

func TestVersion(t *testing.T) {
	version, err := discovery.NewDiscoveryClientForConfigOrDie(reckontest.Start(t)).ServerVersion()
	if err != nil || version.Minor != "37" {
		t.Fatal(version, err)
	}
}
"""
PYTHON_TEST = """
def test_cluster(reckon):
    assert "https://127.0.0.1" in reckon.kubeconfig.read_text()
"""


def run(*command, status=0, **place):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **place)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def documented(heading):
    """The commands under a heading of the page, for this repository."""
    page = (ROOT / "docs/install.md").read_text()
    commands = re.search(rf"^## {heading}\n.*?```sh\n(.*?)```", page, re.MULTILINE | re.DOTALL)[1]
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    return commands.replace("/path/to/reckon", str(ROOT)).replace("COMMIT", commit)


@pytest.fixture(scope="module")
def prefixes(tmp_path_factory):
    """Where each package has put its bin and share."""
    home = tmp_path_factory.mktemp("installed")
    deb, tarball = run(ROOT / "tools/package", home / "dist").splitlines()
    # A system of its own, which has only the C library.
    database = home / "deb/var/lib/dpkg"
    database.mkdir(parents=True)
    (database / "status").write_text(run("dpkg-query", "--status", "libc6"))
    run("dpkg", f"--root={home}/deb", "--force-not-root", "--force-bad-path", f"--log={home}/log", "--install", deb)
    (home / "tar").mkdir()
    run("tar", "-xzf", tarball, "-C", home / "tar", "--strip-components=1")
    return {"deb": home / "deb/usr", "tarball": home / "tar"}


@pytest.fixture(params=["deb", "tarball"])
def binary(request, prefixes):
    return prefixes[request.param] / "bin/reckon"


@pytest.fixture
def user(prefixes, tmp_path):
    """How to run a command as someone with reckon on the PATH, and no git but local repositories."""
    environment = {name: value for name, value in os.environ.items() if name not in {"RECKON_BIN", "PYTHONPATH"}}
    environment |= {
        "PATH": f"{tmp_path}/venv/bin:{prefixes['tarball']}/bin:{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
        "GOENV": str(tmp_path / "goenv"),
    }
    (tmp_path / "gitconfig").write_text('[protocol]\nallow = never\n[protocol "file"]\nallow = always\n')
    if (settings := Path(run("go", "env", "GOENV").strip())).exists():
        shutil.copy(settings, environment["GOENV"])
    return {"cwd": tmp_path, "env": environment}


def test_it_needs_only_the_c_library(binary):
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "--dynamic", binary))
    assert sorted(name for name in needed if not name.startswith("ld-linux")) == ["libc.so.6", "libm.so.6"]


def test_it_carries_the_licences(binary):
    names = {path.stem for path in (binary.parents[1] / "share/doc/reckon/licenses").iterdir()}
    assert names >= {"abseil", "boost1.81", "cli11", "gcc-12", "libyaml", "openssl", "protobuf", "re2", "rocksdb"}
    assert names >= {"bzip2", "libzstd", "lz4", "snappy", "zlib", "Apache-2"}


def test_serve_and_ui(binary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(served, "RECKON", binary)
    with served.serve("cluster.log") as server:
        assert server.ask("POST", "/api/v1/namespaces", {"metadata": {"name": "packaged"}})[0] == 201
    assert "namespace/packaged" in run(binary, "get", "cluster.log", "ns", "-o", "name")
    with subprocess.Popen([binary, "ui", "cluster.log"], stdout=subprocess.PIPE, text=True) as ui:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<script" in direct.open(ui.stdout.readline().strip(), timeout=served.PATIENCE).read()
        finally:
            ui.terminate()


def test_explore(binary, tmp_path):
    (tmp_path / "s.yaml").write_text(SCENARIO)
    shutil.copy(ROOT / "tests/explore/tickets.py", tmp_path)
    words = ["explore", "s.yaml", "--quiet", "100ms", "--stop-at-first", "--", PYTHON, "tickets.py", "buggy"]
    assert "FOUND END/secrets/extra" in run(binary, *words, status=1, cwd=tmp_path)


def test_completion_in_every_shell(prefixes):
    settings = {"RECKON_BIN": str(prefixes["deb"] / "bin/reckon"), "SHELLS": "bash zsh fish"}
    run(PYTHON, ROOT / "tests/debugging/completion_test.py", env=os.environ | settings)


def test_a_go_module_uses_the_client(user, tmp_path):
    (tmp_path / "user_test.go").write_text(GO_TEST)
    run("go", "mod", "init", "user", **user)
    run("bash", "-ec", documented("Go"), **user)
    assert "--- PASS: TestVersion" in run("go", "test", "-v", "-vet=off", **user)


def test_pip_installs_the_client(user, tmp_path):
    (tmp_path / "test_user.py").write_text(PYTHON_TEST)
    run(PYTHON, "-m", "venv", "venv", **user)
    run("bash", "-ec", documented("Python"), **user)
    assert "1 passed" in run("venv/bin/pytest", "test_user.py", **user)
