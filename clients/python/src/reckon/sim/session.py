"""As much of aiohttp's session as kopf uses, carried by the simulator."""

import asyncio
import json as jsonlib
import types
from collections.abc import AsyncIterator, Mapping
from typing import Any, cast

import aiohttp
import multidict
import yarl

from reckon.sim.process import Call, Process
from reckon.sim.routing import HOST, SERVER

# What aiohttp's errors show of a connection. Its own class for that is private.
_CONNECTION_KEY = types.SimpleNamespace(host=HOST, port=80, ssl=True)


class Response:
    def __init__(self, call: Call, method: str, url: str, deadline: float | None) -> None:
        self.status: int = call.answer["status"]
        self.headers = multidict.CIMultiDict(call.headers)
        self.closed = False
        self._call = call
        self._method = method
        self._url = url
        self._deadline = deadline

    async def __aenter__(self) -> "Response":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    @property
    def content(self) -> "Response":
        return self

    async def iter_chunked(self, _: int) -> AsyncIterator[bytes]:
        while True:
            async with asyncio.timeout_at(self._deadline):
                chunk = await self._call.next_chunk()
            if not chunk:
                return
            yield chunk

    async def text(self) -> str:
        return str(self._call.answer.get("body", ""))

    async def json(self) -> Any:
        return jsonlib.loads(await self.text())

    def raise_for_status(self) -> None:
        if self.status >= 400:
            self.close()
            headers = multidict.CIMultiDictProxy(multidict.CIMultiDict[str]())
            info = aiohttp.RequestInfo(yarl.URL(self._url), self._method, headers, yarl.URL(self._url))
            raise aiohttp.ClientResponseError(info, (), status=self.status)

    def close(self) -> None:
        self.closed = True
        self._call.cancel()


class Session:
    def __init__(self, process: Process) -> None:
        self.headers: dict[str, str] = {}
        self.closed = False
        self._process = process

    async def request(
        self, method: str, url: str, json: object, headers: Mapping[str, str] | None, timeout: aiohttp.ClientTimeout
    ) -> Response:
        body = None if json is None else jsonlib.dumps(json)
        sent = {**self.headers, **({"Content-Type": "application/json"} if body else {}), **(headers or {})}
        call = self._process.request(method, url.removeprefix(SERVER), sent, body)
        async with asyncio.timeout(timeout.total) as limit:
            await call.answered()
        if error := call.connection_error:
            if isinstance(error, ConnectionRefusedError):
                raise aiohttp.ClientConnectorError(cast(Any, _CONNECTION_KEY), error) from error
            raise aiohttp.ClientOSError(*error.args) from error
        return Response(call, method, url, limit.when())

    async def close(self) -> None:
        self.closed = True
