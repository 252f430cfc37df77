"""The same operator with kopf."""

import os
from typing import Any

import kopf
import kubernetes


@kopf.on.create("widgets")
def create(name: str, namespace: str | None, **_: Any) -> None:
    child = {"metadata": {"name": name}, "data": {"text": "hello red " + os.environ["SHOP_IMAGE"]}}
    kopf.adopt(child)
    kubernetes.config.load_incluster_config()
    kubernetes.client.CoreV1Api().create_namespaced_config_map(namespace, child)
