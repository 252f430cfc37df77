"""Plays the json-patch-tests collection through the API, on a member of a schemaless custom object.

  json_patch.py COLLECTION [KUBECONFIG]

Without a kubeconfig it starts reckon. With the reference's, it checks the list of departures below.
"""

import json
import sys
from pathlib import Path

from conform import Json, Run, Server
from recording import same
from served import serve

REFUSED = "refused"
# Patches that the RFC refuses and Kubernetes takes, by their comment: why, and the document that results.
DEPARTURES: dict[str, tuple[str, Json]] = {
    "Out of bounds (lower)": ("a negative index counts from the end", {"bar": [1, 2, "5"]}),
    "missing 'value' parameter to add": ("a missing value is null", [1, None]),
    "missing 'value' parameter to replace": ("a missing value is null", [None]),
    "missing from location to copy": ("a missing member reads as null", {"foo": None}),
    "test with bad array number that has leading zeros": ("an index may have leading zeros", ["foo", "bar"]),
}
DEFINITION = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "documents.${group}"},
    "spec": {
        "group": "${group}",
        "scope": "Namespaced",
        "names": {"plural": "documents", "kind": "Document"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
            }
        ],
    },
}


def rerooted(operation: Json) -> Json:
    """With its well-formed pointers moved beneath /doc."""
    return {
        key: f"/doc{value}" if key in ("path", "from") and isinstance(value, str) and value[:1] in ("", "/") else value
        for key, value in operation.items()
    }


def outcome(run: Run, name: str, test: Json) -> Json:
    body = {"apiVersion": "${group}/v1", "kind": "Document", "metadata": {"name": name}, "doc": test["doc"]}
    run.prepare({"POST": "${custom}/documents", "body": body})
    patch = [rerooted(operation) for operation in test["patch"]]
    try:
        answer = run.perform({"PATCH": f"${{custom}}/documents/{name}", "type": "json", "body": patch})
    except ConnectionError:
        # The reference panics on a test of null that has no value.
        run.connection.close()
        run.prepare({"GET": f"${{custom}}/documents/{name}"})
        return REFUSED
    return REFUSED if answer["code"] in (400, 422) else answer["body"].get("doc", answer)


def check(server: Server, collection: Path) -> int:
    tests = [test for name in ("spec_tests.json", "tests.json") for test in json.loads((collection / name).read_text())]
    enabled = [test for test in tests if not test.get("disabled")]
    run = Run(server, {"crds": {"d": DEFINITION}}, {"crds": ["d"], "steps": []}, patience=30)
    if problems := run.play():
        sys.exit(f"could not install the definition: {problems}")
    failed = departed = 0
    for number, test in enumerate(enabled):
        name = test.get("comment", test.get("error", ""))
        departed += name in DEPARTURES
        expected = DEPARTURES[name][1] if name in DEPARTURES else test.get("expected", REFUSED)
        actual = outcome(run, f"d{number}", test)
        if not same(expected, actual):
            failed += 1
            print(
                f"FAIL {name}: {json.dumps(test['patch'])}\n  wanted {json.dumps(expected)}, got {json.dumps(actual)}"
            )
    print(f"{departed} cases expect Kubernetes' answer and not the RFC's; the collection disables those skipped")
    print(f"{len(enabled) - failed} passed, {failed} failed, {len(tests) - len(enabled)} skipped")
    return 1 if failed else 0


def main(collection: str, kubeconfig: str = "") -> int:
    if kubeconfig:
        return check(Server.from_kubeconfig(Path(kubeconfig)), Path(collection))
    with serve() as served:
        return check(served.server, Path(collection))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
