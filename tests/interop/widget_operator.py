"""A kopf operator. Its result goes to a Widget's status, and its delete handler makes kopf add a finalizer."""

import kopf
from kubernetes import client, config


@kopf.on.create("widgets")
def made(spec: kopf.Spec, **_: object) -> dict[str, int]:
    return {"area": spec["size"] ** 2}


@kopf.on.delete("widgets")
def bury(name: str | None, namespace: str | None, **_: object) -> None:
    core = client.CoreV1Api(config.new_client_from_config())
    core.create_namespaced_config_map(namespace, {"metadata": {"name": f"{name}-was-here"}})
