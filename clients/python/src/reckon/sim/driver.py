"""Speaks the driver protocol with `reckon drive`."""

import contextlib
import functools
import gc
import itertools
import json
import subprocess
from collections.abc import Callable

import time_machine

from reckon.cluster import ReckonError, find_binary
from reckon.sim import stdlib
from reckon.sim.process import Message, Process
from reckon.sim.threads import MICROSECONDS


class Driver:
    """Carries out reckon's commands. `program` is the first thread of each process."""

    def __init__(self, program: Callable[[Process], None], patience: float) -> None:
        self._program = program
        self._patience = patience
        self._processes: dict[int, Process] = {}
        self._ids = itertools.count(1)
        self._began = 0
        self._lives = 0

    def converse(self, greeting: Message) -> Message:
        """Gives the closing `report` command."""
        with (
            subprocess.Popen([find_binary(), "drive"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child,
            time_machine.travel(0, tick=False) as clock,
        ):
            assert child.stdin and child.stdout
            reply = {"protocol": 1, **greeting}
            gc.freeze()  # Each life leaves cycles behind, and collecting them should not walk all of the test's heap.
            try:
                while True:
                    with contextlib.suppress(BrokenPipeError):
                        child.stdin.write(json.dumps(reply).encode() + b"\n")
                        child.stdin.flush()
                    if not (line := child.stdout.readline()):
                        raise ReckonError(f"reckon drive has ended with status {child.wait()}, and no report")
                    command: Message = json.loads(line)
                    if command["do"] == "report":
                        return command
                    clock.move_to(command["now"] / MICROSECONDS)
                    try:
                        reply = self._obey(command)
                    except ReckonError as error:
                        reply = {"fail": str(error)}
            except BaseException:
                child.kill()
                raise
            finally:
                gc.unfreeze()
                for process in self._processes.values():
                    process.crash()

    def _obey(self, command: Message) -> Message:
        verb = command["do"]
        if verb == "begin":
            self._began, self._lives = command["now"], 0
        if verb in ("begin", "end"):
            return {}
        number = command["process"]
        if verb == "start":
            self._start(command)
        elif verb == "crash":
            self._processes.pop(number).crash()
            return {}
        process = self._processes[number]
        process.now = command["now"]
        if verb in ("answer", "event", "turn"):
            process.receive(command)
        elif verb == "webhook":
            process.reviews.put_nowait(command)
        elif verb == "depose":
            process.send({"op": "exit"})
        timer = process.run_until_idle()
        if process.failure:
            raise ReckonError(process.failure)
        return {"ops": process.take_ops()} | ({} if timer is None else {"timer": timer})

    def _start(self, command: Message) -> None:
        # Each life draws other values. So do the runs with other clocks, which shows the checks what is random.
        self._lives += 1
        stdlib.seed(f"{self._began} {self._lives}")
        process = self._processes[command["process"]] = Process(command, self._ids, self._patience)
        process.spawn(functools.partial(self._program, process))
