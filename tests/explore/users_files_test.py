"""A search harms nothing of the user's: no file, and not the cluster of ~/.kube/config, which a reckon plays here."""

import json
import os
import stat
import subprocess
import sys
import unittest
from pathlib import Path

from served import RECKON, reckon, scratch, serve

FRAGILE = [sys.executable, str(Path(__file__).with_name("fragile.py").absolute())]
SCENARIO = """
faults: [server-error]
invariants: [{name: no bug, each: {apiVersion: v1, kind: ConfigMap}, rule: "object.metadata.name != 'bug'"}]
"""
PATIENCE = 280
# Ends after its first request, which is a finding in the first run.
ONCE = [
    sys.executable,
    "-c",
    f"import runpy, signal; signal.pause = int; runpy.run_path({FRAGILE[1]!r})",
]


class SearchCase(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(scratch()))
        self.home = self.directory / "home"
        self.home.mkdir()
        (self.directory / "s.yaml").write_text(SCENARIO)
        self.variables = {"PATH": os.environ["PATH"], "HOME": self.home, "TMPDIR": self.directory}

    def reckon(self, status, words, *command):
        done = subprocess.run(
            [RECKON, *words.split(), *command],
            cwd=self.directory,
            env=self.variables,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def explore(self, flags, *command):
        return self.reckon(
            1, f"explore s.yaml --quiet 100ms --stop-at-first {flags} --", *command or [*ONCE, "{kubeconfig}"]
        )


class OutputsTest(SearchCase):
    def test_what_would_keep_results_from_being_saved_is_found_before_the_search(self):
        theirs = {
            "package.json": '{"name": "mine"}',
            "pytest.xml": '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n<testsuite name="pytest" time="1"/>',
            "s.yaml": SCENARIO,
        }
        for name, text in theirs.items():
            (self.directory / name).write_text(text)
        (self.home / "notes").write_text("mine")
        for flags, complaint in [
            ("--json package.json", "package.json already exists"),
            ("--json s.yaml", "s.yaml already exists"),
            ("--junit pytest.xml", "pytest.xml already exists"),
            ("--json missing/r.json", "No such file"),
            ("--junit home", "not a plain file"),
            ("--json r --junit ./r", "is named by two"),
            ("--log home", "home already exists"),
            ("--log s.yaml", "s.yaml already exists"),
            ("--log s.yaml/log", "Not a directory"),
            ("--logs s.yaml", "Not a directory"),
        ]:
            with self.subTest(flags):
                self.assertIn(complaint, self.explore(flags))
        self.assertIn("home already exists", self.reckon(1, "replay any.log --log home --", *ONCE))
        self.assertFalse((self.directory / "starts").exists())
        self.assertEqual({name: (self.directory / name).read_text() for name in theirs}, theirs)

    def test_reports_are_private_and_replace_earlier_ones(self):
        for log in ("first", "second"):
            self.explore(f"--json r.json --junit r.xml --log {log}")
            self.assertEqual(json.loads((self.directory / "r.json").read_text())["findings"][0]["log"], log)
            self.reckon(0, f"report {log} r.html")
        for name in ("r.json", "r.xml", "r.html"):
            self.assertEqual(stat.S_IMODE((self.directory / name).stat().st_mode), 0o600)
        page = self.directory / "index.html"
        page.write_text("<!doctype html><title>reckon</title>my notes on it")
        self.assertIn("index.html already exists", self.reckon(1, "report first index.html"))
        self.assertIn("my notes", page.read_text())

    def test_a_report_can_go_to_standard_output(self):
        self.assertIn('"schedules": 1', self.explore("--json /dev/stdout"))

    def test_a_log_that_appears_during_the_search_is_kept_and_so_is_the_finding(self):
        output = self.explore("--log race.log", "sh", "-c", 'echo mine >race.log; "$@"', "sh", *ONCE, "{kubeconfig}")
        self.assertIn("reckon ui race-2.log", output)
        self.assertEqual((self.directory / "race.log").read_text(), "mine\n")
        self.reckon(0, "verify race-2.log")


class HomeTest(SearchCase):
    def setUp(self):
        super().setUp()
        self.theirs = self.enterContext(serve())
        self.config = self.home / ".kube/config"
        self.config.parent.mkdir()
        self.config.write_text(self.theirs.kubeconfig.read_text())

    def assert_reaches_reckon(self, *command):
        self.explore("--log found.log", *command)
        self.assertEqual(self.theirs.ask("GET", "/api/v1/configmaps")[1]["items"], [])
        self.assertIn("created ConfigMap default/wanted", reckon("log", self.directory / "found.log").stdout)
        self.assertEqual(list(self.directory.glob("reckon-*")), [])

    def test_by_its_home(self):
        self.assert_reaches_reckon(*ONCE, "~/.kube/config")
        self.assertEqual(self.config.read_text(), self.theirs.kubeconfig.read_text())

    def test_by_its_home_when_the_user_has_no_kubeconfig(self):
        self.config.unlink()
        self.assert_reaches_reckon(*ONCE, "~/.kube/config")
        self.assertFalse(self.config.exists())

    def test_by_an_argument_that_the_shell_expanded(self):
        script = 'test "$1" = "--kubeconfig=$KUBECONFIG" && shift && "$@" "$KUBECONFIG"'
        self.assert_reaches_reckon("sh", "-c", script, "sh", f"--kubeconfig={self.config}", *ONCE)

    def test_by_a_variable_that_names_the_file_of_kubeconfig(self):
        self.variables |= {"KUBECONFIG": self.theirs.kubeconfig, "CLUSTER": self.theirs.kubeconfig}
        self.assert_reaches_reckon("sh", "-c", 'test "$CLUSTER" = "$KUBECONFIG" && "$@" "$CLUSTER"', "sh", *ONCE)

    def test_by_a_path_that_is_built_in(self):
        as_user = [] if os.getuid() == 0 else ["--map-current-user"]
        if subprocess.run(["unshare", "--mount", *as_user, "true"], check=False).returncode != 0:
            self.skipTest("this system allows no mount namespace")
        self.assert_reaches_reckon("sh", "-c", f'"$@" {self.config}', "sh", *ONCE)
        self.assertEqual(self.config.read_text(), self.theirs.kubeconfig.read_text())

    def test_the_rest_of_the_home_is_the_users(self):
        (self.home / "old").mkdir()
        (self.home / "old/setting").write_text("a")
        script = 'mkdir -p ~/new && cat ~/old/setting >~/old/copy && cp ~/old/copy ~/new && "$@" "$KUBECONFIG"'
        self.assert_reaches_reckon("sh", "-c", script, "sh", *ONCE)
        files = {str(path.relative_to(self.home)) for path in self.home.rglob("*") if path.is_file()}
        self.assertEqual(files, {".kube/config", "old/setting", "old/copy", "new/copy"})


if __name__ == "__main__":
    unittest.main()
