"""Sends the same steps to the reference and to reckon, and compares their answers."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from http.client import RemoteDisconnected

import conform
from conform import Json, Run, Server
from recording import same

# What a server chooses freely. Which of these values are equal is still compared.
CHOSEN = re.compile(
    r'"(?:(?P<rv>resourceVersion": "\d+)|(?P<port>(?:nodePort|healthCheckNodePort)": 3\d{4})|(?P<ip>10\.0\.0\.\d+))'
)
UID = re.compile(conform.UID.pattern)
CLOCK = re.compile(r'"(?!2020-)\d{4}-\d\d-\d\dT[\d:]{8}Z')
IN_ANNOTATION = re.compile(r'resourceVersion\\":\\"\d+')
# Versions, addresses and node ports, and the whole object that the refusal of a patch quotes.
IN_MESSAGE = re.compile(r'(?<=\()\d+(?=\))|10\.0\.0\.\d+|\b3\d{4}\b|(?<=Invalid value: )"\{(?:\\.|[^"])*\}"')


@dataclass(frozen=True)
class Servers:
    reference: Server
    reckon: Server
    group: str  # Of the custom kinds, which all cases share.


class Side(Run):
    """One server's part in a trial. Both get the same names, so most answers match as text."""

    def __init__(self, server: Server, group: str, crds: dict[str, Json] | None = None, namespace: str = "") -> None:
        super().__init__(server, {"crds": crds}, {"crds": list(crds or {}), "steps": []}, patience=30)
        self.id = namespace or self.id
        self.variables |= {"ns": self.id, "group": group}

    def masked(self, answer: Json) -> str:
        """Much cheaper than Run.mask, since it works on text."""
        body = answer["body"]
        if isinstance(body, dict) and "items" in body:
            answer = {**answer, "body": {**body, "metadata": self.list_metadata(body.get("metadata", {}))}}
        text = CHOSEN.sub(self.placeholder, json.dumps(answer, sort_keys=True))
        text = UID.sub(lambda match: self.number("uid", match[0]), text)
        return CLOCK.sub('"<time>', IN_ANNOTATION.sub("<rv>", text))

    @staticmethod
    def list_metadata(metadata: Json) -> Json:
        return {
            key: bool(value) if key in ("resourceVersion", "continue") else value for key, value in metadata.items()
        }

    def placeholder(self, match: re.Match[str]) -> str:
        value = match[0].split(":")[-1]
        number = self.number(str(match.lastgroup), value)
        if match["ip"]:
            return f'"{number}'
        return f'{match[0].removesuffix(value)} "{number}' + ('"' if match["port"] else "")


def settled(value: Json, key: str = "") -> Json:
    """With the lists in order whose order depends on the clock or on a Go map."""
    if isinstance(value, dict):
        return {name: settled(item, name) for name, item in value.items()}
    if isinstance(value, str) and key == "message":
        return IN_MESSAGE.sub("<chosen>", value)
    if not isinstance(value, list):
        return value
    items = [settled(item) for item in value]
    if key == "causes":
        items = list({conform.unworded(item): item for item in items}.values())
    return sorted(items, key=conform.unworded) if key in ("managedFields", "causes") else items


def differing_path(left: Json, right: Json) -> str:
    if isinstance(left, dict) and isinstance(right, dict):
        for key in sorted(left.keys() | right.keys()):
            if key not in left or key not in right:
                return f".{key}"
            if not same(left[key], right[key]):
                return f".{key}{differing_path(left[key], right[key])}"
    if isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        return "[]" + next(differing_path(*pair) for pair in zip(left, right, strict=True) if not same(*pair))
    return ""


def gist(answer: Json) -> str:
    """The code and what a refusal says, without the names and values in it."""
    body = answer.get("body")
    message = body.get("message", "") if isinstance(body, dict) and body.get("kind") == "Status" else ""
    message = re.sub(r'^.* is invalid: |"(?:\\.|[^"])*"|\{.*\}|\(.*?\)|\d+', "", message, flags=re.DOTALL)
    return f"{answer.get('code')} {message[:90]!r}" if message else str(answer.get("code"))


@dataclass(frozen=True)
class Disagreement:
    reference: Json
    reckon: Json
    only_wording: bool

    def signature(self) -> str:
        """The same for disagreements that probably have one cause."""
        reference, reckon = gist(self.reference), gist(self.reckon)
        if reference != reckon:
            return f"{reference} against {reckon}"
        return f"{reference} at {differing_path(self.reference, self.reckon)}"


class Trial:
    """One sequence of steps, in a new namespace on both servers."""

    def __init__(self, servers: Servers) -> None:
        self.reference = Side(servers.reference, servers.group)
        self.sides = (self.reference, Side(servers.reckon, servers.group, namespace=self.reference.id))
        self.steps: list[Json] = []
        self.last_answer: Json = None  # The reference's.
        for side in self.sides:
            side.prepare({"POST": "/api/v1/namespaces", "body": {"metadata": {"name": side.id}}})

    def play(self, step: Json) -> Disagreement | None:
        """Skips a step that needs an answer which the reference did not give, or on which it panics."""
        try:
            self.last_answer = self.reference.perform(step)
        except (LookupError, TypeError, ValueError, RemoteDisconnected):
            self.reference.connection.close()
            self.last_answer = None
            return None
        self.steps.append(step)
        try:
            answer = self.sides[1].perform(step)
        except (LookupError, TypeError, ValueError) as error:
            answer = {"code": 0, "body": repr(error)}
        texts = [self.reference.masked(self.last_answer), self.sides[1].masked(answer)]
        if texts[0] == texts[1]:
            return None
        expected, actual = (settled(json.loads(text)) for text in texts)
        if same(expected, actual):
            return None
        return Disagreement(expected, actual, same(*map(conform.without_wording, (expected, actual))))

    def close(self) -> None:
        """Gives back Services' addresses, of which the reference has few."""
        for side in self.sides:
            if any("/services" in str(step.get("POST", step.get("PATCH", step.get("PUT")))) for step in self.steps):
                services = f"/api/v1/namespaces/{side.id}/services"
                for service in side.perform({"GET": services})["body"]["items"]:
                    path = f"{services}/{service['metadata']['name']}"
                    side.perform({"PATCH": path, "type": "merge", "body": {"metadata": {"finalizers": None}}})
                    side.perform({"DELETE": path})
            side.connection.close()


def replay(servers: Servers, steps: list[Json], wanted: Callable[[Disagreement], bool]) -> Disagreement | None:
    """The disagreement at the last step, if it is of the wanted sort and no earlier step has one."""
    trial = Trial(servers)
    try:
        earlier = (trial.play(step) for step in steps[:-1])
        if any(found is not None and not found.only_wording for found in earlier):
            return None
        found = trial.play(steps[-1])
    finally:
        trial.close()
    return found if found is not None and wanted(found) else None
