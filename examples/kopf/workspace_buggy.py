"""Gives each Workspace a volume claim.

The bug: the claim's name is invented by the server. If the operator never gets to record it, it makes another.
"""

from typing import Any

import kopf
from kubernetes import client, config


@kopf.on.startup()
def connect(**_: Any) -> None:
    config.load_incluster_config()


@kopf.on.create("example.com", "workspaces")
def provision(name: str | None, namespace: str | None, spec: kopf.Spec, **_: Any) -> dict[str, str]:
    claim = {
        "metadata": {"generateName": f"{name}-"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": spec["size"]}}},
    }
    kopf.append_owner_reference(claim)
    created = client.CoreV1Api().create_namespaced_persistent_volume_claim(namespace, claim)
    return {"claim": created.metadata.name}
