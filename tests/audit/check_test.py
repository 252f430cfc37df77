"""`reckon check` on imported and served logs. Each fault has a correct twin that must pass."""

import base64
import json
import unittest
from pathlib import Path

from audit_log import OPERATOR, AuditLog, at_metadata_level, named
from served import reckon, scratch, serve

MAPS = "/api/v1/namespaces/default/configmaps"


def owned_by(owner):
    return {
        "ownerReferences": [{key: (owner | owner["metadata"])[key] for key in ("apiVersion", "kind", "name", "uid")}]
    }


class CheckTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(scratch()))
        self.audit = AuditLog()
        self.log = self.home / "log"

    def findings(self, *flags):
        """The level, name and object of each, but for notes."""
        if not self.log.exists():
            self.assertEqual(reckon("import", self.log, "--audit", self.audit.write(self.home / "a")).returncode, 0)
        done = reckon("check", self.log, "-o", "json", *flags)
        self.report = json.loads(done.stdout)
        self.assertEqual(done.returncode, 0 if self.report["passed"] else 1, done.stderr)
        found = [each for each in self.report["findings"] if each["level"] != "note"]
        self.messages = "\n".join(each["message"] for each in found)
        return sorted((each["level"], each["name"], each["key"].get("name")) for each in found)

    def test_a_hot_loop_but_no_heartbeat_and_no_progress(self):
        audit = self.audit
        for name, pace in (("hot", 0.2), ("heartbeat", 5), ("progress", 0.1)):
            audit.pace = pace
            stored = audit.create(named("Widget", name))
            for number in range(60):
                if name == "progress":
                    audit.create(named("Pod", f"p{number}", owned_by(stored)), user="other")
                stored = audit.patch(stored, {"status": {"count": number}}, user=OPERATOR, subresource="status")
        self.assertEqual(self.findings(), [("failure", "SETTLE/widgets.example.com/writes", "hot")])
        self.assertRegex(self.messages, f"{OPERATOR} wrote Widget shop/hot 61 times .* status.count keeps changing")

    def test_a_hot_loop_shows_in_metadata_alone(self):
        self.audit.pace = 0.1
        stored = self.audit.create(named("ConfigMap", "hot"))
        for _ in range(60):
            self.audit.patch(stored, {}, user=OPERATOR)
        self.audit.events = [at_metadata_level(each) for each in self.audit.events]
        self.assertEqual(self.findings(), [("failure", "SETTLE/configmaps/writes", "hot")])
        self.assertIn("writes whose result was not recorded: 61", [each["reason"] for each in self.report["skipped"]])

    def test_a_fight_but_no_sharing_of_an_object(self):
        audit = self.audit
        audit.pace = 60
        fought, shared = (
            audit.create(named("Deployment", name, spec={"replicas": 1})) for name in ("fought", "shared")
        )
        for number in range(4):
            fought = audit.patch(fought, {"spec": {"replicas": 5}}, user="autoscaler")
            fought = audit.patch(fought, {"spec": {"replicas": 1}}, user="gitops")
            shared = audit.patch(shared, {"spec": {"replicas": 2 + number % 2}}, user="autoscaler")
            shared = audit.patch(shared, {"spec": {"paused": number % 2 == 0}}, user="gitops")
        self.assertEqual(self.findings(), [("failure", "SETTLE/deployments.apps/fight", "fought")])
        self.assertIn("autoscaler and gitops fight over spec.replicas", self.messages)

    def test_a_finding_hides_secrets(self):
        stored = self.audit.create(named("Secret", "s", data={"k": ""}))
        values = [base64.b64encode(f"password-{each}".encode()).decode() for each in ("one", "two")]
        for number in range(8):
            stored = self.audit.patch(stored, {"data": {"k": values[number % 2]}}, user=f"user{number % 2}")
        self.assertEqual(self.findings(), [("failure", "SETTLE/secrets/fight", "s")])
        self.assertIn('one sets "(hidden)" and the other "(hidden)"', self.messages)
        self.findings("--show-secrets")
        self.assertIn(values[0], self.messages)

    def test_a_stuck_finalizer_but_no_deletion_in_progress(self):
        audit = self.audit
        held = {
            name: audit.patch(
                audit.create(named("Widget", name)), {"metadata": {"finalizers": ["a.io/f"]}}, user=OPERATOR
            )
            for name in ("stuck", "done", "recent", "forced")
        }
        audit.delete(held["stuck"])
        forced = audit.delete(held["forced"])
        audit.patch(audit.delete(held["done"]), {"metadata": {"finalizers": None}}, user=OPERATOR)
        audit.idle(900)
        audit.patch(forced, {"metadata": {"finalizers": None}})
        audit.delete(held["recent"])
        name = "STUCK/widgets.example.com"
        self.assertEqual(
            self.findings(), [("failure", name, "stuck"), ("warning", name, "forced"), ("warning", name, "recent")]
        )
        self.assertIn(f"a.io/f, which {OPERATOR} added at @3", self.messages)
        self.findings("--patience", "1h")
        self.assertTrue(self.report["passed"])
        self.findings("--patience", "1h", "--strict")
        self.assertFalse(self.report["passed"])

    def test_leaks_but_nothing_that_is_collected_or_unrelated(self):
        audit = self.audit
        parent = audit.create(named("Widget", "w"))
        audit.add("watch", parent, None, user=OPERATOR)
        audit.create(named("ConfigMap", "w-settings"), user=OPERATOR)
        audit.create(named("ConfigMap", "w-notes"))
        audit.create(named("ConfigMap", "shared"), user=OPERATOR)
        audit.create(named("ConfigMap", "left", owned_by(parent)), user=OPERATOR)
        collected = audit.create(named("ConfigMap", "collected", owned_by(parent)), user=OPERATOR)
        audit.create(named("ConfigMap", "of-unseen", owned_by(named("Pod", "p", {"uid": "p"}))), user=OPERATOR)
        audit.delete(parent)
        audit.delete(collected, user="system:serviceaccount:kube-system:generic-garbage-collector")
        audit.idle(60)
        self.assertEqual(
            self.findings(), [("failure", "LEAK/configmaps", "left"), ("warning", "LEAK/configmaps", "w-settings")]
        )

    def test_the_lints_also_far_apart_in_a_long_log(self):
        audit = self.audit
        widget = audit.create(named("Widget", "w", {"generation": 1}))
        widget = audit.patch(widget, {"metadata": {"finalizers": ["other.io/f"]}}, user="other")
        widget = audit.patch(widget, {"status": {"observedGeneration": 1}}, user=OPERATOR, subresource="status")
        widget = audit.patch(widget, {"metadata": {"generation": 2}, "spec": {"size": 2}})
        audit.idle(50000)
        audit.patch(widget, {"metadata": {"finalizers": ["mine.io/f"]}}, user=OPERATOR)
        audit.create(named("ConfigMap", "far", owned_by(widget) | {"namespace": "elsewhere"}), user=OPERATOR)
        audit.create(named("ConfigMap", "near", owned_by(widget)), user=OPERATOR)
        denial = 'pods is forbidden: User "u" cannot list resource "pods" in API group "" in the namespace "shop"'
        audit.refuse("list", named("Pod", ""), 403, "Forbidden", denial, user=OPERATOR)
        for _ in range(10):
            audit.refuse("create", named("Pod", "bad"), 422, "Invalid", "no image", user=OPERATOR)
        expected = [
            ("FORBIDDEN/pods/list", None),
            ("LINT/foreign-finalizer", "w"),
            ("LINT/generation-behind", "w"),
            ("LINT/invalid-owner", "far"),
            (f"SETTLE/{OPERATOR}/errors", "bad"),
        ]
        self.assertEqual(self.findings(), [("failure", *each) for each in expected])

    def test_a_served_suite_has_actors_and_tests(self):
        with serve(self.log) as served:
            served.ask("GET", "/version?reckonTest=calm%20one")
            _, made = served.ask(
                "POST", MAPS, {"metadata": {"name": "a"}, "data": {"k": "0"}}, {"Reckon-Actor": "test"}
            )
            self.assertEqual(made["metadata"]["managedFields"][0]["manager"], "tester")
            served.ask("GET", "/version?reckonTest=rough%20one")
            for number in range(8):
                served.ask("PATCH", f"{MAPS}/a?fieldManager=m{number % 2}", {"data": {"k": str(number % 2)}, "typo": 1})
            served.ask("POST", MAPS, {"metadata": {"name": "held", "finalizers": ["a.io/f"]}})
            served.ask("DELETE", f"{MAPS}/held")
        expected = [("failure", "SETTLE/configmaps/fight", "a"), ("failure", "STUCK/configmaps", "held")]
        self.assertEqual(self.findings(), [*expected, *[("warning", "LINT/unknown-field", "a")] * 2])
        self.assertIn("tester as m0 and tester as m1 fight over data.k", self.messages)
        self.assertEqual({each["test"] for each in self.report["findings"]}, {"rough one"})
        self.assertEqual(self.findings("--test", "calm"), [])
        self.assertRegex(reckon("log", self.log, "--test", "calm").stdout, r" test +created ConfigMap default/a\n$")
        self.assertEqual(reckon("log", self.log, "--actor", "m1").stdout.count("patched"), 4)
        self.assertIn("name one test of", reckon("log", self.log, "--test", "one").stderr)

    def test_a_simulated_run_is_judged_at_its_rests(self):
        for name, expected in (("finding-clock_in_status", "SETTLE/"), ("finding-foreign_owner", "LINT/invalid-owner")):
            done = reckon("check", f"tests/durability/stored/{name}.reckon")
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertIn(f"FOUND {expected}", done.stdout)
        self.assertNotIn("PANIC", reckon("check", "tests/durability/stored/finding-action_before_phase.reckon").stdout)


if __name__ == "__main__":
    unittest.main()
