"""Carries the requests that handlers make themselves."""

import contextlib
import importlib.util
import io
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any, NamedTuple
from unittest import mock

from reckon.sim import stdlib
from reckon.sim.process import Call, this_process, this_thread
from reckon.sim.threads import Thread

# A reserved name, which never resolves.
HOST = "reckon.invalid"
SERVER = f"http://{HOST}"


class Response(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


def request(method: str, url: str, headers: Mapping[str, str], body: str | bytes | None = None) -> Response:
    """Sends a request to the simulated cluster, and blocks until all of the answer is there.

    `url` is the path and query. This is all that another client's transport has to call.
    """
    call = this_process().request(method, url, headers, body)
    this_thread().wait(lambda: call.complete)
    return Response(call.answer["status"], call.headers, b"".join(call.chunks))


async def request_async(method: str, url: str, headers: Mapping[str, str], body: str | bytes | None = None) -> Response:
    """As `request`, for a client that awaits."""
    call = this_process().request(method, url, headers, body)
    await call.answered()
    chunks = []
    while chunk := await call.next_chunk():
        chunks.append(chunk)
    return Response(call.answer["status"], call.headers, b"".join(chunks))


class _Body(io.RawIOBase):
    """An answer's body, which for a watch comes a line at a time."""

    def __init__(self, call: Call) -> None:
        self._call = call

    def read(self, size: int = -1) -> bytes:
        call = self._call
        this_thread().wait(lambda: call.complete or (call.chunks and size >= 0))
        data = b"".join(call.chunks)
        call.chunks.clear()
        if 0 <= size < len(data):
            call.chunks.append(data[size:])
            return data[:size]
        return data

    def close(self) -> None:
        self._call.cancel()
        super().close()


def _carry_urllib3() -> contextlib.AbstractContextManager[object]:
    """Replaces one attempt at a request, so that urllib3's retries still run."""
    import urllib3

    real = urllib3.HTTPConnectionPool._make_request

    def attempt(thread: Thread, pool: Any, connection: Any, method: str, url: str, **options: Any) -> Any:
        if pool.host != HOST:
            return real(pool, connection, method, url, **options)
        call = this_process().request(method, url, options["headers"] or {}, options["body"])
        thread.wait(lambda: call.answer)
        body = _Body(call)
        response = urllib3.HTTPResponse(
            body,
            call.headers,
            call.answer["status"],
            reason=HTTPStatus(call.answer["status"]).phrase,
            preload_content=options["preload_content"],
            retries=options["retries"],
        )
        if call.answer.get("stream"):
            vars(response)["stream"] = lambda *_, **__: iter(lambda: body.read(1 << 20), b"")
        return response

    return stdlib.replace(urllib3.HTTPConnectionPool, "_make_request", attempt)


def _configure_kubernetes(*_: object, client_configuration: Any = None, **__: object) -> None:
    from kubernetes.client import Configuration

    configuration = client_configuration or Configuration()
    configuration.host, configuration.proxy = SERVER, None
    if client_configuration is None:
        Configuration.set_default(configuration)


@contextlib.contextmanager
def carried() -> Iterator[None]:
    """Points the official client at the simulated cluster, however the operator configures it."""
    with contextlib.ExitStack() as stack:
        if importlib.util.find_spec("urllib3"):
            stack.enter_context(_carry_urllib3())
        if importlib.util.find_spec("kubernetes"):
            stack.enter_context(mock.patch("kubernetes.client.Configuration._default", None))
            _configure_kubernetes()
            for module, loader in (("kube_config", "load_kube_config"), ("incluster_config", "load_incluster_config")):
                stack.enter_context(mock.patch(f"kubernetes.config.{loader}", _configure_kubernetes))
                stack.enter_context(mock.patch(f"kubernetes.config.{module}.{loader}", _configure_kubernetes))
        yield
