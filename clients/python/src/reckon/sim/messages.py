"""HTTP requests and responses, as fakes and hand-made transports see them."""

import dataclasses
import json
import types
from collections.abc import Mapping
from typing import Any, NamedTuple


@dataclasses.dataclass(frozen=True)
class Request:
    method: str
    host: str
    path: str  # With its percent escapes decoded.
    query: Mapping[str, str]
    headers: Mapping[str, str]  # Names match in any case.
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str] = types.MappingProxyType({})
    body: bytes = b""

    @staticmethod
    def json(value: object, status: int = 200) -> "Response":
        return Response(status, {"Content-Type": "application/json"}, json.dumps(value).encode())
