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
def provision(name: str | None, namespace: str | None, spec: kopf.Spec, **_: Any) -> dict[str, str]:
    claim = {
        "metadata": {"name": f"{name}-data"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": spec["size"]}}},
    }
    kopf.append_owner_reference(claim)
    try:
        client.CoreV1Api().create_namespaced_persistent_volume_claim(namespace, claim)
    except client.ApiException as error:
        if error.status != 409:
            raise
    return {"claim": f"{name}-data"}
