"""Applies the Gateway API's definitions and examples, through `reckon apply` and through kubectl.

Usage: gateway_api.py DATA KUBECTL
"""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import yaml
from conform import Json
from served import PATIENCE, reckon, scratch, serve

Result = subprocess.CompletedProcess[str]
# What was checked, whether it held, and what to show if it did not.
Check = tuple[str, bool, object]

DEFINITIONS, VALID_DOCUMENTS, INVALID_FILES = 10, 109, 32
ACCEPTED = re.compile(r" (created|configured|unchanged|serverside-applied)$", re.MULTILINE)
# Server-side apply refuses repeated keys before validation sees them.
INVALID = re.compile(" is invalid|: duplicate entries for key ")


def applies(apply: Callable[[Path], Result], offer: Callable[[Path], Result], data: Path) -> Iterator[Check]:
    for folder, count in (("crds", DEFINITIONS), ("valid", VALID_DOCUMENTS)):
        result = apply(data / folder)
        accepted = len(ACCEPTED.findall(result.stdout))
        yield (
            f"accepts the {count} in {folder}",
            (result.returncode, accepted) == (0, count),
            (accepted, result.stderr),
        )
    invalid = sorted((data / "invalid").rglob("*.yaml"))
    yield (
        f"has {INVALID_FILES} invalid files",
        len(invalid) == INVALID_FILES,
        len(invalid),
    )
    for path in invalid:
        result = offer(path)
        is_refused = result.returncode == 1 and INVALID.search(result.stderr) is not None
        yield (
            f"refuses {path.parent.name}/{path.name}",
            is_refused,
            result.stdout + result.stderr,
        )


def read(*arguments: str | Path) -> Json:
    result = reckon(*arguments, "-o", "json")
    if result.returncode:
        raise RuntimeError(f"reckon {arguments} failed: {result.stderr}")
    return json.loads(result.stdout)


def verdicts(log: Path, *at: str) -> dict[tuple[str, str], str]:
    items = read("status", log, *at)["items"]
    return {(item["kind"], item["name"]): item["status"] for item in items if "gateway" in item["apiVersion"]}


def looks_back(log: Path, data: Path) -> Iterator[Check]:
    """Two examples are versions of one route. Each must still show after the other has replaced it."""
    seen = []
    for name in ("traffic-split-1.yaml", "traffic-split-2.yaml"):
        path = data / "valid" / "traffic-splitting" / name
        reckon("apply", log, "-f", path)
        seen.append(
            (
                yaml.safe_load(path.read_text()),
                read("get", log, "httproute", "foo-route"),
            )
        )
    for manifest, route in seen:
        version = route["metadata"]["resourceVersion"]
        then = read("get", log, "httproute", "foo-route", "--at", version)
        holds = then == route and len(then["spec"]["rules"]) == len(manifest["spec"]["rules"])
        yield (
            f"get --at shows the route with {len(manifest['spec']['rules'])} rules",
            holds,
            then,
        )

    definitions = read("get", log, "customresourcedefinitions")["items"]
    installed = str(max(int(item["metadata"]["resourceVersion"]) for item in definitions))
    routes = read("get", log, "httproutes", "-A", "--at", installed)["items"]
    yield "get --at shows no route before the examples", not routes, routes
    early = verdicts(log, "--at", installed)
    yield "status --at judges no example before they came", not early, early


def judges_back(log: Path, before: str) -> Iterator[Check]:
    """A Gateway was deleted after `before`, and a finalizer holds it."""
    key = ("Gateway", "prod-web")
    now, then = verdicts(log), verdicts(log, "--at", before)
    yield (
        "status shows the deleted Gateway as terminating",
        now.get(key) == "Terminating",
        now,
    )
    yield (
        "status --at shows it as it was",
        then.get(key) not in (None, "Terminating"),
        then,
    )


def checks(data: Path, kubectl_path: str, directory: Path) -> Iterator[tuple[str, Check]]:
    log = directory / "applied.log"
    apply = partial(reckon, "apply", log, "-f")
    for check in applies(apply, apply, data):
        yield "reckon apply", check
    for check in looks_back(log, data):
        yield "history", check

    log = directory / "served.log"
    with serve(log) as served:

        def kubectl(*arguments: str | Path) -> Result:
            command = [
                kubectl_path,
                f"--kubeconfig={served.kubeconfig}",
                f"--cache-dir={directory}/cache",
                *arguments,
            ]
            return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)

        apply = partial(kubectl, "apply", "--server-side", "-R", "-f")
        for check in applies(apply, partial(kubectl, "create", "-f"), data):
            yield "kubectl", check
        hold = json.dumps({"metadata": {"finalizers": ["example.com/hold"]}})
        before = kubectl(
            "patch",
            "gateway/prod-web",
            "--type=merge",
            "-p",
            hold,
            "-o=jsonpath={.metadata.resourceVersion}",
        )
        kubectl("delete", "gateway/prod-web", "--wait=false")
    for check in judges_back(log, before.stdout):
        yield "history", check


def main(data: Path, kubectl_path: str) -> int:
    passed = failed = 0
    with scratch() as directory:
        for way, (name, holds, evidence) in checks(data, kubectl_path, Path(directory)):
            passed, failed = passed + holds, failed + (not holds)
            if not holds:
                print(f"FAIL {way}: {name}\n  {evidence}")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
