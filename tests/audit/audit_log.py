"""Writes audit events in the form that kube-apiserver gives them, for a cluster that a test makes up."""

import copy
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Json = Any

START = datetime(2025, 3, 4, 5, 6, 0, tzinfo=UTC)
OPERATOR = "system:serviceaccount:ops:widget-operator"
VERSIONS = {"Deployment": "apps/v1", "Widget": "example.com/v1"}


def named(kind: str, name: str, metadata: Json = None, **rest: Json) -> Json:
    place = {} if kind == "Namespace" else {"namespace": "shop"}
    return {
        "apiVersion": VERSIONS.get(kind, "v1"),
        "kind": kind,
        "metadata": {"name": name, **place, **(metadata or {})},
        **rest,
    }


def merged(document: Json, patch: Json) -> Json:
    if not isinstance(patch, dict):
        return patch
    result = dict(document or {})
    for key, value in patch.items():
        result[key] = merged(result.get(key), value)
    return {key: value for key, value in result.items() if value is not None}


def at_metadata_level(event: Json) -> Json:
    return {key: value for key, value in event.items() if not key.endswith("Object")} | {"level": "Metadata"}


def lines(events: list[Json]) -> str:
    return "".join(json.dumps(event) + "\n" for event in events)


class AuditLog:
    """Each request takes 5 ms, and they are `pace` seconds apart."""

    def __init__(self) -> None:
        self.events: list[Json] = []
        self.version = 1000
        self.seconds = 0.0
        self.pace = 1.0

    def now(self, later: float = 0) -> str:
        return (START + timedelta(seconds=self.seconds + later)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")

    def add(self, verb: str, target: Json, answer: Json, *, user: str = "alice", code: int = 200, **more: Json) -> Json:
        """`more` may have the `sent` body, a `subresource` and a `query`."""
        self.seconds += self.pace
        group, _, version = target["apiVersion"].rpartition("/")
        reference = {"apiGroup": group, "apiVersion": version, "resource": target["kind"].lower() + "s"}
        reference |= {key: target["metadata"].get(key) for key in ("namespace", "name")}
        status = answer if answer and answer["kind"] == "Status" else {"metadata": {}}
        event = {
            "kind": "Event",
            "apiVersion": "audit.k8s.io/v1",
            "level": "RequestResponse",
            "auditID": f"request-{len(self.events)}",
            "stage": "ResponseComplete",
            "requestURI": f"/path?{more.get('query', '')}",
            "verb": verb,
            "user": {"username": user},
            "userAgent": "kubectl/v1.34.3 (linux/amd64)" if user == "alice" else "manager/v0.0.0",
            "objectRef": merged({}, reference | {"subresource": more.get("subresource")}),
            "responseStatus": status | {"code": code},
            "requestObject": more.get("sent"),
            "responseObject": answer,
            "requestReceivedTimestamp": self.now(),
            "stageTimestamp": self.now(0.005),
        }
        self.events.append(copy.deepcopy({key: value for key, value in event.items() if value is not None}))
        return answer

    def numbered(self, stored: Json) -> Json:
        self.version += 1
        return merged(stored, {"metadata": {"resourceVersion": str(self.version)}})

    def create(self, sent: Json, **more: Json) -> Json:
        metadata = {"uid": f"uid-{self.version}", "creationTimestamp": self.now()[:19] + "Z"}
        return self.add(
            "create", sent, self.numbered(merged(sent, {"metadata": metadata})), code=201, sent=sent, **more
        )

    def patch(self, stored: Json, patch: Json, **more: Json) -> Json:
        result = self.numbered(merged(stored, patch))
        if "deletionTimestamp" in result["metadata"] and not result["metadata"].get("finalizers"):
            # The write that lets an object go is answered with its last number.
            result["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"]
        return self.add("patch", stored, result, sent=patch, **more)

    def delete(self, stored: Json, **more: Json) -> Json:
        marked = self.numbered(merged(stored, {"metadata": {"deletionTimestamp": self.now(self.pace)[:19] + "Z"}}))
        gone = {
            "kind": "Status",
            "apiVersion": "v1",
            "status": "Success",
            "details": {"uid": stored["metadata"]["uid"]},
        }
        return self.add("delete", stored, marked if stored["metadata"].get("finalizers") else gone, **more)

    def refuse(self, verb: str, target: Json, code: int, reason: str, message: str, **more: Json) -> None:
        answer = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": reason, "message": message}
        self.add(verb, target, answer | {"code": code}, code=code, **more)

    def idle(self, seconds: float) -> None:
        """Lets time pass in a cluster whose leaders renew their leases."""
        for _ in range(int(seconds // 10)):
            self.seconds += 10 - self.pace
            self.add("get", named("Namespace", "default"), None, user="system:apiserver")

    def write(self, path: Path) -> Path:
        path.write_text(lines(self.events))
        return path
