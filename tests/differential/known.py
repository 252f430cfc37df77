"""The disagreements that are left on purpose. docs/conformance.md counts them, and names the likeliest."""

# Each says what kube-apiserver does, and then what reckon does.
#
# Go tells an empty collection from a nil one, and reckon does not:
# - An empty list or map, where the stored spec has none, moves a NetworkPolicy's generation. Not in reckon.
# - The answer to the write that removes the last finalizer keeps the empty values that were sent. reckon drops them.
# - After a null for bytes in a Secret or ConfigMap, a no-op moves the resourceVersion. Not in reckon.
# - An empty list in a role's or policy's rule changes its owner, and an empty map repeats a template's warnings.
#   reckon does neither.
#
# reckon stores at once the defaults that kube-apiserver fills in on reading:
# - A no-op moves the resourceVersion if reading defaulted a Job's labels or a claim's phase. Not in reckon.
# - The answer to the write that removes a Job lacks its defaulted labels. reckon shows them.
#
# Versions and ownership:
# - Respelling a quantity (1024Mi for 1Gi) takes over a StatefulSet's volumeClaimTemplates, since Go's cached text is
#   compared. reckon leaves the owner.
# - A no-op on /scale, and the next write, move the resourceVersion if managedFields has keys such as ports 80 and 443,
#   which the two paths sort differently. Not in reckon.
# - Applying the same empty labels or the like to a custom object usually moves the resourceVersion, depending on how
#   fresh the server's cache is. In reckon it does only if the manager's time has moved on.
# - A write to a custom object's /scale can drop its managedFields, for an unknown cause, and an apply there then gets
#   500. reckon keeps them, and applies.
# - Ownership is no longer tracked for a ServiceAccount with a nameless secret, which lacks its key. reckon tracks it.
# - A device taint's default timeAdded goes to the manager that left it out. reckon sets it later, so to no one.
# - A field that a gate drops moves a ResourceSlice's generation, since the specs are compared first. Not in reckon.
#
# Invalid either way:
# - Unnamed ports of an updated Service that inherit one node port get 500. reckon answers 422.
# - A Service with no name gets 500. reckon answers 422.
# - A JSON patch whose op is no string gets 422 under fieldValidation=Ignore. reckon always answers 400.
# - A claim template without a name is blamed on the Pod's volumes too. reckon gives fewer causes.
# - The spec of a bound claim is not blamed when a patch removes its last request. reckon gives that cause too.
#
# The rest:
# - A delete with a resourceVersion precondition that drops the last finalizer gets 409, since the precondition is
#   checked again after the server's own write. reckon deletes the object.
# - A dry run of a delete that drops the last finalizer answers with an empty object. reckon answers with a Status.
# - A CronJob's /status takes a finalizer without a domain, since no check runs there. reckon refuses it.
# - A DaemonSet whose template-generation annotation is no number is refused in decoding. reckon replaces it.
# - An apply to /status creates a missing ValidatingAdmissionPolicy. reckon answers 404, as for other kinds.
# - A write to /status creates a missing Service, which skips address allocation. reckon answers 404.
#
# kube-apiserver also drops the connection on a few malformed patches. reckon answers those, and the test sends them to
# kube-apiserver alone.

import json

import edits
from conform import Json
from recording import same
from trial import Disagreement, differing_path

EMPTY: tuple[Json, ...] = (None, "", [], {})


def known_reason(steps: list[Json], found: Disagreement) -> str | None:
    step, expected, actual = steps[-1], found.reference["body"], found.reckon["body"]
    codes = (found.reference["code"], found.reckon["code"])
    path = step.get("PATCH", step.get("PUT", ""))
    if "/services/" in path and "/status?" in path and codes[1] == 404:
        return "a write to the status of a missing Service creates it"
    if "/validatingadmissionpolicies/" in path and "/status?" in path and codes[0] != 404 == codes[1]:
        return "an apply to the status of a missing ValidatingAdmissionPolicy creates it"
    if codes == (500, 422) and expected["message"].startswith("duplicate nodePort"):
        return "a repeated node port is an internal error"
    if "DELETE" in step and codes == (409, 200) and "Precondition failed: ResourceVersion" in expected["message"]:
        return "a delete that drops the last finalizer fails its own precondition"
    if (codes[0] != codes[1] or codes[0] == 422) and isinstance(expected, dict) and isinstance(actual, dict):
        return why_refusals_differ(steps, codes, expected, actual)
    if "DELETE" in step and "dryRun" in json.dumps(step) and codes == (200, 200) and has_blank_answer(expected):
        return "a dry run of a delete that drops the last finalizer answers with an empty object"
    if (
        path
        and codes == (200, 200)
        and any(map(has_nameless_secret, [expected, *(each.get("body") for each in steps)]))
        and same(without_owners(expected), without_owners(actual))
    ):
        return "a ServiceAccount with a nameless secret has no more changes of ownership tracked"
    if (
        "taint" in json.dumps(steps)
        and isinstance(expected, dict)
        and codes[0] == codes[1]
        and differ_in_owning_time(expected, actual)
    ):
        return "a taint's default time belongs to the manager that left it out"
    if lost_owners_on_scale(steps, expected, actual):
        return "a write to a custom object's scale can drop its managedFields"
    if not path or codes != (200, 200):
        return None
    if has_empty_value(step["body"]) and same(expected, actual):
        return "an empty list or map repeats a template's warnings"
    has_rules = expected["kind"].endswith(("Role", "AdmissionPolicy"))
    if has_rules and "[]" in json.dumps(step["body"]) and same(without_owners(expected), without_owners(actual)):
        return "an empty list changes the owner of a role's or a policy's rules"
    if differing_path(expected, actual) == ".metadata.resourceVersion":
        return why_version_moved(steps, expected, actual)
    metadata = expected["metadata"]
    if (
        expected["kind"] == "NetworkPolicy"
        and differing_path(expected, actual) == ".metadata.generation"
        and metadata["generation"] == actual["metadata"]["generation"] + 1
        and has_empty_value(step["body"])
    ):
        return "an empty list or map moves a NetworkPolicy's generation"
    if (
        expected["kind"] == "ResourceSlice"
        and metadata["generation"] == actual["metadata"]["generation"] + 1
        and same(expected["spec"], actual["spec"])
        and "taints" in json.dumps(step["body"])
    ):
        return "a field that a gate drops moves a ResourceSlice's generation"
    templates = json.dumps(step["body"]).partition("volumeClaimTemplates")[2]
    if "1024Mi" in templates and same(without_owners(expected), without_owners(actual)):
        return "a respelled quantity changes the owner of claim templates"
    removed = "deletionTimestamp" in metadata and not metadata.get("finalizers")
    if removed and same(without_empties(expected), without_empties(actual)):
        return "the answer to removing the last finalizer keeps empty values"
    if removed and expected["kind"] == "Job" and differing_path(expected, actual) == ".metadata.labels":
        return "the answer to removing a Job's last finalizer lacks defaulted labels"
    return None


def why_refusals_differ(steps: list[Json], codes: tuple[int, int], expected: Json, actual: Json) -> str | None:
    request = json.dumps(steps[-1])
    theirs, ours = expected.get("message", ""), actual.get("message", "")
    if codes == (422, 400) and "jsonPatchOp" in ours and "fieldValidation=Ignore" in request:
        return "a malformed JSON patch operation is only invalid if fields are not validated"
    if codes == (500, 422) and "range is full" in theirs and "name or generateName is required" in ours:
        return "a Service without a name gets no address"
    if codes == (200, 422) and "/cronjobs/" in request and "/status?" in request and "standard finalizer" in ours:
        return "a CronJob's status takes any finalizer"
    if codes == (422, 200) and "daemonset.template.generation" in request and "ParseInt" in theirs:
        return "a DaemonSet's template generation must be a number"
    if codes == (422, 422) and "volumeClaimTemplates" in request and "claimName: Required value" in theirs:
        return "a claim template without a name is blamed on the Pod's volumes too"
    if codes == (422, 422) and "spec.resources[storage]: Required" in theirs and '"Requests": null' in ours:
        return "a bound claim whose last request is removed is not also blamed for its spec"
    if codes == (500, 200) and "/scale?" in request and "invalid group/version: autoscaling/v1" in theirs:
        return "a write to a custom object's scale can drop its managedFields"
    return None


def lost_owners_on_scale(steps: list[Json], expected: Json, actual: Json) -> bool:
    """Whether the answers differ only in that the reference's custom objects have lost managedFields."""
    if not any("${group}" in path and "/scale?" in path for step in steps for path in map(str, step.values())):
        return False
    if not isinstance(expected, dict) or same(expected, actual):
        return False
    theirs, ours = (body.get("items", [body]) for body in (expected, actual))
    return len(theirs) == len(ours) and all(
        same(left, right)
        or same(left, edits.overlaid(right, {"metadata": {"managedFields": None}}))
        or (owns_scale(right) and not owns_scale(left) and same(without_owners(left), without_owners(right)))
        for left, right in zip(theirs, ours, strict=True)
    )


def differ_in_owning_time(expected: Json, actual: Json) -> bool:
    theirs, ours = (json.dumps(body).count("f:timeAdded") for body in (expected, actual))
    return theirs > ours and same(without_owners(expected), without_owners(actual))


def has_nameless_secret(body: Json) -> bool:
    secrets = body.get("secrets") if isinstance(body, dict) else None
    return isinstance(secrets, list) and {} in secrets


def has_blank_answer(body: Json) -> bool:
    return body.get("kind") != "Status" and "items" not in body and not body.get("metadata")


def owns_scale(body: Json) -> bool:
    return any(entry.get("subresource") == "scale" for entry in body.get("metadata", {}).get("managedFields", []))


def why_version_moved(steps: list[Json], expected: Json, actual: Json) -> str | None:
    """Of a write that only the reference took for a change."""
    theirs, ours = (int(body["metadata"]["resourceVersion"].strip("<rv >")) for body in (expected, actual))
    if theirs < ours:
        return None
    history = json.dumps(steps)
    if all(text in history for text in ("/scale?", '"containerPort": 80', '"containerPort": 443')):
        return "a write to scale reorders the text of managedFields"
    if may_store_defaults(steps, expected, is_first_version=ours == 1):
        return "a write stores the defaults that a Job or a claim gained on being read"
    if "" in expected.get("data" if expected["kind"] == "Secret" else "binaryData", {}).values():
        return "a write stores null bytes again as empty ones"
    step = steps[-1]
    if step.get("type") == "apply" and "${group}" in step["PATCH"] and has_empty_value(step["body"]):
        return "repeating an apply of empty metadata to a custom object is a change"
    return None


def may_store_defaults(steps: list[Json], stored: Json, is_first_version: bool) -> bool:
    """Whether it has a default that is filled in on reading, which its create or a later write may have left out."""
    if stored["kind"] == "Job":
        field = "labels"
        defaulted = stored["metadata"].get("labels") == stored["spec"]["template"]["metadata"].get("labels")
    elif stored["kind"] == "PersistentVolumeClaim":
        field = "status"
        defaulted = stored["status"].get("phase") == "Pending"
    else:
        return False
    left_out = any({"POST", "PUT", "DELETE"} & step.keys() or field in json.dumps(step) for step in steps[1:-1])
    return defaulted and (is_first_version or left_out)


def has_empty_value(value: Json) -> bool:
    return any(edits.at(value, place) in EMPTY for place in edits.places(value))


def without_owners(body: Json) -> Json:
    return edits.overlaid(body, {"metadata": {"managedFields": None, "resourceVersion": None}})


def without_empties(value: Json, key: str = "") -> Json:
    if isinstance(value, list):
        return [without_empties(item) for item in value]
    if not isinstance(value, dict) or key == "fieldsV1":
        return value
    members = {name: without_empties(item, name) for name, item in value.items()}
    return {name: item for name, item in members.items() if item not in EMPTY}
