"""`reckon show`, `fork` and `export`, on a simulated run and on a served cluster."""

import base64
import json
import stat
import subprocess
import unittest
from pathlib import Path

from served import PATIENCE, reckon, scratch, serve

DATABASE = Path("examples/database")
MAPS = "/api/v1/namespaces/default/configmaps"
SECRETS = "/api/v1/namespaces/default/secrets"
PODS = "/api/v1/namespaces/default/pods"


def named(name, **rest):
    return {"metadata": {"name": name}, **rest}


class Case(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(scratch()))
        self.log = self.home / "L"
        self.file = self.home / "é and space.reckon"

    def out(self, *words):
        done = reckon(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def json(self, *words):
        return json.loads(self.out(*words, "-o", "json"))

    def events(self, log):
        return [json.loads(line) for line in self.out("log", log, "-o", "json").splitlines()]

    def refused(self, status, cause, *words):
        done = reckon(*words)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(cause, done.stderr)


class SimulatedTest(Case):
    def setUp(self):
        super().setUp()
        self.database(1, "racy", "explore", DATABASE / "scenario.yaml", "--stop-at-first", "--log", self.log)
        self.creates = [
            event
            for event in self.events(self.log)
            if event.get("change") == "ADDED" and event["key"]["resource"] == "jobs.batch"
        ]

    def database(self, status, controllers, *words):
        command = [DATABASE / "database", *words, "--controllers", controllers]
        done = subprocess.run(command, capture_output=True, text=True, timeout=4 * PATIENCE, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def test_show_finds_the_stale_read_from_any_address(self):
        first, second = self.creates
        shown = self.json("show", self.log, str(second["reconcile"]))
        missed = [
            entry["view"]["missed"]["first"][0]["sequence"]
            for entry in shown["entries"]
            if "view" in entry and entry["view"]["missed"]["count"]
        ]
        self.assertEqual(missed, [first["sequence"]])
        for address in (
            [f"#{second['reconcile']}"],
            [f"@{second['sequence']}"],
            [f"@{shown['findings']['first'][0]['sequence']}"],
            ["--at", str(second["resourceVersion"])],
        ):
            self.assertEqual(self.json("show", self.log, *address), shown)
        self.refused(1, "the log has #1 to #", "show", self.log, "999")
        self.refused(2, "a shell takes #3 for a comment", "show", self.log)
        self.refused(2, "neither a reconcile's number", "show", self.log, "deploy/web")

    def test_an_exported_file_reads_as_its_log(self):
        self.assertEqual(self.json("export", self.log, self.file)["secrets"], [])
        self.assertEqual(stat.S_IMODE(self.file.stat().st_mode), 0o600)
        self.out("fork", self.file, self.home / "back")
        for command, *rest in (["log"], ["get", "jobs", "--at", "@60"], ["status"], ["verify"], ["show", "2"]):
            for copy in (self.file, self.home / "back"):
                self.assertEqual(self.out(command, copy, *rest), self.out(command, self.log, *rest))
        self.assertIn("events are as in the log", self.database(1, "racy", "replay", self.file))
        with serve(self.file, "--at", f"@{self.creates[1]['sequence']}") as served:
            self.assertEqual(len(served.ask("GET", "/apis/batch/v1/jobs")[1]["items"]), 2)

    def test_the_fault_free_run_travels_with_its_log(self):
        self.out("fork", self.log, self.home / "A", "--at", "@60")
        self.assertFalse((self.home / "A/fault-free").exists())
        self.out("fork", self.log, self.home / "A/fault-free", "--at", "@50")
        self.out("export", self.home / "A", self.file)
        self.out("fork", self.file, self.home / "B")
        self.assertEqual(self.json("verify", self.home / "B/fault-free")["events"], 50)

    def test_a_fork_is_replayed_up_to_its_end_and_then_carries_on(self):
        early, late = self.home / "early", self.home / "late"
        self.out("fork", self.log, early, "--at", f"@{self.creates[0]['sequence'] - 1}")
        self.out("fork", self.log, late, "--at", f"@{self.creates[0]['sequence']}")
        self.assertIn("went on with its choices: it still fails", self.database(1, "racy", "replay", early))
        self.assertIn("went on with its choices: no findings", self.database(0, "fixed", "replay", early))
        self.assertIn("the replay differs from the log", self.database(1, "fixed", "replay", late))


class ServedTest(Case):
    def test_show_explains_a_conflict(self):
        with serve(self.log) as served:
            old = served.ask("POST", MAPS, named("a"))[1]
            served.ask("PATCH", f"{MAPS}/a", {"data": {"k": "\x1b[2J"}}, {"User-Agent": "rival"})
            self.assertEqual(served.ask("PUT", f"{MAPS}/a", old, {"User-Agent": "operator"})[0], 409)
        address = f"@{self.events(self.log)[-1]['sequence']}"
        text = self.out("show", self.log, address, "--bodies")
        self.assertRegex(text, r"Requests by operator(.|\n)*409 Conflict.*\n +sent \{.*\n +STALE.*\n.* rival patched")
        self.assertNotIn("\x1b", text)
        self.refused(1, "this log marks none", "show", self.log, "1")

    def test_secret_values_are_hidden_by_show_and_export(self):
        value = base64.b64encode(b"correct horse").decode()
        with serve(self.log) as served:
            served.ask("POST", SECRETS, named("empty"))
            self.assertEqual(reckon("export", self.log, self.file).stderr, "")
            served.ask("POST", SECRETS, named("gone"))
            served.ask("PATCH", f"{SECRETS}/gone", {"data": {"k": value}})
            served.ask("DELETE", f"{SECRETS}/gone")
        address = f"@{self.events(self.log)[-2]['sequence']}"
        for form in (["--bodies"], ["-o", "json"]):
            self.assertNotIn(value, self.out("show", self.log, address, *form))
            self.assertIn(value, self.out("show", self.log, address, *form, "--show-secrets"))
        done = reckon("export", self.log, self.file, "--force", "-o", "json")
        self.assertEqual(
            [json.loads(done.stdout)[key] for key in ("secrets", "replaced")], [[], ["secrets default/gone"]]
        )
        self.assertNotIn(value, self.out("log", self.file, "-o", "json", "--show-secrets"))
        done = reckon("export", self.log, self.file, "--force", "-o", "json", "--show-secrets")
        self.assertEqual(json.loads(done.stdout)["secrets"], ["secrets default/gone"])
        self.assertIn("holds Secret values", done.stderr)

    def test_a_served_fork_goes_its_own_way(self):
        fork = self.home / "new/dir/fork"
        with serve(self.log) as served:
            version = served.ask("POST", MAPS, named("shared"))[1]["metadata"]["resourceVersion"]
            served.ask("POST", MAPS, named("old"))
            self.assertEqual(self.json("fork", self.log, f"{fork}/", "--at", version)["resourceVersion"], int(version))
        before = self.out("verify", self.log)
        with serve(fork) as served:
            created = served.ask("POST", MAPS, named("new"))[1]
        self.assertEqual(int(created["metadata"]["resourceVersion"]), int(version) + 1)
        self.assertEqual(self.out("get", fork, "cm", "-o", "name").split(), ["configmap/new", "configmap/shared"])
        self.assertEqual(self.out("verify", self.log), before)
        self.assertEqual(stat.S_IMODE(fork.stat().st_mode), 0o700)

    def test_a_fork_never_ends_within_a_request(self):
        with serve(self.log) as served:
            served.ask("POST", PODS, named("p", spec={"containers": [{"name": "c", "image": "i"}]}))
            served.ask("DELETE", f"{PODS}/p")
        events = self.events(self.log)
        marked, removed = events[-2:]
        self.assertEqual((marked["change"], removed["change"]), ("MODIFIED", "DELETED"))
        forked = self.json("fork", self.log, self.home / "A", "--at", f"@{marked['sequence']}")
        self.assertEqual(forked["events"], removed["sequence"])
        forked = self.json("fork", self.log, self.home / "B", "--at", "0")
        self.assertEqual(forked["events"], sum(event["actor"] == "bootstrap" for event in events))

    def test_mistakes_change_nothing(self):
        with serve(self.log):
            pass
        self.out("export", self.log, self.file)
        whole = self.file.read_bytes()
        cut = self.home / "cut"
        cut.write_bytes(whole[:-1])
        self.refused(1, "--force replaces it", "export", self.log, cut)
        self.refused(1, "is not a plain file", "export", self.file, self.log, "--force")
        self.refused(1, "belongs to the log", "export", self.log, self.log / "HEAD", "--force")
        self.refused(1, "belongs to the log", "export", self.file, self.file, "--force")
        self.refused(1, "already exists", "fork", self.file, self.log)
        self.refused(1, "the log ends at", "fork", self.log, self.home / "new", "--at", "999")
        self.refused(3, "it is truncated", "export", cut, self.home / "new")
        self.refused(
            1, '"reckon fork" makes a writable log from it', "serve", self.file, "--kubeconfig", self.home / "k"
        )
        self.assertEqual(sorted(self.home.iterdir()), sorted([self.log, self.file, cut]))
        self.assertEqual((self.file.read_bytes(), cut.read_bytes()), (whole, whole[:-1]))


if __name__ == "__main__":
    unittest.main()
