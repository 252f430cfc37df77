"""Keeps a ConfigMap and a Service for each Page. One handler makes both, from the spec that kopf then records."""

import asyncio
from typing import Any

import kopf
from kubernetes import client, config

config.load_incluster_config()
core = client.CoreV1Api()


async def apply(patch: Any, child: dict[str, Any]) -> None:
    kopf.adopt(child, strict=True)
    name, namespace = child["metadata"]["name"], child["metadata"]["namespace"]
    options = {"field_manager": "pages", "force": True, "_content_type": "application/apply-patch+yaml"}
    await asyncio.to_thread(patch, name, namespace, child, **options)


@kopf.on.startup()
def outlast_outages(settings: kopf.OperatorSettings, **_: Any) -> None:
    """By default kopf drops an event once its own patch has failed for a minute."""
    settings.networking.error_backoffs = [1, 2, 5] + [10] * 360


@kopf.on.create("example.com", "pages")
@kopf.on.update("example.com", "pages")
# If an edit is half applied and then taken back, kopf sees no change. The timer puts that right, and drift too.
@kopf.timer("example.com", "pages", interval=900, initial_delay=900)
async def publish(name: str | None, spec: kopf.Spec, **_: Any) -> None:
    data = {"index.html": spec["text"]}
    await apply(core.patch_namespaced_config_map, {"apiVersion": "v1", "kind": "ConfigMap", "data": data})
    service = {"selector": {"page": name}, "ports": [{"port": spec["port"]}]}
    await apply(core.patch_namespaced_service, {"apiVersion": "v1", "kind": "Service", "spec": service})
