"""The disagreements that are left on purpose. docs/conformance.md lists them."""

import json

import conform
import edits
from conform import Json
from trial import Disagreement, differing_path


def known_reason(steps: list[Json], found: Disagreement) -> str | None:
    step = steps[-1]
    expected, actual = found.reference["body"], found.reckon["body"]
    path = step.get("PATCH", step.get("PUT", ""))
    if "/services/" in path and "/status?" in path and found.reckon["code"] == 404:
        return "a write to the status of a missing Service creates it"
    if not path or found.reference["code"] != 200 or found.reckon["code"] != 200:
        return None
    metadata = expected["metadata"]
    if (
        expected["kind"] == "NetworkPolicy"
        and differing_path(expected, actual) == ".metadata.generation"
        and metadata["generation"] == actual["metadata"]["generation"] + 1
        and any(edits.at(step["body"], place) in ([], {}) for place in edits.places(step["body"]))
    ):
        return "an empty list or map moves a NetworkPolicy's generation"
    if differing_path(expected, actual) == ".metadata.resourceVersion":
        history = json.dumps(steps)
        if all(text in history for text in ("/scale?", '"containerPort": 80', '"containerPort": 443')):
            return "a write to scale reorders the text of managedFields"
        versions = [int(body["metadata"]["resourceVersion"].strip("<rv >")) for body in (expected, actual)]
        if expected["kind"] in ("Job", "PersistentVolumeClaim") and versions[0] > versions[1]:
            return "a write stores the defaults that a Job or a claim gained on being read"
        encoded = expected.get("data" if expected["kind"] == "Secret" else "binaryData", {})
        if "" in encoded.values() and versions[0] > versions[1]:
            return "a write stores null bytes again as empty ones"
    templates = json.dumps(step["body"]).partition("volumeClaimTemplates")[2]
    if "1024Mi" in templates and conform.same(without_owners(expected), without_owners(actual)):
        return "a respelled quantity changes the owner of claim templates"
    removed = "deletionTimestamp" in metadata and not metadata.get("finalizers")
    if removed and conform.same(without_empties(expected), without_empties(actual)):
        return "the answer to removing the last finalizer keeps empty values"
    return None


def without_owners(body: Json) -> Json:
    return edits.overlaid(body, {"metadata": {"managedFields": None, "resourceVersion": None}})


def without_empties(value: Json, key: str = "") -> Json:
    if isinstance(value, list):
        return [without_empties(item) for item in value]
    if not isinstance(value, dict) or key == "fieldsV1":
        return value
    members = {name: without_empties(item, name) for name, item in value.items()}
    return {name: item for name, item in members.items() if item not in (None, "", [], {})}
