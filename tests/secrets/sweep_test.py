"""No command, in any format, shows a Secret's value unless asked.

The commands and their flags come from --help, so a new one is swept without a change here.
"""

import base64
import gzip
import itertools
import json
import os
import re
import stat
import struct
import subprocess
import sys
import unittest
import zlib
from pathlib import Path

import copier
from canaries import Canaries
from served import PATIENCE, RECKON, scratch, serve

SEED = int(os.environ.get("RECKON_CANARY_SEED", "1"))
OBJECTS = ["cm/app", "secret/login", "pod/db", "postgrescluster/main", "event/main.1"]
# By the name that a command's usage gives them.
OPERANDS = {
    "KIND": OBJECTS,
    "FROM": ["1"],
    "RECONCILE": ["1"],
    "EXPR": ["has(object.data.copy0)", "object.data[object.data.dsn] == ''"],
    "FILE": ["made.html"],
}
# These take a LOG, but serve it, make it, copy it or add to it. `ui` serves what `report` writes.
NOT_SWEPT = {"apply", "fork", "import", "replay", "serve", "ui"}
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": f"postgresclusters.{copier.GROUP}"},
    "spec": {
        "group": copier.GROUP,
        "scope": "Namespaced",
        "names": {"kind": "PostgresCluster", "plural": "postgresclusters"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
                "additionalPrinterColumns": [
                    {"name": "Why", "type": "string", "jsonPath": ".status.conditions[0].message"}
                ],
            }
        ],
    },
}


def named(kind, name, version="v1", **rest):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, **rest}


def contents(path):
    """The text of a file, with whatever is packed in it."""
    data = path.read_bytes()
    if page := re.search(rb'<script id="documents"[^>]*>([^<]*)', data):
        data = gzip.decompress(base64.b64decode(page[1]))
    elif data.startswith(b"reckon export"):
        rest, data = data.split(b"\n", 2)[2], b""
        while rest:
            (size,) = struct.unpack(">I", rest[17:21])
            data, rest = data + zlib.decompress(rest[21 : 21 + size]), rest[25 + size :]
    return data.decode(errors="replace")


class Driver:
    """Reconciles once each time that it is started."""

    def __init__(self, fixed, notes):
        self.fixed, self.notes = fixed, notes
        self.ids = itertools.count(1)

    def reply(self, command):
        ops = []
        if command["do"] == "start":
            self.requests, self.reconcile = copier.reconcile(fixed=self.fixed), next(self.ids)
            key = {"apiVersion": "v1", "kind": "ConfigMap", "namespace": "default", "name": "app"}
            ops.append({"op": "begin", "id": self.reconcile, "actor": copier.ACTOR, "object": key})
        elif command["do"] != "answer":
            return {"notes": self.notes}
        try:
            method, url, body = self.requests.send(json.loads(command.get("body", "null")))
            request = {"op": "request", "id": next(self.ids), "method": method, "url": url}
            ops.append(request | {"headers": copier.headers_for(method), "body": json.dumps(body) if body else ""})
        except StopIteration as end:
            ops.append({"op": "end", "error": end.value})
        return {"ops": [op | {"process": command["process"], "reconcile": self.reconcile} for op in ops]}


class SweepTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(scratch()))
        # Without Bazel's variables, which would redirect the reports.
        environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH")}
        self.place = {"cwd": self.home, "env": environment, "text": True}
        self.canaries = Canaries(SEED)
        self.values = self.canaries.values() | {"type": "postgres"}
        registry = {".dockerconfigjson": self.values["document"]}
        self.scenario = {
            "faults": [],
            "objects": [
                CRD,
                named("Secret", "login", stringData=self.values),
                named("ConfigMap", "app"),
                named("PostgresCluster", "main", f"{copier.GROUP}/v1", spec={"engine": "postgres"}),
            ],
            "steps": [
                {"apply": named("Secret", "pull", type="kubernetes.io/dockerconfigjson", stringData=registry)},
                {"delete": named("Secret", "pull")},
            ],
            "expect": [
                {
                    "name": "no-copy",
                    "each": {"apiVersion": "v1", "kind": "ConfigMap"},
                    "rule": f"!has(object.data) || !('{self.values['plain']}' in object.data)",
                }
            ],
        }

    def run_reckon(self, *words, stdin=None):
        done = subprocess.run(
            [RECKON, *words], input=stdin, capture_output=True, timeout=PATIENCE, check=False, **self.place
        )
        return done.returncode, done.stdout + done.stderr

    def reckon(self, status, *words, stdin=None):
        ended, text = self.run_reckon(*words, stdin=stdin)
        self.assertEqual(ended, status, text)
        return text

    def drive(self, fixed=False, **greeting):
        driver = Driver(fixed, [f"the password is {self.values['plain']}"])
        reply = {"protocol": 1, "scenarioText": json.dumps(self.scenario), "seeds": 1, "logs": "logs", **greeting}
        with subprocess.Popen([RECKON, "drive"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **self.place) as child:
            while True:
                print(json.dumps(reply), file=child.stdin, flush=True)
                command = json.loads(child.stdout.readline())
                if command["do"] == "report":
                    self.assert_clean(json.dumps(command))
                    return command
                reply = driver.reply(command)

    def finding(self):
        (finding,) = self.drive()["report"]["findings"]
        return finding

    def assert_clean(self, text):
        self.assertEqual(self.canaries.found_in(text), [])
        self.assertNotRegex(text, r"\(hidden#|\(hidden\)(cluster|\.example|:16)")

    def command_lines(self, log):
        """Each command that reads a log, with each of its operands, formats and switches."""
        listing = self.reckon(0, "--help").split("Commands:")[1].split("\n\n")[0]
        for command in sorted(set(re.findall(r"^  (\S+)", listing, re.MULTILINE)) - NOT_SWEPT):
            text = self.reckon(0, command, "--help")
            usage = re.search(r"\[OPTIONS\](.*)", text)[1].replace("[RECONCILE]", "RECONCILE")
            if "LOG" not in usage:
                continue
            operands = [[log] if name == "LOG" else OPERANDS[name] for name in usage.split() if name[0] != "["]
            choices = re.search(r"--output (\S+)", text)
            formats = [[], *(["-o", each] for each in (choices[1].split("|") if choices else []))]
            switches = set(re.findall(r"^  (?:-\w,)?(--[a-z-]+)  ", text, re.MULTILINE))
            switches -= {"--help", "--follow", "--show-secrets"}
            for turn, words in enumerate(itertools.product(*operands)):
                for form in formats:
                    yield [command, *words, *form]
                    if turn == 0:
                        yield from ([command, *words, *form, switch] for switch in sorted(switches))

    def output_of(self, words):
        status, text = self.run_reckon(*words)
        self.assertIn(status, (0, 1), text)
        if (made := self.home / "made.html").exists():
            self.assertEqual(stat.S_IMODE(made.stat().st_mode), 0o600)
            text += contents(made)
            made.unlink()
        return text

    def test_no_command_shows_a_value_unless_asked(self):
        self.sweep(self.command_lines(self.finding()["log"]))

    def test_an_imported_log_hides_them_too(self):
        kinds = "crd,secret,cm,pod,postgrescluster,event"
        dump = json.loads(self.reckon(0, "get", self.finding()["log"], kinds, "-o", "json", "--show-secrets"))
        lines = []
        for number, item in enumerate(dump["items"]):
            group, _, version = item["apiVersion"].rpartition("/")
            reference = {"apiGroup": group, "apiVersion": version, "resource": item["kind"].lower() + "s"}
            reference |= {key: item["metadata"].get(key) for key in ("namespace", "name")}
            event = {"verb": "create", "objectRef": reference, "stageTimestamp": f"2025-01-01T00:00:{number:02}Z"}
            event |= {"user": {"username": "alice"}, "requestObject": item}
            lines.append(json.dumps(event | {"responseStatus": {"code": 201}, "responseObject": item}))
            # At the level Request, and refused.
            earlier = {"verb": "patch", "stageTimestamp": "2024-12-31T23:59:59Z"}
            lines.append(json.dumps(event | earlier | {"responseStatus": {"code": 200}}))
            quoted = json.dumps(item.get("data"))
            lines.append(json.dumps(event | {"responseStatus": {"code": 422, "message": quoted}}))
            lines += [lines[-1][:-20], lines[-1].replace('":', '"', 1)]
        self.assert_clean(self.reckon(1, "import", "l", "--audit", "-", stdin="\n".join(lines)))
        refused = json.loads(self.reckon(0, "log", "l", "secret/login", "--refusals", "-o", "json"))
        plain = [words for words in self.command_lines("l") if not words[-1].startswith("--") or "--patch" in words]
        self.sweep([*plain, ["show", "l", f"@{refused['sequence']}", "--bodies"]])

    def sweep(self, command_lines):
        swept, telling = set(), set()
        for words in command_lines:
            with self.subTest(words=words):
                self.assert_clean(self.output_of(words))
                swept.add(words[0])
                if words[0] in telling or words[0] == "verify":
                    continue
                if self.canaries.found_in(self.output_of([*words, "--show-secrets"])):
                    telling.add(words[0])
        # So each had something to hide. The findings of `check` have a test of their own.
        self.assertEqual(swept - telling - {"check"}, {"verify"})

    def test_a_word_in_a_secret_leaves_names_alone(self):
        self.scenario["objects"].append(named("Secret", "weak", stringData={"password": "postgres"}))
        finding = self.finding()
        self.assertIn(f"{copier.ACTOR} #1", finding["story"])
        objects = self.reckon(0, "get", finding["log"], "pod,postgrescluster", "-o", "yaml")
        for text in (f"apiVersion: {copier.GROUP}/v1", "image: postgres:16", "name: postgres\n", "postgres://app:"):
            self.assertIn(text, objects)

    def test_the_story_and_reports_of_a_command(self):
        (self.home / "s.yaml").write_text(json.dumps(self.scenario))
        command = ["--quiet", "100ms", "--", sys.executable, "-B", os.path.abspath(copier.__file__)]
        story = self.reckon(1, "explore", "s.yaml", "--json", "r.json", "--junit", "r.xml", "--log", "l", *command)
        self.assertIn("printed: ", story)
        self.assert_clean(story)
        for name in ("r.json", "r.xml"):
            self.assert_clean(contents(self.home / name))
            self.assertEqual(stat.S_IMODE((self.home / name).stat().st_mode), 0o600)
        self.assert_clean(self.reckon(0, "log", "l"))
        self.reckon(0, "export", "l", "l.reckon")
        self.assert_clean(contents(self.home / "l.reckon"))
        # This runs on the exported scenario.
        again = self.reckon(1, "replay", "l.reckon", "--tries", "1", *command)
        self.assertIn("1 of 1 tries reproduced", again)
        self.assert_clean(again)

    def test_an_export_is_still_a_regression_test(self):
        finding = self.finding()
        self.assertIn("stand-ins", self.reckon(0, "export", finding["log"], "f.reckon"))
        self.assert_clean(contents(self.home / "f.reckon"))
        self.reckon(0, "verify", "f.reckon")
        self.assert_clean(self.reckon(0, "log", "f.reckon", "--patch", "--show-secrets"))
        for guided in (False, True):
            report = self.drive(replay="f.reckon", guided=guided)["report"]
            self.assertEqual(report["divergence"], "")
            self.assertEqual(report["findings"][0]["name"], finding["name"])
        self.assertTrue(self.drive(fixed=True, replay="f.reckon", guided=True)["ok"])
        self.assertNotEqual(self.drive(fixed=True, replay="f.reckon")["report"]["divergence"], "")

        self.reckon(0, "export", finding["log"], "whole.reckon", "--show-secrets")
        digests = [self.reckon(0, "verify", log).splitlines()[-2:] for log in (finding["log"], "whole.reckon")]
        self.assertEqual(*digests)

    def test_a_replay_that_differs(self):
        log = self.finding()["log"]
        self.values["plain"] = self.canaries.word()
        self.assertNotEqual(self.drive(replay=log)["report"]["divergence"], "")
        self.assertNotEqual(self.drive(fixed=True, replay=log)["report"]["divergence"], "")

    def test_following_a_log_hides_a_secret_that_comes_later(self):
        value = self.values["plain"]
        with serve(self.home / "l") as served:
            served.ask("POST", f"{copier.CORE}/configmaps", named("ConfigMap", "app", data={value: "a key"}))
            words = [RECKON, "log", "l", "--follow", "--writes"]
            with subprocess.Popen(words, stdout=subprocess.PIPE, **self.place) as follower:
                try:
                    next(line for line in follower.stdout if "default/app" in line)
                    served.ask("POST", f"{copier.CORE}/secrets", self.scenario["objects"][1])
                    served.ask("PATCH", f"{copier.CORE}/configmaps/app", {"data": {value: None, "dsn": f"u:{value}@"}})
                    line = next(line for line in follower.stdout if "default/app" in line)
                finally:
                    follower.kill()
        self.assertIn("data.(hidden) removed", line)
        self.assertIn('data.dsn = "u:(hidden)@"', line)

    def malformed(self):
        word = self.canaries.word
        pin = self.canaries.word("123456789", 9)
        yield {"stringData": {"pin": int(pin)}}
        yield {"stringData": word()}
        yield {"stringData": [word()]}
        yield {"stringData": {"a": {"b": word()}}}
        yield {"stringData": {f"password:{word()}": None}}
        yield {"stringdata": {"a": word()}}
        yield {"data": [{"a": word()}]}
        yield {"data": {"a": f"{word()}!"}}
        yield {"type": {"stringData": {"a": word()}}}
        yield {"spec": {"data": {"a": base64.b64encode(word().encode()).decode()}}}
        yield {"metadata": {"name": "s", "stringData": {"a": word()}}}
        yield {"metadata": {"name": "s", "labels": {"stringData": {"a": word()}}}}
        yield {"metadata": {"name": "s", "labels": {"stringData": None, "a": f"{word()} !"}}}
        yield {"metadata": {"name": {"stringData": {"a": word()}}}}

    def test_a_malformed_secret(self):
        for members in self.malformed():
            secret = named("Secret", "s") | members
            with self.subTest(secret=secret):
                self.assert_clean(self.run_reckon("apply", "l", "-f", "-", stdin=json.dumps(secret))[1])
                login = self.scenario["objects"][1]
                for scenario in ({"objects": [login, secret]}, {"objects": [login], "steps": [{"apply": secret}]}):
                    self.drive(fixed=True, scenarioText=json.dumps(scenario))
                with serve(self.home / "l") as served:
                    served.ask("POST", f"{copier.CORE}/secrets?fieldValidation=Strict", secret)
        self.assertIn("could not", self.reckon(0, "log", "l"))
        self.reckon(0, "export", "l", "l.reckon")
        self.assert_clean(contents(self.home / "l.reckon"))
        for form in (["--patch"], ["-o", "json"]):
            self.assert_clean(self.reckon(0, "log", "l", *form))

    def test_a_value_that_is_no_yaml(self):
        for value in ("*{}", "!!int {}", "@{}", '"{}', "{}: b: c"):
            text = f"apiVersion: v1\nkind: Secret\nstringData:\n  a: {value.format(self.canaries.word())}\n"
            self.assert_clean(self.reckon(1, "apply", "l", "-f", "-", stdin=text))

    def test_apply_hides_what_it_says_of_a_copy(self):
        self.reckon(0, "apply", "l", "-f", "-", stdin=json.dumps(self.scenario["objects"][1]))
        copy = named("ConfigMap", "c")
        copy["metadata"]["labels"] = {"url": self.values["url"]}
        text = self.reckon(1, "apply", "l", "-f", "-", stdin=json.dumps(copy))
        self.assertIn('Invalid value: "(hidden)"', text)


if __name__ == "__main__":
    unittest.main()
