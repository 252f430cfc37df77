"""`reckon apply` gets the same objects from a file as kubectl does."""

import json
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
WEB = (HERE / "manifests/web.yaml").read_text()
# A ControllerRevision's data may be any JSON, so nothing hides how it was read.
HEAD = "apiVersion: apps/v1\nkind: ControllerRevision\nmetadata:\n  name: NAME\nrevision: 1\ndata:\n"
PLAIN = HEAD + "  text: |\n    one\n    two\n  folded: >-\n    a\n    b\n  name: Grüße 日本語 🙂\n"
OTHER = PLAIN.replace("NAME", "NAME-2")
JSON = '{\n\t"apiVersion": "apps/v1", "kind": "ControllerRevision", "metadata": {"name": "NAME"}, "revision": 1,\n'
JSON += '\t"data": {"escapes": "\\ud83d\\ude42 \\/", "numbers": [1.0, 1e3, 0.5], "twice": 1, "twice": 2}\n}\n'
FILES = {
    "crlf": f"{PLAIN}---\n{OTHER}".replace("\n", "\r\n"),
    "bom": "\ufeff" + PLAIN,
    "bom-before-a-separator": f"\ufeff---\n{PLAIN}",
    "utf-16": f"{PLAIN}---\n{OTHER}".replace("\n", "\r\n"),
    "utf-16-json": JSON,
    "empty-documents": f"---\n# nothing\n---\n\n---\n{PLAIN}--- # next\n---\n{OTHER}...\n---\n",
    "no-last-newline": HEAD + "  text: |\n    one",
    "tabs": HEAD + '  a:\tb\t# c\n  d: "e\tf"\n  g: |\n    first\n    \th\n',
    "anchors": HEAD + "  a: &a {x: 1, y: 2}\n  b: &b {y: 3, z: 4}\n  c: {x: 0, <<: [*a, *b], z: 5}\n  d: [*a, *a]\n",
    "scalars": HEAD + "  a: [yes, No, on, y, ~, 0644, 0o17, 0x1f, 1_000, 1e3, 1.0, .5, 08, 1:30, 2024-01-02, 1.10]\n",
    "keys": HEAD + "  yes: 1\n  0644: 2\n  1.0: 3\n  1e3: 4\n  2024-01-02: 5\n",
    "tags": HEAD + "  a: [!!str 1, !!int '2', !!binary aGk=, !!float 3]\n",
    "duplicate-keys": HEAD + "  a: {x: 1}\n  a: {y: 2}\n",
    "json": JSON,
    "json-bom-crlf": "\ufeff" + JSON.replace("\n", "\r\n"),
    "json-stream": JSON + JSON.replace("NAME", "NAME-2"),
}


@pytest.fixture(autouse=True)
def own_cluster(reckon, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def essence(listed):
    """Without what differs between any two clusters."""
    items = json.loads(listed)["items"]
    for item in items:
        item["metadata"] = {key: item["metadata"].get(key) for key in ["name", "labels", "annotations"]}
    return {item["metadata"]["name"]: item for item in items}


def applied_by_reckon(path, kinds):
    log = path.with_suffix(".log")
    output(os.environ["RECKON_BIN"], "apply", log, "-f", path)
    return essence(output(os.environ["RECKON_BIN"], "get", log, kinds, "-o", "json"))


def applied_by_kubectl(path, kinds):
    output("kubectl", "apply", "--server-side", "-f", path)
    return essence(output("kubectl", "get", kinds, "-o", "json"))


def test_files_as_people_save_them(tmp_path):
    folder = tmp_path / "mes données 日本"
    folder.mkdir()
    for name, text in FILES.items():
        encoding = "utf-16" if name.startswith("utf-16") else "utf-8"
        suffix = "json" if "json" in name else "yaml"
        (folder / f"é {name}.{suffix}").write_bytes(text.replace("NAME", name).encode(encoding))
    wanted = applied_by_kubectl(folder, "controllerrevisions")
    assert wanted.keys() >= FILES.keys()
    found = applied_by_reckon(folder, "controllerrevisions")
    assert {name: item["data"] for name, item in found.items()} == {name: item["data"] for name, item in wanted.items()}


def test_the_output_of_helm_template_and_of_kubectl_get(tmp_path):
    kinds = "deployments,configmaps"
    rendered, exported = tmp_path / "rendered.yaml", tmp_path / "exported.yaml"
    rendered.write_text(output("helm", "template", "shop", HERE / "chart") + "---\n" + WEB)
    wanted = applied_by_kubectl(rendered, kinds)
    assert len(wanted) > 1
    assert applied_by_reckon(rendered, kinds) == wanted
    exported.write_text(output("kubectl", "get", kinds, "-o", "yaml", "--show-managed-fields"))
    assert applied_by_reckon(exported, kinds) == wanted
