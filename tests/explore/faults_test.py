"""How faults reach a command under `reckon explore`, and which verdicts follow."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

from served import RECKON, reckon, scratch

HABITS = [sys.executable, str(Path(__file__).with_name("habits.py").absolute())]


class FaultsTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(scratch()))

    def explore(self, status, habit, faults, flags):
        """Gives the JSON report, with the text under `output`."""
        (self.directory / "s.yaml").write_text(f"faults: [{faults}]")
        usual = "--quiet 100ms --backoff 200ms --confirm 200ms --workers 1 --json r.json --junit r.xml"
        done = subprocess.run(
            [RECKON, "explore", "s.yaml", *usual.split(), *flags.split(), "--", *HABITS, habit],
            cwd=self.directory,
            env={"PATH": os.environ["PATH"], "TMPDIR": self.directory},
            capture_output=True,
            text=True,
            timeout=280,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return json.loads((self.directory / "r.json").read_text()) | {"output": done.stdout}

    def met(self):
        return set((self.directory / "met").read_text().splitlines())

    def assert_finds(self, report, level, name, subject):
        found = [(each["level"], each["name"], each["object"]) for each in report["findings"]]
        self.assertEqual(found, [(level, name, subject)], report["output"])

    def test_a_slow_retry_is_no_finding_and_a_missing_one_is(self):
        report = self.explore(1, "retries_slowly_and_forgets", "server-error", "--seeds 3 --confirm 1200ms")
        self.assert_finds(report, "failure", "END/secrets/missing", "default/forgotten")
        self.assertIn("but not with a longer wait", report["output"])

    def test_a_crash_leaves_no_lease_to_wait_out(self):
        report = self.explore(0, "elects", "crash", "--seeds 4")
        self.assertGreater(report["fired"]["crash"], 0)
        self.assertEqual(self.met(), {"took over"})

    def test_a_broken_connection_is_an_error_of_the_socket(self):
        self.explore(0, "reconnects", "refused-connection, reset-connection", "--seeds 3")
        # Only the write whose connection was reset has been carried out.
        self.assertEqual(self.met(), {"reset, then 404", "reset, then 200"})

    def test_sigterm_runs_the_shutdown(self):
        report = self.explore(1, "litters_on_shutdown", "sigterm", "--seeds 3 --stop-at-first")
        self.assert_finds(report, "failure", "END/configmaps/extra", "default/litter")

    def test_a_command_may_die_of_sigterm(self):
        self.assertGreater(self.explore(0, "retries_slowly", "sigterm", "--seeds 3")["fired"]["sigterm"], 0)

    def test_failed_discovery_must_not_be_taken_for_absence(self):
        report = self.explore(1, "takes_failed_discovery_for_absence", "failed-discovery", "--seeds 2")
        self.assert_finds(report, "failure", "END/configmaps/missing", "default/optional")

    def test_a_command_may_exit_when_discovery_fails(self):
        report = self.explore(0, "exits_if_discovery_fails", "failed-discovery", "--seeds 2")
        self.assertEqual(report["fired"]["failed-discovery"], 1)

    def test_two_replicas_run_at_once(self):
        report = self.explore(1, "litters_as_second_replica", "overlap", "--seeds 2")
        self.assert_finds(report, "failure", "END/configmaps/extra", "default/litter")

    def test_a_second_replica_may_find_its_port_taken(self):
        self.assertEqual(self.explore(0, "exits_as_second_replica", "overlap", "--seeds 2")["findings"], [])
        self.assertEqual(self.met(), {"another replica"})

    def test_a_warning_is_told_in_a_pass_and_fails_a_strict_search(self):
        for status, flags in enumerate(["--seeds 1", "--seeds 1 --strict"]):
            report = self.explore(status, "misspells_a_field", "crash", flags)
            self.assert_finds(report, "warning", "LINT/unknown-field", "default/wanted")
            self.assertEqual(report["passed"], status == 0)
            self.assertIn("WARNING LINT/unknown-field", report["output"])
            suite = ElementTree.parse(self.directory / "r.xml").find("testsuite")
            self.assertEqual(suite.get("failures"), str(status))
            self.assertIn("WARNING LINT/unknown-field", "".join(suite.itertext()))

    def test_the_log_of_a_passing_seed_is_kept(self):
        report = self.explore(0, "reconnects", "reset-connection", "--seeds 2 --keep 1 --log kept.log")
        self.assertEqual(report["keptLog"], "kept.log")
        self.assertIn("reset-connection", reckon("log", self.directory / "kept.log").stdout)


if __name__ == "__main__":
    unittest.main()
