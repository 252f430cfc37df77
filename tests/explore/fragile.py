"""A controller that makes one ConfigMap, and another named `bug` if that fails.

`fragile.py KUBECONFIG` notes each start in the file `starts` and each bug in `bugs`.
"""

import base64
import http.client
import json
import signal
import ssl
import sys
from pathlib import Path

import yaml

config = yaml.safe_load(Path(sys.argv[1]).expanduser().read_text())
cluster = config["clusters"][0]["cluster"]
tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())


def create(name: str) -> int:
    connection = http.client.HTTPSConnection(cluster["server"].removeprefix("https://"), context=tls)
    headers = {"Authorization": f"Bearer {config['users'][0]['user']['token']}", "Content-Type": "application/json"}
    body = json.dumps({"metadata": {"name": name}})
    connection.request("POST", "/api/v1/namespaces/default/configmaps", body, headers)
    return connection.getresponse().status


def note(name: str) -> None:
    with Path(name).open("a") as file:
        file.write(".")


note("starts")
if create("wanted") not in (http.HTTPStatus.CREATED, http.HTTPStatus.CONFLICT):
    create("bug")
    create("wanted")
    note("bugs")
signal.pause()
