"""Sends an HTTP request to the simulated cluster or to a fake, by its host."""

import urllib.parse
from collections.abc import Mapping

import multidict

from reckon.sim import network
from reckon.sim.messages import Request, Response
from reckon.sim.process import Call, this_process, this_thread

# A reserved name, which never resolves.
HOST = "reckon.invalid"
SERVER = f"http://{HOST}"
_CLUSTER_HOSTS = (HOST, "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local")


def send(method: str, url: str, headers: Mapping[str, str], body: str | bytes | None) -> Call:
    """A `url` with no host is the cluster's."""
    process = this_process()
    parts = urllib.parse.urlsplit(url)
    host = parts.hostname or HOST
    if any(name.lower() == "upgrade" for name in headers):
        network.refuse(f"open a WebSocket to {host}", "Put a fake in place of that call")
    if host in _CLUSTER_HOSTS:
        return process.request(method, parts._replace(scheme="", netloc="").geturl(), headers, body)
    for service in process.run.services:
        if service.serves(host, parts.port or (443 if parts.scheme == "https" else 80)):
            path = urllib.parse.unquote(parts.path) or "/"
            query = multidict.MultiDict(urllib.parse.parse_qsl(parts.query, keep_blank_values=True))
            content = body.encode() if isinstance(body, str) else body or b""
            return service.send(Request(method.upper(), host, path, query, multidict.CIMultiDict(headers), content))
    network.refuse(f"call {host}", f"Give the test a fake of it: services=[Service(NAME, host={host!r}, handler=...)]")


def request(method: str, url: str, headers: Mapping[str, str], body: str | bytes | None = None) -> Response:
    """Sends a request, and blocks until all of the answer is there.

    `url` is a path and query in the cluster, or a whole URL. This is all that another client's transport has to call.
    It raises ConnectionRefusedError or ConnectionResetError if a fault breaks the connection.
    """
    call = send(method, url, headers, body)
    this_thread().wait(lambda: call.complete)
    if error := call.connection_error:
        raise error
    return Response(call.answer["status"], call.headers, b"".join(call.chunks))


async def request_async(method: str, url: str, headers: Mapping[str, str], body: str | bytes | None = None) -> Response:
    """As `request`, for a client that awaits."""
    call = send(method, url, headers, body)
    await call.answered()
    if error := call.connection_error:
        raise error
    chunks = []
    while chunk := await call.next_chunk():
        chunks.append(chunk)
    return Response(call.answer["status"], call.headers, b"".join(chunks))
