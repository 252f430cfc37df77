"""The disagreements that are left on purpose. docs/conformance.md lists them."""

import edits
from conform import Json
from trial import Disagreement, differing_path


def known_reason(step: Json, found: Disagreement) -> str | None:
    body = found.reference["body"]
    if not isinstance(body, dict):
        return None
    if (
        body.get("kind") == "NetworkPolicy"
        and differing_path(found.reference, found.reckon) == ".body.metadata.generation"
        and body["metadata"]["generation"] == found.reckon["body"]["metadata"]["generation"] + 1
        and has_empty_collection(step.get("body"))
    ):
        return "an empty list or map moves a NetworkPolicy's generation"
    return None


def has_empty_collection(value: Json) -> bool:
    return any(edits.at(value, place) in ([], {}) for place in edits.places(value))
