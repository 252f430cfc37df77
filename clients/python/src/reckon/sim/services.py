"""Fakes of services outside the cluster, whose calls reckon schedules, logs and fails like requests."""

import asyncio
import contextvars
import dataclasses
import fnmatch
import functools
import inspect
import json
import traceback
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, ParamSpec, TypeVar, cast

from reckon.cluster import ReckonError
from reckon.sim import threads
from reckon.sim.messages import Request, Response
from reckon.sim.process import Call, Message, current_reconcile, describe_error, this_process, this_thread

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# A fake that calls its own wrapped functions makes no further calls of the service.
_inside_fake = contextvars.ContextVar("inside_fake", default=False)


class ServiceError(Exception):
    """What a wrapped call raises when reckon fails it. After a 504 the call may or may not have been carried out."""

    def __init__(self, status: int) -> None:
        super().__init__(f"the service answered {status}")
        self.status = status


@dataclasses.dataclass(frozen=True, eq=False)
class Service:
    """Something outside the cluster, such as a cloud API or a database.

    `handler` answers the HTTP requests for `host`, which may have a port and `*`s. `resources` lists what the fake now
    holds, as IDs or as a mapping from ID to attributes. `error` makes the exception for a wrapped call that reckon
    fails with that HTTP status.

    The handler may be `async`, and an error in it ends the test. A wrapped function's own exceptions reach the
    operator. After a 504 the fake may have done the work. Resources are logged as `OutsideResource` objects, which the
    checks LEAK, END and CHURN cover.
    """

    name: str
    _: dataclasses.KW_ONLY
    host: str = ""
    handler: Callable[[Request], Response | Awaitable[Response]] | None = None
    resources: Callable[[], Mapping[Any, object] | Iterable[object]] | None = None
    error: Callable[[int], Exception] = ServiceError

    def __post_init__(self) -> None:
        if bool(self.host) != bool(self.handler):
            raise ReckonError(f"the service {self.name} needs both a host and a handler, or neither")
        if "/" in self.host:
            raise ReckonError(f"the service {self.name} needs a host such as api.example.com, and not {self.host}")
        if self.resources is not None and not callable(self.resources):
            raise ReckonError(f"the service {self.name} needs a function as its resources")

    def call(self, fake: Callable[_Arguments, _Result], name: str = "") -> Callable[_Arguments, _Result]:
        """Wraps a function, plain or `async`, that changes the service. The log calls it `name`, or by its own name."""
        return self._wrap(fake, name, writes=True)

    def read(self, fake: Callable[_Arguments, _Result], name: str = "") -> Callable[_Arguments, _Result]:
        """As `call`, for a function that changes nothing."""
        return self._wrap(fake, name, writes=False)

    def serves(self, host: str, port: int | None) -> bool:
        return any(fnmatch.fnmatchcase(each.lower(), self.host.lower()) for each in (host, f"{host}:{port}"))

    def send(self, request: Request) -> Call:
        assert self.handler
        writes = request.method not in ("GET", "HEAD", "OPTIONS")
        return _HttpCall(self, f"{request.method} {request.path}", writes, functools.partial(self.handler, request))

    def listing(self) -> Message:
        """The `resources` field of an op, if there is one."""
        if self.resources is None:
            return {}
        try:
            held = self.resources()
            pairs = held.items() if isinstance(held, Mapping) else ((each, None) for each in held)
            return {"resources": json.loads(json.dumps({str(key): value for key, value in pairs}, default=_plain))}
        except Exception:
            raise ReckonError(f"cannot list the resources of {self.name}:\n{traceback.format_exc()}") from None

    def _wrap(self, fake: Callable[_Arguments, _Result], name: str, writes: bool) -> Callable[_Arguments, _Result]:
        name = name or getattr(fake, "__name__", "call")

        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if not threads.current() or _inside_fake.get():
                return fake(*args, **kwargs)
            call = _WrappedCall(self, name, writes, functools.partial(fake, *args, **kwargs))
            this_thread().wait(lambda: call.complete)
            return call.result()

        async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
            if not threads.current() or _inside_fake.get():
                return await cast(Any, fake)(*args, **kwargs)
            call = _WrappedCall(self, name, writes, functools.partial(fake, *args, **kwargs))
            await call.answered()
            return call.result()

        return functools.wraps(fake)(cast(Any, async_wrapper if inspect.iscoroutinefunction(fake) else wrapper))


def _plain(value: Any) -> object:
    """An attribute that JSON has no form for. A default `repr` would differ between runs."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if cast(Any, type(value)).__str__ is object.__str__ and hasattr(value, "__dict__"):
        return vars(value)
    return str(value)


class _ServiceCall(Call):
    """The fake runs in a thread of its own, since a caller that has stopped waiting does not stop a service."""

    def __init__(self, service: Service, name: str, writes: bool, fake: Callable[[], object]) -> None:
        super().__init__(this_process(), current_reconcile.get())
        if service not in self.process.run.services:
            self.process.failure = f"{self.process.program} calls {service.name}, which is not in the test's services"
            raise ReckonError(self.process.failure)
        self._service = service
        self._name = name
        self._fake = fake
        self._value: object = None
        self._error: Exception | None = None
        self.process.park(self, {"op": "call", "service": service.name, "call": name, "writes": writes})

    def cancel(self) -> None:
        pass

    def receive(self, command: Message) -> None:
        if command.get("perform"):
            self.process.spawn(functools.partial(self._perform, command.get("status")))
        else:
            self._conclude(command["status"])

    def _perform(self, fault: int | None) -> None:
        _inside_fake.set(True)
        try:
            self._value = self._fake()
            if inspect.iscoroutine(self._value):
                self._value = asyncio.run(self._value)
        except Exception as error:
            self._error = error
        try:
            self.process.send({"op": "called", "id": self.id, "result": self._summary(), **self._service.listing()})
        except ReckonError as error:
            self.process.failure = str(error)
            return
        self._conclude(fault)

    def _summary(self) -> str:
        """What the fake answered, for the log."""
        raise NotImplementedError

    def _conclude(self, fault: int | None) -> None:
        """Gives the caller the fake's answer, or a failure with the status `fault`."""
        raise NotImplementedError


class _WrappedCall(_ServiceCall):
    def result(self) -> object:
        if fault := self.answer["status"]:
            raise self._service.error(fault)
        if self._error:
            raise self._error
        return self._value

    def _summary(self) -> str:
        return describe_error(self._error) if self._error else ""

    def _conclude(self, fault: int | None) -> None:
        self.answer = {"status": fault}
        self._finish()


class _HttpCall(_ServiceCall):
    def _summary(self) -> str:
        what = f"the handler of {self._service.name}, for {self._name},"
        if self._error:
            raise ReckonError(f"{what} has failed:\n{''.join(traceback.format_exception(self._error))}")
        if not isinstance(self._value, Response) or not isinstance(self._value.body, bytes):
            raise ReckonError(f"{what} must return a reckon.sim.Response whose body is bytes, and not {self._value!r}")
        return str(self._value.status) if self._value.status >= 300 else ""

    def _conclude(self, fault: int | None) -> None:
        response = Response.json({"error": "a simulated fault"}, fault) if fault else cast(Response, self._value)
        headers = {name: [value] for name, value in response.headers.items()}
        self.answer = {"status": response.status, "headers": headers}
        if response.body:
            self.chunks.append(response.body)
        self._finish()
