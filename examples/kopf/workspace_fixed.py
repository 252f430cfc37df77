"""Gives each Workspace a volume claim, whose name follows from the Workspace's."""

from typing import Any

import kopf
from kubernetes import client, config


@kopf.on.startup()
def outlast_outages(settings: kopf.OperatorSettings, **_: Any) -> None:
    """By default kopf drops an event once its own patch has failed for a minute."""
    settings.networking.error_backoffs = [1, 2, 5] + [10] * 360


@kopf.on.startup()
def connect(**_: Any) -> None:
    config.load_incluster_config()


# kopf marks an object as handled before it writes the result to its status. A crash between the two would lose
# the result for good, so the handler also runs at each start.
@kopf.on.resume("example.com", "workspaces")
@kopf.on.create("example.com", "workspaces")
def provision(name: str | None, namespace: str | None, uid: str | None, spec: kopf.Spec, **_: Any) -> dict[str, str]:
    claim = {
        "metadata": {"name": f"{name}-data"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": spec["size"]}}},
    }
    kopf.append_owner_reference(claim)
    api = client.CoreV1Api()
    try:
        api.create_namespaced_persistent_volume_claim(namespace, claim)
    except client.ApiException as error:
        if error.status != 409:
            raise
        found = api.read_namespaced_persistent_volume_claim(f"{name}-data", namespace).metadata
        if found.deletion_timestamp or any(owner.uid != uid for owner in found.owner_references or []):
            raise kopf.TemporaryError("the claim of an earlier Workspace is not gone yet", delay=5) from None
    return {"claim": f"{name}-data"}


@kopf.on.delete("example.com", "workspaces")
def release(**_: Any) -> None:
    """Has kopf add a finalizer. Without one, its record of a deleted Workspace may land on the next of that name."""
