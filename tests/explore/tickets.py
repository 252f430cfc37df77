"""A controller that knows nothing of reckon: it issues one Secret for each ConfigMap labelled `ticket`.

`tickets.py buggy` gives the Secret a generated name and then notes that on the ConfigMap, so a crash in between
issues a second. `tickets.py fixed` derives the name.
"""

import base64
import http.client
import json
import os
import ssl
import sys
import time
from pathlib import Path
from typing import Any

import yaml

NAMESPACE = "/api/v1/namespaces/default"
ORDERS = f"{NAMESPACE}/configmaps?labelSelector=ticket"
BACKOFF_SECONDS = 1

config = yaml.safe_load(Path(os.environ["KUBECONFIG"]).read_text())
cluster = config["clusters"][0]["cluster"]
tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())


class ApiError(Exception):
    pass


def call(method: str, path: str, body: object = None) -> http.client.HTTPResponse:
    connection = http.client.HTTPSConnection(cluster["server"].removeprefix("https://"), context=tls)
    headers = {
        "Authorization": f"Bearer {config['users'][0]['user']['token']}",
        "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
        "User-Agent": "tickets/1",
    }
    connection.request(method, path, json.dumps(body) if body else None, headers)
    response = connection.getresponse()
    if response.status >= http.HTTPStatus.BAD_REQUEST and response.status != http.HTTPStatus.CONFLICT:
        raise ApiError(json.load(response)["message"])
    return response


def reconcile(order: dict[str, Any]) -> None:
    name = order["metadata"]["name"]
    if "issued" in order.get("data", {}):
        return
    print("issuing a ticket for", name)
    naming = {"generateName": f"{name}-"} if sys.argv[1] == "buggy" else {"name": name}
    call("POST", f"{NAMESPACE}/secrets", {"apiVersion": "v1", "kind": "Secret", "metadata": naming})
    call("PATCH", f"{NAMESPACE}/configmaps/{name}", {"data": {"issued": "yes"}})


def follow() -> None:
    orders = json.load(call("GET", ORDERS))
    for order in orders["items"]:
        reconcile(order)
    for line in call("GET", f"{ORDERS}&watch=true&resourceVersion={orders['metadata']['resourceVersion']}"):
        event = json.loads(line)
        if event["type"] in ("ADDED", "MODIFIED"):
            reconcile(event["object"])


while True:
    try:
        follow()
    except ApiError as error:
        print("will retry:", error, file=sys.stderr)
    time.sleep(BACKOFF_SECONDS)
