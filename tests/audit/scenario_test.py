"""`reckon scenario`: what it keeps of a span, and that the result runs."""

import base64
import json
import subprocess
import unittest
from pathlib import Path

import yaml
from audit_log import OPERATOR, AuditLog, at_metadata_level, named
from served import reckon, scratch, serve


class ScenarioTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(scratch()))
        self.audit = AuditLog()
        self.log = self.home / "log"

    def scenario(self, *flags):
        if not self.log.exists():
            self.assertEqual(reckon("import", self.log, "--audit", self.audit.write(self.home / "a")).returncode, 0)
        done = reckon("scenario", self.log, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.text = done.stdout
        return yaml.safe_load(done.stdout)

    def search(self, controllers, *flags):
        (self.home / "s.yaml").write_text(self.text)
        words = ["examples/database/database", "explore", self.home / "s.yaml", "--controllers", controllers, *flags]
        return subprocess.run(words, capture_output=True, text=True, check=False)

    def test_it_has_the_objects_and_the_users_steps(self):
        audit = self.audit
        audit.create(named("Namespace", "shop"))
        audit.create(named("ConfigMap", "far", {"namespace": "elsewhere"}))
        audit.create(named("Secret", "login", data={"password": base64.b64encode(b"hunter2hunter2").decode()}))
        widget = audit.create(named("Widget", "w", spec={"size": 1, "old": True}))
        start = str(audit.version)
        widget = audit.patch(widget, {"status": {"ready": True}}, user=OPERATOR, subresource="status")
        child = audit.create(
            named("ConfigMap", "w-abcde", {"generateName": "w-", "labels": {"of": "w"}}), user=OPERATOR
        )
        widget = audit.patch(widget, {"spec": {"size": 2, "old": None}})
        audit.refuse("update", widget, 409, "Conflict", "modified")
        audit.delete(child)
        audit.idle(600)
        audit.create(named("ConfigMap", "new", data={"a": "1"}))
        audit.create(named("ConfigMap", "unrecorded"))
        audit.events[-1] = at_metadata_level(audit.events[-1])
        audit.delete(widget, sent={"propagationPolicy": "Orphan"})
        end = str(audit.version)
        audit.create(named("ConfigMap", "too-late"))
        scenario = self.scenario("--from", start, "--to", end, "--controller", "widget-operator")
        objects = [(each["kind"], each["metadata"]["name"]) for each in scenario["objects"]]
        self.assertEqual(
            objects,
            [
                ("CustomResourceDefinition", "widgets.example.com"),
                ("Namespace", "shop"),
                ("Secret", "login"),
                ("Widget", "w"),
            ],
        )
        any_child = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "shop"}}
        expected = [
            {"patch": named("Widget", "w", spec={"size": 2, "old": None})},
            {"delete": any_child, "selector": "of=w", "limit": 1},
            {"wait": "10m1s"},
            {"apply": named("ConfigMap", "new", data={"a": "1"})},
            {"delete": named("Widget", "w"), "propagation": "Orphan"},
        ]
        self.assertEqual(scenario["steps"], expected)
        self.assertRegex(self.text, "(?s)its content was not recorded.*ConfigMap shop/unrecorded.*lacks the CRD")
        self.assertNotIn(b"hunter2", base64.b64decode(scenario["objects"][2]["data"]["password"]))
        self.assertEqual(self.scenario("--from", start, "--to", end), scenario)
        self.assertIn("there is no actor", reckon("scenario", self.log, "--controller", "nobody").stderr)

    def test_a_file_is_written_and_never_replaced(self):
        self.audit.create(named("ConfigMap", "a"))
        expected = self.scenario()
        file = self.home / "s.yaml"
        self.assertIn("1 steps", reckon("scenario", self.log, file).stdout)
        self.assertEqual(yaml.safe_load(file.read_text()), expected)
        self.assertEqual(reckon("scenario", self.log, file).returncode, 1)

    def test_a_served_log_gives_a_search(self):
        databases = "/apis/example.com/v1/namespaces/default/databases"
        with serve(self.log, "-f", "examples/database/database_crd.yaml") as served:
            database = {"apiVersion": "example.com/v1", "kind": "Database", "metadata": {"name": "orders"}}
            served.ask("POST", databases, database | {"spec": {"version": "16"}})
            served.ask("PATCH", f"{databases}/orders", {"spec": {"replicas": 2}})
            served.ask("PATCH", f"{databases}/orders/status", {"status": {"phase": "x"}}, {"Reckon-Actor": "db"})
        self.assertNotIn('"status": {"phase"', json.dumps(self.scenario()["steps"]))
        self.assertIn("FOUND END/jobs.batch/extra", self.search("racy", "--stop-at-first").stdout)
        fixed = self.search("fixed", "--seeds", "20")
        self.assertEqual(fixed.returncode, 0, fixed.stdout + fixed.stderr)


if __name__ == "__main__":
    unittest.main()
