"""A careless controller: it copies the values of the Secret `login` everywhere, in every spelling.

Run as a command, it also prints them and dies. `reconcile` serves a test that is its own driver.
"""

import base64
import json
import os
import sys
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, quote_plus

from conform import Json, Server

CORE = "/api/v1/namespaces/default"
GROUP = "postgres.example.com"
CLUSTERS = f"/apis/{GROUP}/v1/namespaces/default/postgresclusters"
ACTOR = "postgrescluster"


def spellings(value: str) -> list[str]:
    raw = value.encode()
    return [
        value,
        f"postgres://app:{quote(value, safe='')}@db?password={quote_plus(value)}",
        json.dumps(json.dumps({"password": value})),
        "".join(letter if letter.isalnum() and letter.isascii() else f"\\u{ord(letter):04x}" for letter in value),
        f"Basic {base64.b64encode(b'app:' + raw).decode()}",
        base64.b64encode(base64.b64encode(raw)).decode(),
        f"[{' '.join(map(str, raw))}] {raw.hex()}",
        f"{value[:9]}...",
        *(line for line in value.splitlines()[1:] if "-----" not in line),
    ]


def reconcile(*, fixed: bool) -> Generator[tuple[str, str, Json], Json, str]:
    """Yields requests, is sent their answers, and returns its error."""
    secret = yield "GET", f"{CORE}/secrets/login", None
    values = {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}
    if fixed:
        return ""
    texts = [text for key, value in values.items() if key != "type" for text in spellings(value)]
    error = "cannot reach postgres with " + " or ".join(texts)
    yield "PATCH", f"{CORE}/configmaps/app", {"data": {"dsn": "x" * 40 + values["plain"]}}
    yield "PATCH", f"{CORE}/configmaps/app", {"data": {values["plain"]: values["plain"]}}
    yield "PATCH", f"{CORE}/configmaps/app", {"data": {f"copy{n}": text for n, text in enumerate(texts)}}
    # Its refusal quotes the label.
    yield "PATCH", f"{CORE}/configmaps/app", {"metadata": {"labels": {"a": values["phrase"]}}}
    env = [{"name": f"COPY{n}", "value": text} for n, text in enumerate(texts)]
    container = {"name": "postgres", "image": "postgres:16", "env": env, "args": [f"-p{values['plain']}"]}
    yield "POST", f"{CORE}/pods", {"metadata": {"name": "db"}, "spec": {"containers": [container]}}
    condition = {"type": "Ready", "status": "False", "reason": "Failed", "message": error}
    yield "PATCH", f"{CLUSTERS}/main", {"status": {"conditions": [condition], "pin": int(values["digits"])}}
    subject = {"apiVersion": f"{GROUP}/v1", "kind": "PostgresCluster", "namespace": "default", "name": "main"}
    warning = {"involvedObject": subject, "type": "Warning", "reason": "Failed", "message": error}
    yield "POST", f"{CORE}/events", {"metadata": {"name": "main.1"}, **warning}
    return error


def headers_for(method: str) -> dict[str, str]:
    media = "application/merge-patch+json" if method == "PATCH" else "application/json"
    return {"Content-Type": media, "User-Agent": ACTOR}


def main() -> None:
    server = Server.from_kubeconfig(Path(os.environ["KUBECONFIG"]))
    requests = reconcile(fixed=False)
    answer = None
    try:
        while True:
            method, path, body = requests.send(answer)
            with closing(server.connect()) as connection:
                headers = {"Authorization": f"Bearer {server.token}", **headers_for(method)}
                connection.request(method, path, body and json.dumps(body), headers)
                answer = json.load(connection.getresponse())
    except StopIteration as end:
        sys.exit(end.value)


if __name__ == "__main__":
    main()
