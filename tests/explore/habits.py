"""Small controllers, each with one habit: `habits.py NAME`. They append what they meet to the file `met`."""

import base64
import fcntl
import http.client
import json
import os
import signal
import ssl
import sys
import time
import uuid
from http import HTTPStatus
from pathlib import Path
from typing import Any

import yaml

CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"
SECRETS = "/api/v1/namespaces/default/secrets"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/default/leases"

config = yaml.safe_load(Path(os.environ["KUBECONFIG"]).read_text())
cluster = config["clusters"][0]["cluster"]
tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())


def note(what: str) -> None:
    with Path("met").open("a") as file:
        print(what, file=file)


def call(method: str, path: str, body: object = None) -> tuple[int, Any]:
    connection = http.client.HTTPSConnection(cluster["server"].removeprefix("https://"), context=tls)
    headers = {"Authorization": f"Bearer {config['users'][0]['user']['token']}", "Content-Type": "application/json"}
    connection.request(method, path, json.dumps(body) if body else None, headers)
    response = connection.getresponse()
    return response.status, json.load(response)


def create(name: str, path: str = CONFIG_MAPS) -> bool:
    return call("POST", path, {"metadata": {"name": name}})[0] in (HTTPStatus.CREATED, HTTPStatus.CONFLICT)


def is_first_replica() -> bool:
    try:
        fcntl.flock(os.open("lock", os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        note("another replica")
        return False
    return True


def retries_slowly() -> None:
    while not create("wanted"):
        time.sleep(0.8)


def retries_slowly_and_forgets() -> None:
    retries_slowly()
    create("forgotten", SECRETS)


def elects() -> None:
    """Waits for a Lease that another holds, which is good for an hour."""
    spec = {"holderIdentity": str(uuid.uuid4()), "leaseDurationSeconds": 3600}
    while call("POST", LEASES, {"metadata": {"name": "leader"}, "spec": spec})[0] == HTTPStatus.CONFLICT:
        lease = call("GET", f"{LEASES}/leader")[1]
        if not lease["spec"].get("holderIdentity"):
            call("PUT", f"{LEASES}/leader", lease | {"spec": spec})
            note("took over")
            break
        note("waited")
        time.sleep(1)
    create("first")
    create("second")


def reconnects() -> None:
    try:
        create("wanted")
    except ConnectionResetError:
        note(f"reset, then {call('GET', f'{CONFIG_MAPS}/wanted')[0]}")
        create("wanted")


def litters_on_shutdown() -> None:
    def shut_down(*_: object) -> None:
        create("litter")
        sys.exit(0)

    signal.signal(signal.SIGTERM, shut_down)
    create("wanted")


def takes_failed_discovery_for_absence() -> None:
    if call("GET", "/apis/apps/v1")[0] == HTTPStatus.OK:
        create("optional")
    create("wanted")


def exits_if_discovery_fails() -> None:
    if call("GET", "/apis/apps/v1")[0] != HTTPStatus.OK:
        sys.exit("no discovery")
    create("wanted")


def litters_as_second_replica() -> None:
    create("wanted" if is_first_replica() else "litter")


def misspells_a_field() -> None:
    call("POST", CONFIG_MAPS, {"metadata": {"name": "wanted"}, "date": {"a": "b"}})


def exits_as_second_replica() -> None:
    if not is_first_replica():
        sys.exit("address already in use")
    create("wanted")


globals()[sys.argv[1]]()
while True:
    signal.pause()
