"""Makes up the steps of one case, each in the light of the reference's answers so far."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import edits
from grammar import Grammar, Json, Kind, draw

MANAGERS = ("one", "one", "two", "two", "three", "kubectl")
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
# What each server or each play chooses for itself, and a body must therefore quote from an earlier answer.
CHOSEN_KEYS = ("resourceVersion", "nodePort", "healthCheckNodePort", "managedFields")
CHOSEN_TEXT = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|(?!2020)\d{4}-\d\d-\d\dT.*|10\.0\.0\.\d+|[cg][0-9a-f]{8}.*")


@dataclass(frozen=True)
class Seen:
    """An object as one answer showed it, and the variable that holds that answer."""

    variable: str
    body: Json

    def quote(self, path: str) -> str:
        return f"${{{self.variable}.{path}}}"


def quoting(value: Json, variable: str) -> Json:
    """`value`, which `variable` holds, with references in place of what the server chose."""
    if isinstance(value, list):
        return [quoting(item, f"{variable}.{index}") for index, item in enumerate(value)]
    if isinstance(value, dict):
        result = {
            key: f"${{{variable}.{key}}}" if key in CHOSEN_KEYS else quoting(item, f"{variable}.{key}")
            for key, item in value.items()
        }
        # A variable cannot name a key that has a dot.
        return f"${{{variable}}}" if any("." in key and result[key] != value[key] for key in value) else result
    return f"${{{variable}}}" if isinstance(value, str) and CHOSEN_TEXT.fullmatch(value) else value


class Author:
    def __init__(self, grammar: Grammar, kind: Kind, random: Random) -> None:
        self.grammar, self.kind, self.random = grammar, kind, random
        self.names = ["${ns}-a", "${ns}-b"] if kind.clustered else ["a", "b"]
        self.history: dict[str, list[Seen]] = {name: [] for name in self.names}
        self.present: set[str] = set()
        self.applied: dict[str, Json] = {}
        self.presence = random.choice((0.2, 0.35, 0.6))
        self.count = 0
        self.first: Seen | None = None
        self.changes = 0
        # Of the step being made.
        self.name, self.version, self.subresource = self.names[0], kind.versions[0], ""

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def next_step(self) -> Json:
        self.name = self.names[self.chance(0.1)]
        self.version = self.random.choice(self.kind.versions)
        exists = self.name in self.present
        has_subresources = self.kind.subresources and self.chance(0.3 if exists else 0.03)
        self.subresource = self.random.choice(self.kind.subresources) if has_subresources else ""
        # The weight of each request when the object is absent, and when it exists.
        weights: dict[Callable[[], Json], tuple[float, float]] = {
            self.create: (40, 1),
            self.apply: (30, 30),
            self.update: (2, 14),
            self.merge_patch: (1, 14),
            self.strategic_patch: (1, 0.5 if self.kind.crd else 16),
            self.json_patch: (1, 10),
            self.edit_managers: (0, 1.5),
            self.get: (1, 3),
            self.list_all: (1, 3),
            self.delete: (1, 4),
            self.delete_all: (0.2, 0.5),
        }
        step = self.random.choices(list(weights), [weight[exists] for weight in weights.values()])[0]()
        if "body" in step and self.chance(0.05):
            step["body"] = edits.damaged(self.random, step["body"])
        self.count += 1
        return {**step, "as": f"s{self.count}"}

    def observe(self, step: Json, code: int, body: Json) -> None:
        """Learns from the reference's answer to the step just made."""
        if code == 404:
            self.present.discard(self.name)
        if code >= 300 or not isinstance(body, dict) or "dryRun" in str(step):
            return
        if "DELETE" in step and "deletionTimestamp" not in body.get("metadata", {}):
            self.present.discard(self.name)
        elif body.get("kind") == self.kind.kind and "generateName" not in body["metadata"]:
            seen, history = Seen(step["as"], body), self.history[self.name]
            version = body["metadata"]["resourceVersion"]
            self.changes += bool(history) and history[-1].body["metadata"]["resourceVersion"] != version
            self.first = self.first or seen
            self.present.add(self.name)
            history.append(seen)

    def closing_watch(self) -> Json | None:
        """Reads back as many events as there are known to be."""
        if self.first is None or self.changes == 0 or self.kind.clustered:
            return None
        start = self.first.quote("metadata.resourceVersion")
        return {"WATCH": f"{self.collection()}?resourceVersion={start}&timeoutSeconds=1", "events": self.changes}

    def collection(self) -> str:
        root = "/api" if self.version == "v1" else "/apis"
        return f"{root}/{self.version}{'' if self.kind.clustered else '/namespaces/${ns}'}/{self.kind.plural}"

    def path(self) -> str:
        return f"{self.collection()}/{self.name}/{self.subresource}".removesuffix("/")

    def options(self, manager: str = "") -> str:
        query = f"?fieldManager={manager or self.random.choice(MANAGERS)}"
        if self.chance(0.06):
            query += "&dryRun=All"
        if self.chance(0.1):
            query += "&fieldValidation=" + self.random.choice(("Strict", "Ignore"))
        return query

    def header(self) -> Json:
        scale = self.subresource == "scale"
        version, kind = ("autoscaling/v1", "Scale") if scale else (self.version, self.kind.kind)
        return {"apiVersion": version, "kind": kind, "metadata": {"name": self.name}}

    def content(self) -> Json:
        """A new object, without its type and name."""
        if self.subresource == "scale":
            return {"spec": {"replicas": -1 if self.chance(0.03) else self.random.randrange(4)}}
        rule = {"metadata": self.grammar.metadata, **self.kind.object}
        if self.subresource == "status":
            rule["status"] = rule.pop("status~")
        return draw(self.random, rule, self.presence)

    def fragment(self, nulls: float) -> Json:
        content = self.content()
        part = edits.thinned(self.random, content, nulls)
        if self.subresource == "status":
            part["status"] = edits.thinned(self.random, content["status"], nulls)
        return part

    def seen(self) -> Seen | None:
        """The latest sight of the object, or now and then a stale one."""
        history = self.history[self.name]
        return None if not history else self.random.choice(history) if self.chance(0.1) else history[-1]

    def locked(self, body: Json, probability: float) -> Json:
        seen = self.seen()
        if seen is None or not self.chance(probability):
            return body
        field = "uid" if self.chance(0.1) else "resourceVersion"
        return edits.overlaid(body, {"metadata": {field: seen.quote(f"metadata.{field}")}})

    def create(self) -> Json:
        self.subresource = ""
        body = edits.overlaid(self.content(), self.header())
        if self.chance(0.1) and not (self.kind.crd or self.kind.clustered):
            body = edits.overlaid(body, {"metadata": {"annotations": {LAST_APPLIED: json.dumps(body)}}})
        return {"POST": self.collection() + self.options(), "body": body}

    def update(self) -> Json:
        seen = self.seen()
        if seen is None or self.subresource == "scale" or self.chance(0.3):
            body = self.locked(edits.overlaid(self.content(), self.header()), 0.85)
        else:
            body = edits.overlaid(quoting(seen.body, seen.variable), self.fragment(0.1) if self.chance(0.9) else {})
            body = edits.overlaid(body, self.header())
        return {"PUT": self.path() + self.options(), "body": body}

    def apply(self) -> Json:
        manager = self.random.choice(MANAGERS)
        key = f"{manager} {self.subresource}"
        if key in self.applied and self.chance(0.4):
            content = edits.overlaid(self.applied[key], self.fragment(0.3) if self.chance(0.7) else {})
        else:
            content = self.fragment(0.02) if self.name in self.present and self.chance(0.5) else self.content()
        self.applied[key] = content
        path = self.path() + self.options(manager) + ("&force=true" if self.chance(0.5) else "")
        return {"PATCH": path, "type": "apply", "body": self.locked(edits.overlaid(content, self.header()), 0.05)}

    def patch(self, patch_type: str, body: Json) -> Json:
        return {"PATCH": self.path() + self.options(), "type": patch_type, "body": body}

    def merge_patch(self) -> Json:
        return self.patch("merge", self.locked(self.fragment(0.12), 0.1))

    def strategic_patch(self) -> Json:
        return self.patch("strategic", self.locked(edits.with_directives(self.random, self.fragment(0.1)), 0.1))

    def json_patch(self) -> Json:
        seen = self.seen()
        current = self.content() if seen is None or self.subresource == "scale" else quoting(seen.body, seen.variable)
        current = edits.overlaid(current, {"metadata": {"managedFields": None}})
        count = self.random.choice((1, 1, 2, 3))
        return self.patch("json", [edits.json_operation(self.random, current, self.content()) for _ in range(count)])

    def edit_managers(self) -> Json:
        fields: Json = {"f:metadata": {"f:labels": {"f:l": {}}}}
        entry = {"manager": self.random.choice(MANAGERS), "operation": self.random.choice(("Apply", "Update"))}
        entry |= {"apiVersion": self.version, "fieldsType": "FieldsV1"}
        choices: list[Json] = [[{}], [], None, [entry], [{**entry, "fieldsV1": fields}]]
        return self.patch("merge", {"metadata": {"managedFields": self.random.choice(choices)}})

    def get(self) -> Json:
        return {"GET": self.path()}

    def selection(self) -> str:
        if self.kind.clustered:  # Other cases share the collection.
            return f"?fieldSelector=metadata.name={self.name}"
        labels = self.random.choice(("", "", "l", "!l", "l=p", "l!=p,m", "m in (p,q)", "l notin (r)"))
        return f"?labelSelector={labels}" + ("&fieldSelector=metadata.name!=b" if self.chance(0.2) else "")

    def list_all(self) -> Json:
        return {"GET": self.collection() + self.selection() + ("&limit=1" if self.chance(0.2) else "")}

    def delete(self) -> Json:
        self.subresource = ""
        body: dict[str, Json] = {}
        if self.chance(0.25):
            body["propagationPolicy"] = self.random.choice(("Background", "Foreground", "Orphan"))
        if self.chance(0.2):
            body["gracePeriodSeconds"] = self.random.choice((0, 3, 60))
        if self.chance(0.1):
            body["dryRun"] = ["All"]
        if preconditions := self.locked({}, 0.25):
            body["preconditions"] = preconditions["metadata"]
        return {"DELETE": self.path(), **({"body": body} if body else {})}

    def delete_all(self) -> Json:
        return {"DELETE": self.collection() + self.selection()}
