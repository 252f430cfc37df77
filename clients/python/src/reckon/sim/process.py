"""One life of a program, as the driver protocol sees it: commands come in and ops go out."""

import asyncio
import collections
import contextvars
import dataclasses
import json
from collections.abc import Iterator, Mapping
from typing import Any

from reckon.cluster import ReckonError
from reckon.sim import threads

Message = dict[str, Any]

_ORDER_OF_OPS = ("turn", "request", "cancel", "end", "review", "panic", "exit")


@dataclasses.dataclass
class Reconcile:
    id: int
    subject: str
    outcome: Message = dataclasses.field(default_factory=dict)
    ended: bool = False


# Tasks inherit it, and kopf hands it to the threads of plain handlers.
current_reconcile: contextvars.ContextVar[Reconcile | None] = contextvars.ContextVar("reconcile", default=None)


class Call:
    """A request or a turn, and what has come back for it."""

    def __init__(self, process: "Process", number: int, reconcile: Reconcile | None) -> None:
        self.id = number
        self.answer: Message = {}
        self.chunks: collections.deque[bytes] = collections.deque()
        self.complete = False
        self._process = process
        self._reconcile = reconcile
        self._changed = asyncio.Event()

    @property
    def headers(self) -> dict[str, str]:
        return {name: ", ".join(values) for name, values in self.answer.get("headers", {}).items()}

    def receive(self, command: Message) -> None:
        self.answer = self.answer or command
        if body := command.get("body"):
            self.chunks.append(body.encode())
        self.complete = bool(command.get("last") if command["do"] == "event" else not command.get("stream"))
        self._changed.set()

    def cancel(self) -> None:
        if not self.complete:
            self.complete = True
            self._changed.set()
            self._process.send({"op": "cancel", "id": self.id}, self._reconcile)

    async def answered(self) -> None:
        try:
            await self._changed.wait()
        except asyncio.CancelledError:
            self.cancel()
            raise

    async def next_chunk(self) -> bytes:
        """Empty at the end."""
        while not self.chunks and not self.complete:
            self._changed.clear()
            await self._changed.wait()
        return self.chunks.popleft() if self.chunks else b""


class Process(threads.Threads):
    def __init__(self, start: Message, ids: Iterator[int], patience: float) -> None:
        super().__init__(start["now"], patience)
        self.program: str = start["program"]
        self.reviews: asyncio.Queue[Message] = asyncio.Queue()
        self.failure = ""  # Why the test cannot go on.
        self._number = start["process"]
        self._ids = ids
        self._calls: dict[int, Call] = {}
        self._ops: list[tuple[tuple[object, ...], Message]] = []

    def send(self, op: Message, reconcile: Reconcile | None = None) -> None:
        if self.crashed:
            return
        group = (reconcile.subject, reconcile.id) if reconcile else ("~", 0)
        content = (op.get("url", ""), op.get("method", ""), op.get("body", ""))
        self._ops.append(((*group, _ORDER_OF_OPS.index(op["op"]), *content), {**op, "process": self._number}))

    def take_ops(self) -> list[Message]:
        """In an order that does not depend on which task or thread came first."""
        ops, self._ops = self._ops, []
        return [op for _, op in sorted(ops, key=lambda entry: entry[0])]

    def request(self, method: str, url: str, headers: Mapping[str, str], body: str | bytes | None) -> Call:
        reconcile = current_reconcile.get()
        op: Message = {"op": "request", "method": method.upper(), "url": url, "headers": dict(headers)}
        if body:
            op["body"] = body if isinstance(body, str) else body.decode()
        if reconcile and not reconcile.ended:
            op["reconcile"] = reconcile.id
        return self._call(next(self._ids), op, reconcile)

    def ask_for_turn(self, actor: str, subject: Message) -> tuple[Reconcile, Call]:
        reconcile = Reconcile(next(self._ids), json.dumps(subject))
        return reconcile, self._call(reconcile.id, {"op": "turn", "actor": actor, "object": subject}, reconcile)

    def end(self, reconcile: Reconcile) -> None:
        reconcile.ended = True
        self.send({"op": "end", "reconcile": reconcile.id, **reconcile.outcome}, reconcile)

    def receive(self, command: Message) -> None:
        if call := self._calls.get(command["id"]):
            if not call.complete:
                call.receive(command)
            if call.complete:
                del self._calls[call.id]

    def _call(self, number: int, op: Message, reconcile: Reconcile | None) -> Call:
        call = self._calls[number] = Call(self, number, reconcile)
        self.send({**op, "id": number}, reconcile)
        return call


def this_thread() -> threads.Thread:
    if thread := threads.current():
        return thread
    raise ReckonError("only a handler, its tasks and its executor jobs can reach the simulated cluster")


def this_process() -> Process:
    process = this_thread().group
    assert isinstance(process, Process)
    return process
