"""Speaks the driver protocol with `reckon drive`."""

import contextlib
import gc
import json
import subprocess
import traceback
from collections.abc import Callable, Mapping, Sequence

import time_machine

from reckon.cluster import ReckonError, find_binary
from reckon.sim import stdlib
from reckon.sim.interrupts import Interrupts
from reckon.sim.process import Message, Process, Run
from reckon.sim.programs import Instance, Programs
from reckon.sim.services import Service
from reckon.sim.threads import MICROSECONDS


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

    def converse(
        self,
        greeting: Message,
        environment: Mapping[str, str],
        interrupts: Interrupts,
        until: Callable[[], bool] = lambda: False,
    ) -> Message:
        """Gives the closing `report` command, or nothing if `until()` holds before that."""
        pipe = subprocess.PIPE
        with (
            # In a session of its own, so that Ctrl-C reaches it only when it is ready for that.
            subprocess.Popen(
                [find_binary(), "drive"], stdin=pipe, stdout=pipe, env=environment, start_new_session=True
            ) as child,
            time_machine.travel(0, tick=False) as clock,
        ):
            assert child.stdin and child.stdout
            reply = {"protocol": 2, **greeting}
            gc.freeze()  # Each life leaves cycles behind, and collecting them should not walk all of the test's heap.
            try:
                while not until():
                    with contextlib.suppress(BrokenPipeError):
                        child.stdin.write(json.dumps(reply).encode() + b"\n")
                        child.stdin.flush()
                    if not (line := child.stdout.readline()):
                        raise ReckonError(f"reckon drive has ended with status {child.wait()}, and no report")
                    command: Message = json.loads(line)
                    if command["do"] == "report":
                        return command
                    if interrupts.received and command["do"] == "begin":
                        interrupts.forward_to(child)
                    if "now" in command:
                        clock.move_to(command["now"] / MICROSECONDS)
                    try:
                        reply = self._obey(command)
                    except ReckonError as error:
                        self.failure = str(error)
                        reply = {"fail": self.failure}
                child.kill()
                return {}
            except BaseException:
                child.kill()
                raise
            finally:
                gc.unfreeze()
                for number in list(self._processes):
                    self._crash(number)

    def _obey(self, command: Message) -> Message:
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
