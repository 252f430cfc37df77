"""One life of a program, as the driver protocol sees it: commands come in and ops go out."""

import asyncio
import collections
import contextvars
import dataclasses
import errno
import itertools
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from reckon.cluster import ReckonError
from reckon.sim import permissions, threads

if TYPE_CHECKING:
    from reckon.sim.services import Service

Message = dict[str, Any]

_ORDER_OF_OPS = ("begin", "turn", "request", "call", "cancel", "end", "review", "panic", "exit")


@dataclasses.dataclass
class Run:
    """What the processes of one schedule share."""

    began: int
    fault_free: bool
    services: Sequence["Service"]
    notes: list[str] = dataclasses.field(default_factory=list)
    ids: Iterator[int] = dataclasses.field(default_factory=lambda: itertools.count(1))


@dataclasses.dataclass
class Reconcile:
    """A call of a handler. `id` is 0 until reckon has been told of it.

    A daemon outlasts any reconcile, so it is `intermittent`: it ends whenever it waits for anything but an answer, and
    begins again, with a new `id`, at its next request.
    """

    actor: str
    subject: Message
    intermittent: bool = False
    id: int = 0
    open: bool = False
    outcome: Message = dataclasses.field(default_factory=dict)


# Tasks inherit it, and kopf hands it to the threads of plain handlers.
current_reconcile: contextvars.ContextVar[Reconcile | None] = contextvars.ContextVar("reconcile", default=None)


class Call:
    """A request or a turn, and what has come back for it."""

    def __init__(self, process: "Process", reconcile: Reconcile | None) -> None:
        self.id = next(process.run.ids)
        self.process = process
        self.reconcile = reconcile
        self.answer: Message = {}
        self.chunks: collections.deque[bytes] = collections.deque()
        self.complete = False
        self._changed = asyncio.Event()

    @property
    def headers(self) -> dict[str, str]:
        return {name: ", ".join(values) for name, values in self.answer.get("headers", {}).items()}

    @property
    def connection_error(self) -> OSError | None:
        """What a socket would raise, if a fault has broken the connection. The rest of the answer is then void."""
        code = {"refused": errno.ECONNREFUSED, "reset": errno.ECONNRESET}.get(self.answer.get("broken", ""))
        return OSError(code, os.strerror(code)) if code else None

    def receive(self, command: Message) -> None:
        self.answer = self.answer or command
        if body := command.get("body"):
            self.chunks.append(body.encode())
        if command.get("last") if command["do"] == "event" else not command.get("stream"):
            self._finish()
        self._changed.set()

    def cancel(self) -> None:
        if not self.complete:
            self._finish()
            self.process.send({"op": "cancel", "id": self.id}, self.reconcile)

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

    def _finish(self) -> None:
        self.complete = True
        self._changed.set()
        del self.process.calls[self.id]


class Process(threads.Threads):
    def __init__(self, start: Message, run: Run, patience: float) -> None:
        super().__init__(run.began, start["now"], patience)
        self.program: str = start["program"]
        self.run = run
        self.calls: dict[int, Call] = {}  # Those that are not complete.
        self.reviews: asyncio.Queue[Message] = asyncio.Queue()
        self.failure = ""  # Why the test cannot go on.
        # By an object's UID and a type of cause: the handlers that kopf is to retry, and their subjects.
        self.failing: dict[tuple[str, type], dict[str, Message]] = {}
        self.on_sigterm: Callable[[], None] | None = None
        self._number = start["process"]
        self._intermittent: list[Reconcile] = []  # Those that are open.
        self._ops: list[tuple[tuple[object, ...], Message]] = []

    def send(self, op: Message, reconcile: Reconcile | None = None) -> None:
        if self.crashed:
            return
        if op["op"] == "called":  # Before whatever follows from it.
            order: tuple[object, ...] = ("",)
        else:
            group = (json.dumps(reconcile.subject), reconcile.id) if reconcile else ("~", 0)
            content = (op.get(field, "") for field in ("url", "method", "body", "service", "call"))
            order = (*group, _ORDER_OF_OPS.index(op["op"]), *content)
        self._ops.append((order, {**op, "process": self._number}))

    def take_ops(self) -> list[Message]:
        """Once the process is idle. In an order that does not depend on which task or thread came first."""
        for reconcile in list(self._intermittent):
            if not any(call.reconcile is reconcile and not call.answer for call in self.calls.values()):
                self.end(reconcile)
        ops, self._ops = self._ops, []
        return [op for _, op in sorted(ops, key=lambda entry: entry[0])]

    def terminate(self) -> None:
        """SIGTERM, which ends a process that has no handler for it yet."""
        if self.on_sigterm:
            self.on_sigterm()
        else:
            self.send({"op": "exit"})

    def note(self, predicate: str) -> None:
        """Adds a sentence about this program to the report."""
        if not self.crashed:
            self.run.notes.append(f"{self.program} {predicate}")

    def note_error(self, what: str, fate: str, error: BaseException) -> None:
        """For an error that no check sees. Under faults such errors are expected, and only their effects count."""
        if self.run.fault_free:
            self.note(f"has {what} that {fate}: {describe_error(error)}")

    def request(self, method: str, url: str, headers: Mapping[str, str], body: str | bytes | None) -> Call:
        op: Message = {"op": "request", "method": method.upper(), "url": url, "headers": dict(headers)}
        if body:
            op["body"] = body if isinstance(body, str) else body.decode()
        if permissions.optional.get():
            op["optional"] = True
        call = Call(self, current_reconcile.get())
        self.park(call, op)
        return call

    def park(self, call: Call, op: Message) -> None:
        """Sends `op`, whose answer goes to `call`."""
        reconcile = call.reconcile
        if reconcile and reconcile.intermittent:
            self.begin(reconcile)
        if reconcile and reconcile.open:
            op["reconcile"] = reconcile.id
        self.calls[call.id] = call
        self.send({**op, "id": call.id}, reconcile)

    async def take_turn(self, reconcile: Reconcile) -> Message:
        """Begins `reconcile` when reckon lets it, and gives the `turn` command."""
        call = Call(self, reconcile)
        self.calls[call.id] = call
        reconcile.id = call.id
        self.send({"op": "turn", "id": call.id, "actor": reconcile.actor, "object": reconcile.subject}, reconcile)
        try:
            await call.next_chunk()
        except asyncio.CancelledError:
            reconcile.intermittent = True  # A turn cannot be withdrawn, so it ends as soon as it has come.
            raise
        finally:
            self._open(reconcile)
        return call.answer

    def begin(self, reconcile: Reconcile) -> None:
        """Begins `reconcile` at once, unless it is open."""
        if not reconcile.open:
            reconcile.id = next(self.run.ids)
            self._open(reconcile)
            op = {"op": "begin", "id": reconcile.id, "actor": reconcile.actor, "object": reconcile.subject}
            self.send(op, reconcile)

    def end(self, reconcile: Reconcile) -> None:
        if reconcile.open:
            reconcile.open = False
            self._intermittent = [each for each in self._intermittent if each is not reconcile]
            self.send({"op": "end", "reconcile": reconcile.id, **reconcile.outcome}, reconcile)

    def receive(self, command: Message) -> None:
        if call := self.calls.get(command["id"]):
            call.receive(command)

    def _open(self, reconcile: Reconcile) -> None:
        reconcile.open = True
        if reconcile.intermittent:
            self._intermittent.append(reconcile)


def describe_error(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {_server_message(error) or error}".split())[:300]


def _server_message(error: Any) -> str:
    """An official client's error prints the answer's headers and all its JSON before what the server said."""
    try:
        return f"({error.status}) {json.loads(error.body)['message']}"
    except (AttributeError, KeyError, TypeError, ValueError):
        return ""


def this_thread() -> threads.Thread:
    if thread := threads.current():
        return thread
    raise ReckonError("only a simulated operator's handlers, tasks and threads can reach the simulated cluster")


def this_process() -> Process:
    process = this_thread().group
    assert isinstance(process, Process)
    return process
