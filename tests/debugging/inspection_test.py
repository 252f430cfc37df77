"""`reckon log`, `diff`, `blame`, `why` and `bisect`, on a served cluster and on a simulated run."""

import base64
import contextlib
import json
import os
import pty
import re
import select
import subprocess
import unittest
from pathlib import Path

from served import PATIENCE, RECKON, reckon, scratch, serve

MAPS = "/api/v1/namespaces/default/configmaps"
SECRETS = "/api/v1/namespaces/default/secrets"
DEPLOYMENTS = "/apis/apps/v1/namespaces/shop/deployments"
WEB = f"{DEPLOYMENTS}/web"
PASSWORDS = ("hunter22", "swordfish")
ESCAPE = "\x1b[2J\x9b\u202e"


def named(name, **rest):
    return {"metadata": {"name": name}, **rest}


def containers(*pairs):
    return {"spec": {"containers": [{"name": name, "image": image} for name, image in pairs]}}


def act(served):
    """Makes the history that ServedTest reads. Gives the resourceVersions of the Deployment."""

    def ask(actor, method, path, body=None, code=200):
        status, answer = served.ask(method, path, body, {"User-Agent": actor})
        if status != code:
            raise AssertionError(answer)
        return answer

    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, **containers(("web", "web:1"))}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    ask("helm", "POST", "/api/v1/namespaces", named("shop"), 201)
    versions = [
        ask("helm", "POST", DEPLOYMENTS, named("web", spec=spec), 201),
        ask("scaler", "PATCH", WEB, {"spec": {"replicas": 5}}),
        ask("mesh", "PATCH", WEB, {"spec": {"template": containers(("proxy", "proxy:1"), ("web", "web:2"))}}),
        ask("scaler", "PATCH", WEB, {"spec": {"replicas": 2}}),
    ]
    ask("scaler", "PATCH", WEB, {"spec": {"replicas": -1}}, 422)
    ask("mesh", "PATCH", WEB, {"status": {"replicas": 2}})

    ask("helm", "POST", MAPS, named("loop", data={"file": "a\nb\nc\n"}), 201)
    for count in range(30):
        ask("ticker", "PATCH", f"{MAPS}/loop", {"data": {"n": str(count)}})
    ask("helm", "PATCH", f"{MAPS}/loop", {"data": {"file": "a\nB\nc\n"}})

    for second in (1, 2):
        condition = {"type": "A", "status": "True", "lastTransitionTime": f"2025-01-01T00:00:0{second}Z"}
        ask("clock", "PATCH", "/api/v1/namespaces/shop/status", {"status": {"conditions": [condition]}})

    ask("helm", "POST", MAPS, named("odd", data={"a": ESCAPE, "b": f"x\n{ESCAPE}\n"}), 201)
    ask("helm", "PATCH", f"{MAPS}/odd", {"data": {"b": f"y\n{ESCAPE}\n"}})
    ask("helm", "PATCH", f"{MAPS}/odd", {"data": {ESCAPE: ""}}, 422)

    secret = named("login", stringData={"password": PASSWORDS[0]})
    secret["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(secret)}
    ask("helm", "POST", SECRETS, secret, 201)
    ask("helm", "PATCH", f"{SECRETS}/login", {"stringData": {"password": PASSWORDS[1]}})
    ask("helm", "PUT", f"{SECRETS}/login", {**secret, "type": "other"}, 422)
    ask("helm", "PATCH", f"{SECRETS}/login", {"immutable": "maybe"}, 422)
    return [each["metadata"]["resourceVersion"] for each in versions]


class Case(unittest.TestCase):
    def out(self, command, *words, status=0):
        done = reckon(command, self.log, *words)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout

    def json(self, command, *words):
        return json.loads(self.out(command, *words, "-o", "json"))

    def events(self, *words):
        return [json.loads(line) for line in self.out("log", *words, "-o", "json").splitlines()]

    def refused(self, status, cause, command, *words):
        done = reckon(command, self.log, *words)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(cause, done.stderr)


class ServedTest(Case):
    @classmethod
    def setUpClass(cls):
        cls.log = Path(cls.enterClassContext(scratch())) / "L"
        with serve(cls.log) as served:
            cls.versions = act(served)

    def test_log_filters(self):
        def versions(*words):
            return [str(event.get("resourceVersion", event["type"])) for event in self.events(*words)]

        created, scaled, meshed, lowered = self.versions
        self.assertEqual(versions("Deploy/Web", "--writes"), self.versions)
        self.assertEqual(versions("-n", "shop", "--actor", "Scaler"), [scaled, lowered, "refusal"])
        self.assertEqual(versions("deploy", "--actor", "helm", "--actor", "mesh"), [created, meshed, "unchanged"])
        self.assertEqual(versions("deploy", "web", "--refusals"), ["refusal"])
        self.assertEqual(versions("--from", scaled, "--to", meshed), [scaled, meshed])
        self.assertEqual(versions("--field", "spec.replicas"), [created, scaled, lowered])
        self.assertEqual(versions("--field", "spec.template.spec.containers[proxy].image"), [meshed])
        self.assertEqual(versions("--field", "status.replicas"), ["unchanged"])

    def test_status_of_one_namespace(self):
        items = self.json("status", "-n", "shop")["items"]
        self.assertEqual({item["namespace"] for item in items}, {"shop"})
        self.assertIn("web", [item["name"] for item in items])
        self.refused(1, 'no namespace "shp" at that moment; there are shop', "status", "-n", "shp")

    def test_a_directory_of_logs_names_one(self):
        done = reckon("log", self.log.parent)
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"it holds logs; name one, such as {self.log}\n", done.stderr)

    def test_patch_shows_changes_and_what_was_refused(self):
        text = self.out("log", "deploy/web", "-p")
        self.assertIn("\n    ~ spec.replicas: 1 -> 5\n", text)
        self.assertIn("    it sent:\n      spec:\n        replicas: -1\n", text)
        self.assertIn("         a\n        -b\n        +B\n         c\n", self.out("log", "cm/loop", "-p"))
        self.assertIn(
            {"path": "spec.replicas", "pointer": "/spec/replicas", "change": "changed", "before": 1, "after": 5},
            self.events("deploy/web", "-p")[1]["differences"],
        )

    def test_a_hot_loop_folds(self):
        lines = self.out("log", "--actor", "ticker").splitlines()
        self.assertEqual(len(lines), 4)
        self.assertRegex(lines[3], r'\[28 times since @\d+\] patched ConfigMap default/loop: data.n "28" -> "29"')
        self.assertEqual(len(self.out("log", "--actor", "ticker", "--no-fold").splitlines()), 31)

    def test_a_time_that_moves_alone_is_shown(self):
        self.assertIn('conditions[A].lastTransitionTime "2025-01-01T00:00:01Z" ->', self.out("log", "ns/shop"))

    def test_diff_matches_items_by_key(self):
        created, scaled, meshed, _ = self.versions
        (item,) = self.json("diff", scaled, meshed)["items"]
        self.assertEqual(
            [(each["path"], each["change"]) for each in item["differences"]],
            [
                ("metadata.generation", "changed"),
                ("spec.template.spec.containers[name=proxy]", "added"),
                ("spec.template.spec.containers[name=web].image", "changed"),
            ],
        )
        for words in ([created, "deploy/web"], ["deploy", "web", created], [created, "-n", "shop"]):
            self.assertEqual(
                self.out("diff", *words, "--field", "spec.replicas"),
                "Deployment shop/web changed\n    ~ spec.replicas: 1 -> 2\n",
            )
        self.assertIn("Deployment shop/web deleted\n", self.out("diff", created, "1", "deploy"))

    def test_blame_names_the_last_write_of_each_field(self):
        text = self.out("blame", "deploy/web")
        for version, actor, line in (
            (self.versions[0], "helm", "name: web"),
            (self.versions[2], "mesh", "- image: web:2"),
            (self.versions[3], "scaler", "replicas: 2"),
        ):
            self.assertRegex(text, rf"\n@\d+ +{version} +{actor} +{line}\n")
        (field,) = self.json("blame", "deploy/web", "--field", "spec.replicas", "--at", self.versions[2])["fields"]
        self.assertEqual((field["value"], str(field["resourceVersion"])), (5, self.versions[1]))

    def test_bisect_finds_a_passing_state(self):
        found = self.json("bisect", "object.spec.replicas > 3")
        self.assertEqual(str(found["first"]["resourceVersion"]), self.versions[1])
        self.assertEqual(str(found["until"]["resourceVersion"]), self.versions[3])
        self.assertEqual(self.out("bisect", "object.spec.replicas > 5", status=1), "It never holds.\n")
        self.assertIn("no such key: replica", self.out("bisect", "object.spec.replica > 3", "deploy", status=1))

    def test_why_cites_its_events(self):
        why = self.json("why", "deploy")
        self.assertEqual(why["status"], "InProgress")
        self.assertEqual([each["type"] for each in why["reasons"]], ["Created", "NoStatus", "Refused", "StatusDropped"])
        self.assertEqual([each["actor"] for each in why["events"]], ["helm", "scaler", "mesh"])

    def test_a_mistake_is_told_what_exists(self):
        for command in ("log", "why", "blame"):
            self.refused(1, "the log has web (-n shop)", command, "deploy/wbe")
            self.refused(1, "of that name it has Deployment shop/web", command, "pod/web")
            self.refused(1, "there are deployments", command, "deploymnts/web")
        self.refused(1, "the log has scaler", "log", "--actor", "scalr")
        self.refused(1, "the log has shop", "log", "-n", "shpo")
        self.refused(0, "others changed spec.replicas", "log", "deploy", "--field", "spec.replica")
        self.refused(1, "there are spec.replicas", "blame", "deploy/web", "--field", "spec.replica")
        self.refused(1, f"not created until rv {self.versions[0]}", "blame", "deploy/web", "--at", "1")
        self.refused(2, "configmaps/odd -n default", "why", "cm")
        self.refused(1, "the log ends at", "diff", "1", "99999")
        self.refused(2, "FROM must be", "diff", "deploy/web")
        self.refused(2, "after --to", "log", "--from", "5", "--to", "4")
        self.refused(2, "undeclared reference to 'self'", "bisect", "self.spec")

    def test_secrets_are_hidden_unless_asked_for(self):
        spellings = [*PASSWORDS, *(base64.b64encode(each.encode()).decode() for each in PASSWORDS)]
        password = re.compile("|".join(spellings))
        for words in (
            ["get", "secret,cm"],
            ["log"],
            ["log", "--patch"],
            ["log", "--field", "data.password"],
            ["diff", "1"],
            ["blame", "secret/login"],
            ["why", "secret/login"],
            ["bisect", "object.data.password != oldObject.data.password"],
        ):
            for form in (["-o", "yaml"] if words[0] == "get" else [], ["-o", "json"]):
                with self.subTest(words=words + form):
                    self.assertNotRegex(self.out(*words, *form), password)
                    self.assertRegex(self.out(*words, *form, "--show-secrets"), password)

    def on_terminal(self, words, **environment):
        ours, theirs = pty.openpty()
        command = [RECKON, words[0], self.log, *words[1:]]
        text = b""
        environment["TERM"] = "xterm"
        with subprocess.Popen(command, stdout=theirs, env=environment), open(ours, "rb", 0) as pipe:
            os.close(theirs)
            with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO.
                while chunk := pipe.read(4096):
                    text += chunk
        return text.decode().replace("\r\n", "\n")

    def test_colour_is_the_only_control_and_only_on_a_terminal(self):
        for words in (
            ["log", "cm/odd", "--patch"],
            ["diff", "1", "cm/odd"],
            ["blame", "cm/odd"],
            ["why", "cm/odd"],
            ["bisect", "object.data.b.startsWith('y')"],
        ):
            with self.subTest(words=words):
                plain = self.out(*words)
                self.assertIn("[2J", plain)
                self.assertNotRegex(plain, "[\x1b\x9b\u202e]")
                coloured = self.on_terminal(words)
                self.assertNotEqual(coloured, plain)
                self.assertEqual(re.sub(r"\x1b\[\d*m", "", coloured), plain)
                self.assertEqual(self.on_terminal(words, NO_COLOR="1"), plain)


class FollowTest(unittest.TestCase):
    def test_follow_prints_what_comes_and_outlasts_a_restart(self):
        log = Path(self.enterContext(scratch())) / "L"
        with serve(log) as served:
            command = [RECKON, "log", log, "cm/late", "--follow", "-o", "json"]
            follower = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0))
            self.addCleanup(follower.kill)

            def next_change():
                self.assertTrue(select.select([follower.stdout], [], [], PATIENCE)[0])
                return json.loads(follower.stdout.readline())["change"]

            served.ask("POST", MAPS, named("late"))
            self.assertEqual(next_change(), "ADDED")
            served.ask("PATCH", f"{MAPS}/late", {"data": {"a": "b"}})
            self.assertEqual(next_change(), "MODIFIED")
        with serve(log) as served:
            served.ask("DELETE", f"{MAPS}/late")
            self.assertEqual(next_change(), "DELETED")


class SimulatedTest(Case):
    def test_bisect_and_blame_lead_to_the_reconcile_that_raced(self):
        self.log = Path(self.enterContext(scratch())) / "L"
        example = Path("examples/database")
        command = [example / "database", "explore", example / "scenario.yaml", "--controllers", "racy"]
        subprocess.run([*command, "--stop-at-first", "--log", self.log], capture_output=True, check=False)
        _, second = (event for event in self.events("jobs") if event.get("change") == "ADDED")
        self.assertEqual(self.json("bisect", "size(objects) > 1", "jobs")["write"], second)
        (field,) = self.json("blame", "job", second["key"]["name"], "--field", "metadata.name")["fields"]
        self.assertEqual(field["reconcile"], second["reconcile"])
        self.assertIn(f"#{second['reconcile']} created it", self.out("why", "job", second["key"]["name"]))


if __name__ == "__main__":
    unittest.main()
