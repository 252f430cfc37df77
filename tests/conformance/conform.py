#!/usr/bin/python3
"""Plays request sequences against a Kubernetes API server and compares it with the reference.

  conform.py check  --kubeconfig FILE CASES.yaml...   compare with CASES.recorded.json
  conform.py record --kubeconfig FILE CASES.yaml...   write CASES.recorded.json from the reference

README.md beside this file gives the format of a case and what is compared.
"""

import argparse
import base64
import difflib
import http.client
import json
import re
import secrets
import ssl
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import yaml
from recording import RELEASES, Recording, same

Json = Any
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "WATCH")
PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "json": "application/json-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "apply": "application/apply-patch+yaml",
}
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
UID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z")
SERVICE_IP = re.compile(r"\b10\.0\.0\.\d+\b")
VARIABLE = re.compile(r"\$\{([^}]+)\}")


class CaseLoader(yaml.CSafeLoader):
    """Keeps timestamps as the strings that JSON would carry."""


CaseLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


@dataclass(frozen=True)
class Server:
    url: str
    token: str
    tls: ssl.SSLContext

    @staticmethod
    def from_kubeconfig(path: Path) -> "Server":
        config = yaml.safe_load(path.read_text())
        cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
        return Server(cluster["server"], user["token"], ssl.create_default_context(cadata=authority))

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(urlsplit(self.url).netloc, timeout=30, context=self.tls)

    def release(self) -> str:
        """The one that it is, or emulates."""
        with closing(self.connect()) as connection:
            connection.request("GET", "/version", None, {"Authorization": f"Bearer {self.token}"})
            return f"1.{json.load(connection.getresponse())['emulationMinor']}"


def dig(value: Json, path: str) -> Json:
    for part in path.split("."):
        value = value[int(part)] if isinstance(value, list) else value[part]
    return value


class Run:
    """One case on one server, in a namespace and an API group of its own."""

    def __init__(self, server: Server, suite: Json, case: Json, patience: float) -> None:
        self.server, self.case, self.patience = server, case, patience
        self.crds = [suite["crds"][name] for name in case.get("crds", [])]
        self.id = "c" + secrets.token_hex(6)
        group = f"{self.id}.example.com"
        self.variables: dict[str, Json] = {
            "ns": self.id,
            "group": group,
            "core": f"/api/v1/namespaces/{self.id}",
            "apps": f"/apis/apps/v1/namespaces/{self.id}",
            "custom": f"/apis/{group}/v1/namespaces/{self.id}",
            "crds": CRDS,
        }
        self.literals = json.dumps([case, self.crds])
        self.numbers: dict[str, dict[str, int]] = {}
        self.generated: set[str] = set()
        self.connection = server.connect()

    def play(self) -> list[Json]:
        try:
            self.prepare({"POST": "/api/v1/namespaces", "body": {"metadata": {"name": self.id}}})
            for crd in self.crds:
                self.prepare({"POST": CRDS, "body": crd})
                version = next(v["name"] for v in crd["spec"]["versions"] if v["served"])
                path = f"/apis/{crd['spec']['group']}/{version}/{crd['spec']['names']['plural']}"
                self.prepare({"GET": path, "until": {"code": 200}})
            return [self.mask_answer(step, self.perform(step)) for step in self.case["steps"]]
        except (OSError, http.client.HTTPException, LookupError, TypeError, ValueError) as error:
            return [{"aborted": repr(error)}]
        finally:
            self.connection.close()

    def prepare(self, step: Json) -> None:
        answer = self.perform(step)
        if answer["code"] >= 300:
            raise ValueError(f"set-up failed: {answer}")

    def perform(self, step: Json) -> Json:
        deadline = time.monotonic() + self.patience
        answer = self.send(self.expand(step))
        while not self.reached(step.get("until", {}), answer):
            if time.monotonic() > deadline:
                raise ValueError(f"never reached {step['until']}: {answer}")
            time.sleep(0.1)
            answer = self.send(self.expand(step))
        if "as" in step:
            self.variables[step["as"]] = answer["body"]
        return answer

    def reached(self, wanted: Json, answer: Json) -> bool:
        def at(path: str) -> Json:
            try:
                return dig(answer, path)
            except (LookupError, TypeError):
                return None

        def holds(found: Json, value: Json) -> bool:
            return (
                value["contains"] in str(found) if isinstance(value, dict) and "contains" in value else found == value
            )

        return all(holds(at(path), value) for path, value in self.expand(wanted).items())

    def expand(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {self.expand(k): self.expand(v) for k, v in value.items()}
        if isinstance(value, list):
            return [self.expand(item) for item in value]
        if not isinstance(value, str):
            return value
        if whole := VARIABLE.fullmatch(value):
            return dig(self.variables, whole[1])
        return VARIABLE.sub(lambda match: str(dig(self.variables, match[1])), value)

    def send(self, step: Json) -> Json:
        verb = next(method for method in METHODS if method in step)
        path = quote(step[verb], safe="/?&=,%:")
        body = step["raw"] if "raw" in step else json.dumps(step["body"]) if "body" in step else None
        headers = {
            "Authorization": f"Bearer {self.server.token}",
            "User-Agent": "conform",
            "Accept": "application/json",
            "Content-Type": PATCH_TYPES.get(step.get("type", ""), "application/json"),
            **step.get("headers", {}),
        }
        if verb == "WATCH":
            return self.watch(path, headers, step["events"])
        self.connection.request(verb, path, None if body is None else body.encode(), headers)
        return self.read(self.connection.getresponse())

    def watch(self, path: str, headers: dict[str, str], count: int) -> Json:
        stream = self.server.connect()
        try:
            stream.request("GET", path + ("&" if "?" in path else "?") + "watch=true", None, headers)
            response = stream.getresponse()
            if response.status != 200:
                return self.read(response)
            return {"code": 200, "body": [json.loads(response.readline()) for _ in range(count)]}
        finally:
            stream.close()

    @staticmethod
    def read(response: http.client.HTTPResponse) -> Json:
        text = response.read().decode()
        is_json = response.getheader("Content-Type", "").startswith("application/json")
        answer: dict[str, Json] = {"code": response.status, "body": json.loads(text) if is_json else text}
        if warnings := response.headers.get_all("Warning"):
            answer["warnings"] = sorted(warnings)
        return answer

    def mask_answer(self, step: Json, answer: Json) -> Json:
        if "only" in step:
            kept = {}
            for path in self.expand(step["only"]):
                try:
                    kept[path] = dig(answer["body"], path)
                except (LookupError, TypeError):
                    kept[path] = "<absent>"
            answer = {**answer, "body": kept}
        return self.mask(answer, "")

    def mask(self, value: Json, key: str) -> Json:
        """Replaces what a server may choose freely, keeping which values are equal."""
        key = key.split(".")[-1]  # `only` makes keys of paths
        if isinstance(value, dict):
            return self.mask_object(value)
        if isinstance(value, list):
            items = [self.mask(item, key) for item in value]
            if key == "causes":  # the reference repeats some
                items = list({unworded(item): item for item in items}.values())
            return sorted(items, key=unworded) if key in ("managedFields", "causes") else items
        if key in ("nodePort", "healthCheckNodePort") and isinstance(value, int) and str(value) not in self.literals:
            return self.number("port", str(value))
        if not isinstance(value, str):
            return value
        if key == "resourceVersion" and value.isdigit():
            return self.number("rv", value)
        if key == "continue" and value:
            return "<continue>"
        if key == "message" and "ResourceVersion in" in value:
            value = re.sub(r"\(\d+\)", "(<rv>)", value)
        for name in self.generated:
            if name in value:
                value = value.replace(name, name[:-5] + self.number("suffix", name))
        value = UID.sub(lambda m: m[0] if m[0] in self.literals else self.number("uid", m[0]), value)
        value = SERVICE_IP.sub(lambda m: self.number("ip", m[0]), value)
        value = TIME.sub(lambda m: m[0] if m[0] in self.literals else "<time>", value)
        return value.replace(self.id, "<id>")

    def mask_object(self, value: dict[str, Json]) -> Json:
        value = dict(value)
        prefix, name = value.get("generateName"), value.get("name")
        if isinstance(prefix, str) and isinstance(name, str) and f'"{name}"' not in self.literals:
            self.generated.add(name)
        if not self.case.get("managedFields"):
            value.pop("managedFields", None)
        # A collection's version moves with every other case that runs beside this one.
        metadata = value.get("metadata")
        if isinstance(metadata, dict) and "resourceVersion" in metadata and "name" not in metadata:
            value["metadata"] = {**metadata, "resourceVersion": "<rv>"}
        return {self.mask(k, ""): self.mask(value[k], k) for k in sorted(value)}

    def number(self, kind: str, value: str) -> str:
        seen = self.numbers.setdefault(kind, {})
        return f"<{kind} {seen.setdefault(value, len(seen) + 1)}>"


def without_wording(value: Json, in_status: bool = False) -> Json:
    if isinstance(value, list):
        return [without_wording(item, in_status) for item in value]
    if not isinstance(value, dict):
        return value
    in_status = in_status or value.get("kind") == "Status"
    plain: dict[str, Json] = {
        key: len(item) if key == "warnings" else without_wording(item, in_status)
        for key, item in value.items()
        if not (in_status and key == "message")
    }
    if in_status and "causes" in plain:
        plain["causes"] = list({unworded(cause): cause for cause in plain["causes"]}.values())
    return plain


def in_any_order(value: Json) -> Json:
    """Drops a message that only lists its causes, since generated checks have changed their order."""
    if isinstance(value, list):
        return [in_any_order(item) for item in value]
    if not isinstance(value, dict):
        return value
    is_list = "is invalid: [" in str(value.get("message")) and ("details" in value or "details.causes" in value)
    return {key: in_any_order(item) for key, item in value.items() if not (is_list and key == "message")}


def unworded(value: Json) -> str:
    return json.dumps(without_wording(value, in_status=True), sort_keys=True) + json.dumps(value, sort_keys=True)


def first_difference(case: Json, expected: list[Json], actual: list[Json]) -> str:
    index = next(i for i, pair in enumerate(zip(expected, actual, strict=False)) if not same(*pair))
    request = next(f"{verb} {path}" for verb, path in case["steps"][index].items() if verb in METHODS)
    sides = [json.dumps(side[index], indent=1, sort_keys=True).splitlines() for side in (expected, actual)]
    lines = difflib.unified_diff(sides[0], sides[1], "reference", "this server", lineterm="", n=2)
    return "\n    ".join([f"  step {index + 1}: {request}", *list(lines)[:60]])


class Player:
    """Plays one file's cases on the server, as far as they hold for its release."""

    def __init__(self, options: argparse.Namespace, path: Path) -> None:
        self.options = options
        self.server = Server.from_kubeconfig(options.kubeconfig)
        self.release = self.server.release()
        self.suite = yaml.load(path.read_text(), CaseLoader)
        self.recording = Recording(path)
        self.cases = [
            case
            for case in self.suite["cases"]
            if re.search(options.match, case["name"]) and case.get("since", "") <= self.release
        ]

    def play(self, cases: list[Json]) -> list[tuple[Json, list[Json]]]:
        with ThreadPoolExecutor(self.options.jobs) as pool:
            answers = pool.map(lambda case: Run(self.server, self.suite, case, self.options.patience).play(), cases)
            return list(zip(cases, answers, strict=True))

    def expected(self, case: Json) -> list[Json] | None:
        return self.recording.get(case["name"], self.release)


def record(options: argparse.Namespace) -> int:
    """Keeps new answers only if two plays agree, so that no recording holds a race."""
    unusable = 0
    for path in options.files:
        player = Player(options, path)
        new = [(case, first) for case, first in player.play(player.cases) if not same(first, player.expected(case))]
        for (case, first), (_, second) in zip(new, player.play([case for case, _ in new]), strict=True):
            if "aborted" in first[0] or "aborted" in second[0]:
                print(f"ABORTED {case['name']}\n  {first[0].get('aborted') or second[0]['aborted']}")
                unusable += 1
            elif not same(first, second):
                print(f"UNSTABLE {case['name']}\n{first_difference(case, first, second)}")
                unusable += 1
            else:
                player.recording.put(case["name"], player.release, first)
        player.recording.write([case["name"] for case in player.suite["cases"]])
        print(f"{path.stem}: {len(new)} of {len(player.cases)} cases had new answers on {player.release}", flush=True)
    return 1 if unusable else 0


def check(options: argparse.Namespace) -> int:
    passed = failed = exact = 0

    def view(case: Json, release: str, answers: Json) -> Json:
        if release not in case.get("wording", [release]):
            return without_wording(answers, in_status=True)
        if not options.wording:
            return without_wording(answers)
        return answers if release == RELEASES[0] else in_any_order(answers)

    for path in options.files:
        player = Player(options, path)
        for case, answers in player.play(player.cases):
            expected = player.expected(case)
            exact += same(expected, answers)
            sides = [view(case, player.release, side) for side in (expected, answers)]
            if same(*sides):
                passed += 1
                continue
            failed += 1
            print(f"FAIL {path.stem}, on {player.release}: {case['name']}")
            if expected is None or "aborted" in answers[0]:
                print(answers[0].get("aborted", "  it has not been recorded"))
            else:
                print(first_difference(case, *sides))
    print(f"{exact} of {passed + failed} also match in wording")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=("check", "record"))
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--kubeconfig", required=True, type=Path)
    parser.add_argument("--match", default="", help="only cases whose name matches this regex")
    parser.add_argument("--wording", action="store_true", help="compare messages and warnings too")
    parser.add_argument("--jobs", type=int, default=16, help="cases played at once")
    parser.add_argument("--patience", type=float, default=90, help="seconds that an `until` may take")
    options = parser.parse_args(arguments)
    return record(options) if options.mode == "record" else check(options)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
