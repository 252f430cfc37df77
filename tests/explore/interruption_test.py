"""Ctrl-C, SIGTERM and a test's timeout end a search as its budget would, in `reckon explore` and `reckon drive`."""

import json
import os
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

from served import RECKON, reckon, scratch

FRAGILE = [sys.executable, str(Path(__file__).with_name("fragile.py").absolute()), "{kubeconfig}"]
SCENARIO = """
faults: [throttle, server-error, timeout]
invariants: [{name: no bug, each: {apiVersion: v1, kind: ConfigMap}, rule: "object.metadata.name != 'bug'"}]
"""
PATIENCE = 280
ENDLESS = str(10**12)


class ExploreTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(scratch()))
        (self.directory / "home").mkdir()

    def start(self, scenario, *command, **variables):
        (self.directory / "s.yaml").write_text(scenario)
        flags = f"--seeds {ENDLESS} --workers 1 --quiet 100ms --patience 1h --log found.log --json r.json --junit r.xml"
        search = subprocess.Popen(
            [RECKON, "explore", "s.yaml", *flags.split(), "--", *command],
            cwd=self.directory,
            env={"PATH": os.environ["PATH"], "TMPDIR": self.directory, "HOME": self.directory / "home", **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self.enterContext(search)
        self.addCleanup(search.kill)
        return search

    def wait_for(self, name, count):
        deadline = time.monotonic() + PATIENCE
        path = self.directory / name
        while not path.exists() or path.stat().st_size < count:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def report(self):
        self.assertEqual(list(self.directory.glob("reckon-*")), [])
        report = json.loads((self.directory / "r.json").read_text())
        self.assertTrue(report["interrupted"])
        return report

    def test_ctrl_c_tells_and_saves_the_findings_so_far(self):
        search = self.start(SCENARIO, *FRAGILE)
        self.wait_for("bugs", 2)
        os.killpg(search.pid, signal.SIGINT)
        output = search.communicate(timeout=PATIENCE)[0]
        self.assertEqual(search.returncode, 1, output)
        self.assertRegex(output, r"(?s)FOUND INVARIANT.*reckon ui found.log.*interrupted by SIGINT")
        self.assertTrue(self.report()["findings"][0]["reproduced"])
        self.assertIn("configmap/bug", reckon("get", self.directory / "found.log", "cm", "-o", "name").stdout)

    def test_findings_are_saved_when_the_reader_of_the_output_has_gone_too(self):
        search = self.start(SCENARIO, *FRAGILE)
        self.wait_for("bugs", 2)
        search.stdout.close()
        search.terminate()
        search.wait(PATIENCE)
        self.assertEqual(self.report()["findings"][0]["log"], "found.log")

    def test_with_no_finding_it_is_not_a_pass(self):
        search = self.start("faults: []", *FRAGILE)
        # The four runs that come before any schedule each start it twice.
        self.wait_for("starts", 12)
        search.terminate()
        self.assertIn("not a pass", search.communicate(timeout=PATIENCE)[0])
        self.assertEqual(search.returncode, 128 + signal.SIGTERM)
        self.assertGreater(self.report()["schedules"], 0)
        self.assertIn("<error ", (self.directory / "r.xml").read_text())

    def test_it_does_not_wait_for_a_command_that_never_connects(self):
        search = self.start(SCENARIO, "sh", "-c", "echo >starts; exec sleep 3600")
        self.wait_for("starts", 1)
        os.killpg(search.pid, signal.SIGINT)
        self.assertEqual(search.wait(PATIENCE), 128 + signal.SIGINT)
        self.assertEqual(self.report()["schedules"], 0)

    def test_it_ends_by_itself_when_bazels_timeout_is_near(self):
        search = self.start("faults: []", *FRAGILE, TEST_TIMEOUT="1")
        self.assertIn("interrupted by the test's timeout", search.communicate(timeout=PATIENCE)[0])
        self.assertEqual(search.returncode, 128 + signal.SIGTERM)


class DriveTest(unittest.TestCase):
    def converse(self, ending):
        """Plays fragile.py, and sends the signal at each command from the second bug on. Gives the report."""
        directory = self.enterContext(scratch())
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        drive = self.enterContext(subprocess.Popen([RECKON, "drive"], env={}, **pipes))
        self.addCleanup(drive.kill)
        reply = {"protocol": 1, "scenarioText": SCENARIO, "seeds": int(ENDLESS), "logs": directory}
        bugs = 0
        while True:
            print(json.dumps(reply), file=drive.stdin)
            command = json.loads(drive.stdout.readline())
            if command["do"] == "report":
                self.assertEqual(drive.wait(PATIENCE), 1)
                self.assertEqual((command["ok"], command["interrupted"]), (False, True))
                return command["report"]
            failed = command["do"] == "answer" and command["id"] == 1 and command["status"] not in (201, 409)
            bugs += failed
            if bugs >= 2:
                drive.send_signal(ending)
            reply = {}
            if failed or command["do"] == "start":
                request = {"op": "request", "process": command["process"], "id": 1 + failed, "method": "POST"}
                request["url"] = "/api/v1/namespaces/default/configmaps"
                request["headers"] = {"Content-Type": "application/json"}
                request["body"] = json.dumps({"metadata": {"name": "bug" if failed else "wanted"}})
                reply = {"ops": [request]}

    def test_signals_end_it_with_the_findings_so_far(self):
        for ending in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(ending):
                report = self.converse(ending)
                self.assertTrue(report["interrupted"])
                self.assertEqual(report["schedules"], 3)
                self.assertIn("INVARIANT", report["findings"][0]["name"])
                self.assertEqual(reckon("verify", report["findings"][0]["log"]).returncode, 0)


if __name__ == "__main__":
    unittest.main()
