"""Speaks the driver protocol with `reckon drive`."""

import contextlib
import functools
import gc
import json
import os
import subprocess
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import IO

import time_machine

from reckon.cluster import ReckonError, find_binary
from reckon.sim import stdlib
from reckon.sim.interrupts import Interrupts
from reckon.sim.process import Message, Process, Run
from reckon.sim.programs import Instance, Programs
from reckon.sim.services import Service
from reckon.sim.stack import stack_of_stall
from reckon.sim.threads import MICROSECONDS, Stall
from reckon.sim.workers import Workers


def _send(message: Message, stream: IO[bytes]) -> bool:
    try:
        stream.write(json.dumps(message).encode() + b"\n")
        stream.flush()
    except ConnectionError:
        return False
    return True


class Driver:
    """Carries out reckon's commands."""

    def __init__(
        self, programs: Programs, services: Sequence[Service], before_run: Callable[[], object], patience: float
    ) -> None:
        self.failure = ""  # Why the driver itself could not go on.
        self._programs = programs
        self._services = services
        self._before_run = before_run
        self._patience = patience
        self._processes: dict[int, tuple[Process, Instance]] = {}
        self._run = Run(0, True, services)
        self._lives = 0
        self._move_clock: Callable[[float], None] = lambda _: None

    def converse(
        self,
        greeting: Message,
        environment: Mapping[str, str],
        interrupts: Interrupts,
        until: Callable[[], bool] = lambda: False,
        progress: Callable[[str], None] = lambda _: None,
        in_process: bool = True,
    ) -> Message:
        """Gives the closing `report` command, or nothing if `until()` holds before that."""
        pipe = subprocess.PIPE
        with (
            contextlib.closing(Workers(self._work, interrupts.adopt)) as workers,
            # In a session of its own, so that Ctrl-C reaches it only when it is ready for that.
            subprocess.Popen(
                [find_binary(), "drive"],
                stdin=pipe,
                stdout=pipe,
                env=environment,
                start_new_session=True,
                pass_fds=[workers.reckons_end.fileno()],
            ) as child,
            time_machine.travel(0, tick=False) as clock,
        ):
            assert child.stdin and child.stdout
            self._move_clock = clock.move_to
            reply = {"protocol": 2, "progress": True, "patience": f"{self._patience:f}s", **greeting}
            if not in_process:
                reply["workerSocket"] = workers.reckons_end.fileno()
            verb = ""
            gc.freeze()  # Each life leaves cycles behind, and collecting them should not walk all of the test's heap.
            try:
                while not until():
                    _send(reply, child.stdin)
                    # By its first command, reckon catches signals.
                    if verb in ("end", "progress"):
                        workers.serve_until_readable(child.stdout, functools.partial(interrupts.forward_to, child))
                    if not (line := child.stdout.readline()):
                        raise ReckonError(f"reckon drive has ended with status {child.wait()}, and no report")
                    command: Message = json.loads(line)
                    if (verb := command["do"]) == "report":
                        return command
                    try:
                        reply = {} if verb == "progress" else self._obey(command)
                    except ReckonError as error:
                        self.failure = str(error)
                        reply = {"fail": self.failure}
                    if verb == "progress":
                        progress(command["text"])
                child.kill()
                return {}
            except BaseException:
                child.kill()
                raise
            finally:
                gc.unfreeze()
                for number in list(self._processes):
                    self._crash(number)

    def _work(self, connection: IO[bytes]) -> None:
        """In a worker: makes runs until reckon closes the connection."""
        reply: Message = {"pid": os.getpid()}
        try:
            while _send(reply, connection) and (line := connection.readline()):
                reply = self._obey(json.loads(line))
        except Stall as stall:
            _send({"lost": "hung", "error": stall.cause, "stack": stack_of_stall(stall.stack)}, connection)
        except ReckonError as error:
            _send({"fail": str(error)}, connection)
        except BaseException:
            _send({"fail": f"the test has failed in a worker process:\n{traceback.format_exc()}"}, connection)

    def _obey(self, command: Message) -> Message:
        self._move_clock(command["now"] / MICROSECONDS)
        verb = command["do"]
        if verb == "begin":
            self._begin(command)
            return {}
        if verb == "end":
            return {"notes": list(dict.fromkeys(self._run.notes))}
        number = command["process"]
        if verb == "start":
            self._start(command)
        elif verb == "crash":
            self._crash(number)
            return {}
        process, instance = self._processes[number]
        instance.enter()
        process.now = command["now"]
        if verb in ("answer", "event", "turn"):
            process.receive(command)
        elif verb == "webhook":
            process.reviews.put_nowait(command)
        elif verb == "terminate":
            process.terminate()
        elif verb == "depose":
            process.send({"op": "exit"})
        timer = process.run_until_idle()
        if process.failure:
            raise ReckonError(process.failure)
        ops = [self._with_resources(op) for op in process.take_ops()]
        return {"ops": ops} | ({} if timer is None else {"timer": timer})

    def _with_resources(self, op: Message) -> Message:
        """Only now, since a fake may have run after the call was made, and its `called` op comes first."""
        if op["op"] != "call":
            return op
        return op | next(each for each in self._services if each.name == op["service"]).listing()

    def _begin(self, command: Message) -> None:
        self._lives = 0
        self._run = Run(command["now"], fault_free=not command.get("seed"), services=self._services)
        self._programs.leave()
        stdlib.seed(f"{self._run.began} 0")
        try:
            self._before_run()
        except Exception:
            raise ReckonError(f"before_run has failed:\n{traceback.format_exc()}") from None

    def _start(self, command: Message) -> None:
        # Each life draws other values. So do the runs with other clocks, which shows the checks what is random.
        self._lives += 1
        stdlib.seed(f"{self._run.began} {self._lives}")
        process = Process(command, self._run, self._patience)
        instance = self._programs.instantiate(process)
        self._processes[command["process"]] = process, instance
        process.spawn(instance.run)

    def _crash(self, number: int) -> None:
        process, instance = self._processes.pop(number)
        instance.enter()
        process.crash()
