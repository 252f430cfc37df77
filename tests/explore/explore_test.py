"""`reckon explore` and `reckon replay`, on a small controller and on commands that misbehave."""

import json
import os
import subprocess
import sys
import time
import unittest
from pathlib import Path

from served import RECKON, scratch

TICKETS = [sys.executable, str(Path(__file__).with_name("tickets.py").absolute())]
SCENARIO = """
faults: [%s]
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {ticket: "yes"}}}
"""
PATIENCE = 280
# Leaves a grandchild in a session of its own, notes both IDs, and runs its arguments.
WITH_DAEMON = ["sh", "-c", '(setsid sleep 600 & echo $! $$ >>pids); exec "$@"', "sh"]


class ExploreTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(scratch()))
        (self.directory / "tmp").mkdir()
        # Without Bazel's variables, which would redirect the reports.
        self.place = {"cwd": self.directory, "env": {"PATH": os.environ["PATH"], "TMPDIR": self.directory / "tmp"}}
        self.allow("crash")

    def allow(self, faults):
        (self.directory / "s.yaml").write_text(SCENARIO % faults)

    def reckon(self, status, words, *command):
        done = subprocess.run(
            [RECKON, *words.split(), *command],
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
            **self.place,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def explore(self, status, flags, *command):
        return self.reckon(
            status, f"explore s.yaml --quiet 100ms --confirm 200ms --json report.json {flags} --", *command
        )

    def report(self):
        return json.loads((self.directory / "report.json").read_text())

    def started(self):
        pids = self.directory / "pids"
        return pids.read_text().split() if pids.exists() else []

    def leftovers(self):
        return [pid for pid in self.started() if Path("/proc", pid).exists()] + os.listdir(self.directory / "tmp")

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def test_finds_a_crash_between_two_writes_and_replays_it(self):
        output = self.explore(1, "--seeds 12 --stop-at-first --log race.log", *WITH_DAEMON, *TICKETS, "buggy")
        self.assertEqual(self.leftovers(), [])
        self.assertIn("replay: reckon replay race.log --quiet 100ms --confirm 200ms -- sh -c '(setsid", output)
        self.assertIn("  view:   reckon ui race.log\n", output)
        [finding] = self.report()["findings"]
        self.assertIn("/secrets/", finding["name"])
        self.assertEqual([choice["kind"] for choice in finding["choices"]], ["crash"])
        self.assertEqual(self.reckon(0, "log race.log").count("printed: issuing a ticket for a"), 2)

        replay = "replay race.log --tries 2 --quiet 100ms --"
        self.assertIn(f"2 of 2 tries reproduced {finding['name']}", self.reckon(1, replay, *TICKETS, "buggy"))
        self.assertIn("0 of 2 tries reproduced", self.reckon(0, replay, *TICKETS, "fixed"))

    def test_a_correct_controller_may_back_off_for_longer_than_the_quiet_period(self):
        faults = ["crash", "server-error", "lost-answer", "expire-watch"]
        self.allow(", ".join(faults))
        self.explore(0, "--seeds 20 --workers 4 --backoff 3s", *TICKETS, "fixed")
        self.assertEqual([fault for fault in faults if not self.report()["fired"][fault]], [])

    def test_nothing_outlives_a_reckon_that_is_killed(self):
        command = [RECKON, "explore", "s.yaml", "--", *WITH_DAEMON, "sleep", "600"]
        with subprocess.Popen(command, **self.place) as reckon:
            try:
                self.wait_for(self.started)
                self.assertEqual(len(self.leftovers()), 3)
            finally:
                reckon.kill()
        self.wait_for(lambda: not self.leftovers())

    def test_a_command_that_never_connects_is_an_error(self):
        self.assertIn("could not be started: No such file", self.explore(1, "", "./missing"))
        self.assertIn("ran for 200ms, and never connected", self.explore(1, "--patience 200ms", "sleep", "600"))
        script = r'test "$1" = "--file=$KUBECONFIG" -a -z "$2" && seq 99 && printf "bad\033flag" >&2; exit 3'
        output = self.explore(1, "", "sh", "-c", script, "sh", "--file={kubeconfig}", "")
        self.assertIn("exited with status 3", output)
        self.assertTrue(output.endswith("  | 99\n  | bad\\u001bflag\n"), output)

    def test_a_kubeconfig_that_cannot_be_written_is_an_error(self):
        (self.directory / "tmp").rmdir()
        self.assertRegex(self.explore(1, "", "true"), "could not be started: .*/reckon-kubeconfig-.*: No such file")

    def test_a_controller_that_dies_is_a_finding_with_its_last_output(self):
        output = self.explore(1, "", *TICKETS)
        self.assertIn("FOUND PANIC/controller: controller exited with status 1", output)
        self.assertIn("printed: IndexError", output)

    def test_a_story_hides_a_secret_that_the_controller_printed(self):
        secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: hunter22}}"
        (self.directory / "s.yaml").write_text(f"steps:\n  - apply: {secret}\n{SCENARIO.split('steps:')[1]}")
        dying = ["sh", "-c", '"$@" 2>/dev/null; echo "no login with hunter$((20 + 2))"; exit 1', "sh", *TICKETS]
        for text in (
            self.explore(1, "--log died.log", *dying),
            json.dumps(self.report()),
            self.reckon(1, "replay died.log --tries 1 --quiet 100ms --", *dying),
        ):
            self.assertIn("printed: no login with (hidden)", text)
            self.assertNotIn("hunter22", text)
        self.assertIn("no login with hunter22", self.reckon(0, "log died.log --show-secrets"))

    def test_wrong_usage(self):
        for words, complaint in [
            ("explore s.yaml", 'after "--"'),
            ("explore s.yaml true", 'after "--"'),
            ("explore s.yaml --quiet 5 -- true", "--quiet takes a duration"),
            ("explore s.yaml --seeds many -- true", "--seeds takes a whole number"),
            ("replay a.log --tries 0 -- true", "--tries takes a whole number"),
        ]:
            self.assertIn(complaint, self.reckon(2, words))


if __name__ == "__main__":
    unittest.main()
