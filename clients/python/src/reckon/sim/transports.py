"""Carries the HTTP libraries that API clients and SDKs are built on.

Each replaces one attempt at a request, so the library's own retries, redirects and errors still run.
"""

import asyncio
import contextlib
import http.client
import importlib
import importlib.util
import io
import ssl
import types
import urllib.error
import urllib.request
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, cast

import aiohttp

from reckon.sim import network, routing, stdlib, threads
from reckon.sim.process import Call, this_thread
from reckon.sim.threads import Thread

_Replacement = tuple[object, str, Callable[..., Any]]


class _Body(io.RawIOBase):
    """An answer's body, which for a watch comes a line at a time. Each wait is for at most `timeout` seconds."""

    def __init__(self, call: Call, timeout: object, timed_out: Callable[[], Exception]) -> None:
        self._call = call
        self._timeout = timeout if isinstance(timeout, int | float) else None
        self._timed_out = timed_out
        self._wait(lambda: call.answer)

    def read(self, size: int = -1) -> bytes:
        call = self._call
        self._wait(lambda: call.complete or (call.chunks and size >= 0))
        data = b"".join(call.chunks)
        call.chunks.clear()
        if 0 <= size < len(data):
            call.chunks.append(data[size:])
            return data[:size]
        return data

    def chunks(self, *_: object, **__: object) -> Iterator[bytes]:
        return iter(lambda: self.read(1 << 20), b"")

    def close(self) -> None:
        self._call.cancel()
        super().close()

    def _wait(self, ready: Callable[[], object]) -> None:
        if not this_thread().wait(ready, self._timeout):
            self.close()
            raise self._timed_out()


def _content(body: Any) -> bytes:
    """The bytes of a request's body, which may be text, a file or an iterable."""
    if hasattr(body, "read"):
        body = body.read()
    if isinstance(body, str):
        return body.encode()
    if isinstance(body, bytes | bytearray | memoryview):
        return bytes(body)
    return b"".join(map(_content, body or ()))


def _text(headers: Any) -> dict[str, str]:
    return {name: each.decode("latin-1") if isinstance(each, bytes) else str(each) for name, each in headers.items()}


def _head(call: Call) -> bytes:
    """The start of an HTTP/1.1 response whose body ends with its connection."""
    status = call.answer["status"]
    lines = [f"HTTP/1.1 {status} {http.client.responses.get(status, '')}", "Connection: close"]
    lines += [f"{name}: {value}" for name, value in call.headers.items()]
    return "\r\n".join([*lines, "", ""]).encode()


def _urllib3() -> list[_Replacement]:
    import urllib3

    def attempt(_: Thread, pool: Any, __: object, method: str, url: str, **options: Any) -> Any:
        if "preload_content" not in options:
            network.refuse("send a request through urllib3 1", "Install urllib3 2")
        host = f"[{pool.host}]" if ":" in pool.host else pool.host
        whole = f"{pool.scheme}://{host}:{pool.port or 80}{url}" if url.startswith("/") else url
        call = routing.send(method, whole, _text(options["headers"] or {}), _content(options["body"]))
        timeout = pool._get_timeout(options["timeout"])
        timeout.start_connect()
        body = _Body(call, timeout.read_timeout, lambda: urllib3.exceptions.ReadTimeoutError(pool, url, "timed out"))
        if error := call.connection_error:
            if not isinstance(error, ConnectionRefusedError):
                raise error
            # In place of the connection, whose repr may have an address that differs between runs.
            name: Any = f"HTTPConnection(host={pool.host!r}, port={pool.port})"
            raise urllib3.exceptions.NewConnectionError(
                name, f"Failed to establish a new connection: {error}"
            ) from error
        response = urllib3.HTTPResponse(
            cast(Any, body),
            call.headers,
            call.answer["status"],
            reason=http.client.responses.get(call.answer["status"]),
            preload_content=options["preload_content"],
            decode_content=options["decode_content"],
            retries=options["retries"],
            request_method=method,
            pool=pool,
            connection=options["response_conn"],
        )
        if call.answer.get("stream"):
            vars(response)["stream"] = body.chunks
        else:
            response.release_conn()
        return response

    return [(urllib3.HTTPConnectionPool, "_make_request", attempt)]


def _urlopen(_: Thread, __: object, ___: object, request: urllib.request.Request, **____: object) -> object:
    call = routing.send(request.get_method(), request.full_url, dict(request.header_items()), _content(request.data))
    body = _Body(call, request.timeout, lambda: TimeoutError("timed out")).read()
    if error := call.connection_error:
        raise urllib.error.URLError(error) if isinstance(error, ConnectionRefusedError) else error
    socket = types.SimpleNamespace(makefile=lambda _: io.BytesIO(_head(call) + body))
    response: Any = http.client.HTTPResponse(cast(Any, socket), method=request.get_method())
    response.begin()
    response.url, response.msg = request.full_url, response.reason
    return response


def _httpx(httpx: Any) -> list[_Replacement]:
    class Stream(httpx.SyncByteStream):  # type: ignore[misc]
        def __init__(self, body: _Body) -> None:
            self._body = body

        def __iter__(self) -> Iterator[bytes]:
            return self._body.chunks()

        def close(self) -> None:
            self._body.close()

    class AsyncStream(httpx.AsyncByteStream):  # type: ignore[misc]
        def __init__(self, call: Call, request: Any) -> None:
            self._call = call
            self._request = request

        async def __aiter__(self) -> AsyncIterator[bytes]:
            while chunk := await in_time(self._call.next_chunk(), self._request):
                yield chunk

        async def aclose(self) -> None:
            self._call.cancel()

    def timeout_of(request: Any) -> Any:
        return request.extensions.get("timeout", {}).get("read")

    async def in_time(waiting: Any, request: Any) -> Any:
        try:
            async with asyncio.timeout(timeout_of(request)):
                return await waiting
        except TimeoutError:
            raise httpx.ReadTimeout("timed out") from None

    def response(call: Call, stream: object) -> Any:
        if error := call.connection_error:
            kind = httpx.ConnectError if isinstance(error, ConnectionRefusedError) else httpx.ReadError
            raise kind(str(error)) from error
        return httpx.Response(call.answer["status"], headers=call.headers, stream=stream)

    def attempt(_: Thread, __: object, request: Any) -> Any:
        call = routing.send(request.method, str(request.url), request.headers, request.read())
        body = _Body(call, timeout_of(request), lambda: httpx.ReadTimeout("timed out"))
        return response(call, Stream(body))

    async def attempt_async(_: Thread, __: object, request: Any) -> Any:
        call = routing.send(request.method, str(request.url), request.headers, await request.aread())
        await in_time(call.answered(), request)
        return response(call, AsyncStream(call, request))

    return [
        (httpx.HTTPTransport, "handle_request", attempt),
        (httpx.AsyncHTTPTransport, "handle_async_request", attempt_async),
    ]


class _Connection(asyncio.Transport):
    """Feeds one answer to aiohttp's own parser. The request has gone already, so what aiohttp writes is dropped."""

    def __init__(self, call: Call, protocol: Any, key: Any) -> None:
        super().__init__()
        self._call = call
        self._protocol = protocol
        self._key = key
        self._closing = False
        self._loop = asyncio.get_running_loop()
        self._feeding = self._loop.create_task(self._feed())
        protocol.connection_made(self)

    async def _feed(self) -> None:
        await self._call.answered()
        error = self._call.connection_error
        if isinstance(error, ConnectionRefusedError):
            self._protocol.set_exception(aiohttp.ClientConnectorError(self._key, error), error)
        elif error:
            self._protocol.set_exception(aiohttp.ClientOSError(*error.args), error)
        else:
            self._protocol.data_received(_head(self._call))
            while not self._closing and (chunk := await self._call.next_chunk()):
                self._protocol.data_received(chunk)
        self.close()

    def close(self) -> None:
        if not self._closing and not self._loop.is_closed():
            self._closing = True
            self._call.cancel()
            self._feeding.cancel()
            self._loop.call_soon(self._protocol.connection_lost, None)

    abort = close

    def is_closing(self) -> bool:
        return self._closing

    def write(self, _: object = None) -> None:
        pass

    pause_reading = resume_reading = write


async def _connect(_: Thread, connector: Any, request: Any, *__: object) -> asyncio.Protocol:
    body = await request.body.as_bytes() if request.body else b""
    headers = {
        name: value for name, value in request.headers.items() if name != "Content-Encoding" or not request.compress
    }
    protocol: asyncio.Protocol = connector._factory()
    _Connection(routing.send(request.method, str(request.url), headers, body), protocol, request.connection_key)
    return protocol


def _load_certificates(
    _: Thread, context: ssl.SSLContext, cafile: Any = None, capath: Any = None, cadata: Any = None
) -> None:
    """Nothing is encrypted, and reading the system's certificates for each new client costs more than a schedule."""
    if cadata:
        with threads.unsimulated():
            context.load_verify_locations(cadata=cadata)


@contextlib.contextmanager
def carried() -> Iterator[None]:
    replacements: list[_Replacement] = [
        (aiohttp.TCPConnector, "_create_connection", _connect),
        (urllib.request.AbstractHTTPHandler, "do_open", _urlopen),
        (ssl.SSLContext, "load_verify_locations", _load_certificates),
        (ssl.SSLContext, "set_default_verify_paths", _load_certificates),
    ]
    if importlib.util.find_spec("urllib3"):
        replacements += _urllib3()
    for name in ("httpx", "httpx2"):
        if importlib.util.find_spec(name):
            replacements += _httpx(importlib.import_module(name))
    with contextlib.ExitStack() as stack:
        for replacement in replacements:
            stack.enter_context(stdlib.replace(*replacement))
        yield
