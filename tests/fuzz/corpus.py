"""corpus.py TARGET DIRECTORY: writes a target's seeds, and the inputs for it in the conformance cases, a file each."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import yaml
from conform import CRDS, METHODS, PATCH_TYPES, VARIABLE, CaseLoader, Json

HERE = Path(__file__).parent
VARIABLES = {
    "ns": "default",
    "group": "example.com",
    "core": "/api/v1/namespaces/default",
    "apps": "/apis/apps/v1/namespaces/default",
    "custom": "/apis/example.com/v1/namespaces/default",
    "crds": CRDS,
}
SLOW_PATTERN = rb"pL{1,1000}"  # RE2 takes seconds over it.
TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io"


def cases() -> Iterator[list[Json]]:
    """The requests of each case, in the form that request.cc takes."""
    for path in sorted((HERE.parent / "conformance/cases").glob("*.yaml")):
        suite = yaml.load(path.read_text(), CaseLoader)
        for case in suite["cases"]:
            steps = [{"POST": CRDS, "body": suite["crds"][name]} for name in case.get("crds", [])] + case["steps"]
            text = json.dumps([request(step) for step in steps])
            yield json.loads(VARIABLE.sub(lambda match: VARIABLES.get(match[1], "1"), text))


def request(step: Json) -> Json:
    method = next(method for method in METHODS if method in step)
    target = quote(step[method], safe="/?&=,%:${}")
    if method == "WATCH":
        method, target = "GET", target + ("&" if "?" in target else "?") + "watch=1"
    headers = step.get("headers", {})
    content_type = headers.get("Content-Type", PATCH_TYPES.get(step.get("type", ""), "application/json"))
    return [method, target, content_type, step.get("raw", step.get("body")), headers.get("Accept", TABLE)]


def members(value: Json, name: str) -> Iterator[Json]:
    """Those of that name, at any depth."""
    if isinstance(value, dict):
        if name in value:
            yield value[name]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from members(item, name)


def inputs(target: str, steps: list[Json]) -> Iterator[Json]:
    """A string is an input as it is."""
    bodies = [step[3] for step in steps if isinstance(step[3], dict)]
    if target == "request":
        # Short inputs run faster: each request, after the first two, which tend to make what it needs.
        yield steps[:2]
        yield from ([*steps[:2], step] for step in steps[2:])
    elif target in ("json", "yaml"):
        yield from (step[3] for step in steps if isinstance(step[3], str))
    elif target == "patch":
        for step in steps:
            if step[0] == "PATCH" and bodies:
                yield [{"apiVersion": "v1", "kind": "Pod", **bodies[0]}, step[3]]
    elif target == "schema":
        objects = [body for body in bodies if body.get("kind") != "CustomResourceDefinition"] or [{}]
        for schema in members(bodies, "openAPIV3Schema"):
            yield from ([schema, body, objects[0]] for body in objects)
    elif target == "cel":
        for text in [*members(bodies, "rule"), *members(bodies, "messageExpression")]:
            yield [str(text).replace("self", "a").replace("oldSelf", "b"), {"i": 3, "s": "abc", "l": [3, 1, 2]}, 1, "x"]


def main(target: str, directory: Path) -> None:
    lines = (HERE / f"seeds/{target}.txt").read_text().splitlines()
    corpus = [ast.literal_eval("b" + line) if line.startswith('"') else line.encode() for line in lines]
    for steps in cases():
        for one in inputs(target, steps):
            corpus.append((one if isinstance(one, str) else json.dumps(one, separators=(",", ":"))).encode())
    directory.mkdir(parents=True, exist_ok=True)
    for data in corpus:
        if SLOW_PATTERN not in data:
            (directory / hashlib.sha1(data).hexdigest()).write_bytes(data)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
