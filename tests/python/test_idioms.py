"""Correct operators whose state depends on their history. None may raise a failure. RECKON_SEEDS searches longer."""

import pytest
from pages import PAGE

HELPERS = """
    core = client.CoreV1Api()

    def on_any_change(handler):
        return kopf.on.resume("pages")(kopf.on.update("pages")(on_create(handler)))

    def put(name, data, **metadata):
        child = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, **metadata}, "data": data}
        kopf.append_owner_reference(child)
        try:
            core.create_namespaced_config_map("default", child)
        except client.exceptions.ConflictException:
            core.patch_namespaced_config_map(name, "default", child)
"""
OPERATORS = {
    "keeps revisions and a history": """
        @on_any_change
        def publish(name, spec, meta, status, patch, **_):
            put(f"{name}-{spec['text']}", {"text": spec["text"]})
            history = list(status.get("history", []))
            patch.status["history"] = history if history[-1:] == [spec["text"]] else [*history, spec["text"]]
            patch.status["observedGeneration"] = str(meta["generation"])
    """,
    "counts its failures and copies annotations": """
        @on_any_change
        def publish(name, spec, annotations, status, patch, **_):
            try:
                put(name, {"text": spec["text"]}, annotations=dict(annotations))
            except Exception as error:
                patch.status["failures"] = status.get("failures", 0) + 1
                raise kopf.TemporaryError("cannot publish", delay=5) from error
    """,
    "retains a claim and runs on a schedule": """
        @on_any_change
        def claim(name, **_):
            spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
            body = {"metadata": {"name": name}, "spec": spec}
            with contextlib.suppress(client.exceptions.ConflictException):
                core.create_namespaced_persistent_volume_claim("default", body)

        @kopf.timer("pages", interval=3600, initial_delay=3600)
        def back_up(name, status, patch, **_):
            put(f"{name}-backup", {"hour": str(int(time.time() // 3600))})
            patch.status["backups"] = status.get("backups", 0) + 1
    """,
}
STEPS = [{"apply": PAGE | {"spec": {"text": "one"}}}, {"patch": PAGE | {"spec": {"text": "two"}}}, {"delete": PAGE}]


@pytest.mark.parametrize("idiom", OPERATORS)
def test_a_correct_operator_has_no_failure(search, idiom):
    source = HELPERS + OPERATORS[idiom].replace("\n    ", "\n")
    report = search(source, scenario={"steps": STEPS}, seeds=20, stop_at_first=False)
    assert report.ok and report.coverage.tried > 0
