"""`reckon import`, and what the reading commands say of the log that it makes."""

import base64
import gzip
import json
import random
import stat
import unittest
from pathlib import Path

from audit_log import OPERATOR, AuditLog, at_metadata_level, lines, merged, named
from served import reckon, scratch, serve

MARK = "reckon/unknown"


def cloud_logging(event):
    reference, status = event["objectRef"], event["responseStatus"]
    group = reference["apiGroup"] or "core"
    place = ["namespaces", reference["namespace"]] if "namespace" in reference else []
    part = [reference["subresource"]] if "subresource" in reference else []
    payload = {
        "@type": "type.googleapis.com/google.cloud.audit.AuditLog",
        "serviceName": "k8s.io",
        "methodName": ".".join(["io.k8s", group, reference["apiVersion"], reference["resource"], *part, event["verb"]]),
        "resourceName": "/".join(
            [group, reference["apiVersion"], *place, reference["resource"], reference["name"], *part]
        ),
        "authenticationInfo": {"principalEmail": event["user"]["username"]},
        "requestMetadata": {"callerSuppliedUserAgent": event["userAgent"]},
        "status": {"code": 10 if status["code"] == 409 else 0},
    }
    for key in ("request", "response"):
        if body := event.get(f"{key}Object"):
            payload[key] = {"@type": "x", **json.loads(json.dumps(body), parse_int=float)}
    operation = {"id": event["auditID"], "first": True, "last": True}
    return {"protoPayload": payload, "timestamp": event["stageTimestamp"], "operation": operation}


class ImportTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(scratch()))
        self.audit = AuditLog()
        self.count = 0

    def imported(self, *files, status=0, flags=()):
        """Each file is text, bytes or a list of events; by default there is one, with all events."""
        self.count += 1
        directory = self.home / f"audit{self.count}"
        directory.mkdir()
        for number, content in enumerate(files or [self.audit.events]):
            text = lines(content) if isinstance(content, list) else content
            (directory / f"{number}.log").write_bytes(text if isinstance(text, bytes) else text.encode())
        self.log = self.home / f"log{self.count}"
        done = reckon("import", self.log, "--audit", directory, *flags)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def read(self, command, *words, status=0):
        done = reckon(command, self.log, *words)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def objects(self, kind, *words):
        done = reckon("get", self.log, kind, "-A", "-o", "json", "--show-secrets", *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)["items"]

    def timeline(self):
        events = map(json.loads, reckon("log", self.log, "-o", "json").stdout.splitlines())
        return [(each["actor"], each["type"], each.get("key"), each.get("resourceVersion")) for each in events]

    def story(self):
        audit = self.audit
        audit.create(named("Namespace", "shop"))
        self.first = audit.create(named("Widget", "w", spec={"size": 1, "note": 'ü "{["'}))
        self.second = audit.patch(self.first, {"metadata": {"finalizers": ["example.com/f"]}}, user=OPERATOR)
        self.extra = audit.create(named("ConfigMap", "extra"), user=OPERATOR)
        audit.refuse("update", self.first, 409, "Conflict", "the object has been modified", sent=self.first)
        audit.delete(self.extra)
        self.last = audit.delete(self.second)

    def test_it_has_the_real_users_times_and_versions(self):
        self.story()
        self.assertIn("holds 7 requests", self.imported())
        self.assertEqual(stat.S_IMODE(self.log.stat().st_mode), 0o700)
        self.assertEqual(sorted(each.name for each in self.log.iterdir()), ["HEAD", "events"])
        self.assertEqual(self.objects("widgets"), [self.last])
        self.assertEqual(self.objects("widget", "--at", "1002"), [self.first])
        self.assertEqual(self.objects("widgets", "--at", "1001"), [])
        self.assertEqual(self.objects("cm", "--at", "1004"), [self.extra])
        self.assertEqual(self.objects("cm", "--at", "1005"), [])
        self.assertIn("the log ends at 1006", self.read("get", "cm", "--at", "1007", status=1))
        self.assertRegex(
            self.read("log", "--actor", "widget-operator"), rf"@4 +1003 +05:06:03.000  {OPERATOR} patched Widget"
        )
        self.assertRegex(self.read("log", "cm"), r"@7 +\? .* alice +deleted ConfigMap shop/extra")
        self.assertIn(f"example.com/f holds it; {OPERATOR} added it (@4)", self.read("why", "widget/w"))
        self.assertRegex(self.read("blame", "widget/w"), r"@3 +1002 +alice +size: 1")
        self.assertIn("It first holds at rv 1003", self.read("bisect", "has(object.metadata.finalizers)"))
        self.assertIn("ConfigMap shop/extra created", self.read("diff", "1003", "1004"))
        self.assertRegex(self.read("status"), "Widget +w +Terminating")
        self.assertRegex(self.read("show", "@6"), r"(?s)STALE.*@4 ")
        self.read("report", self.home / "page.html")

    def test_an_export_and_a_fork_keep_the_history(self):
        self.story()
        self.imported()
        digests = self.read("verify")
        self.read("export", self.home / "file")
        self.assertEqual(reckon("verify", self.home / "file").stdout, digests)
        self.assertIn("rv 1003", self.read("fork", self.home / "fork", "--at", "1003"))
        with serve(self.home / "fork") as served:
            _, made = served.ask("POST", "/api/v1/namespaces/shop/configmaps", {"metadata": {"name": "later"}})
        self.assertEqual(made["metadata"]["resourceVersion"], "1004")

    def test_every_form_of_file_gives_the_same_log(self):
        self.story()
        self.imported()
        expected = self.timeline()
        events = self.audit.events
        received = [
            each | {"stage": "RequestReceived", "responseStatus": None, "responseObject": None} for each in events
        ]
        messages = [{"timestamp": 1, "message": json.dumps(each)} for each in events]
        batch = {"messageType": "DATA_MESSAGE", "logStream": "kube-apiserver-audit-1", "logEvents": messages}
        control = {"messageType": "CONTROL_MESSAGE", "logEvents": [{"message": "CWL CONTROL MESSAGE: Checking"}]}
        packed = base64.b64encode(gzip.compress(json.dumps(batch).encode())).decode()
        other = {"logStreamName": "authenticator-1", "message": "level=info"}
        entries = [cloud_logging(each) for each in reversed(events)]
        forms = {
            "gzip": [gzip.compress(lines(events[:3]).encode()) + gzip.compress(lines(events[3:]).encode())],
            "rotated, with an overlap": [events[3:], gzip.compress(lines(events[:5]).encode())],
            "shuffled": [random.Random(1).sample(events, len(events))],
            "every stage": [received + events],
            "from Windows": ["\ufeff" + lines(events).replace("\n", "\r\n\r\n")],
            "numbers with a point": [[json.loads(json.dumps(each), parse_int=float) for each in events]],
            "indented": ["\n".join(json.dumps(each, indent=2) for each in events)],
            "a webhook's list": [json.dumps({"kind": "EventList", "items": events, "metadata": {}})],
            "gcloud": [json.dumps([*entries, {"protoPayload": {"serviceName": "compute.googleapis.com"}}], indent=2)],
            "a sink": [entries],
            "entries.list": [json.dumps({"entries": entries, "nextPageToken": "x"}, indent=2)],
            "filter-log-events": [json.dumps({"events": [other, *messages], "searchedLogStreams": []}, indent=4)],
            "Firehose": [gzip.compress((json.dumps(control) + json.dumps(batch)).encode())],
            "Lambda": [json.dumps({"awslogs": {"data": packed}})],
            "Kinesis": [json.dumps({"Records": [{"Data": packed}]})],
            "an export to S3": ["".join(f"2025-03-04T05:06:07.000Z {each['message']}\n" for each in messages)],
            "Logs Insights": [
                json.dumps(
                    {
                        "results": [
                            [{"field": "@ptr", "value": "x"}, {"field": "@message", "value": each["message"]}]
                            for each in messages
                        ]
                    }
                )
            ],
        }
        for name, files in forms.items():
            with self.subTest(name):
                self.imported(*files)
                self.assertEqual(self.timeline(), expected)
                self.assertEqual(json.dumps(self.objects("widgets")), json.dumps([self.last], sort_keys=True))

    def test_versions_decide_the_order_where_clocks_differ(self):
        stored = self.audit.create(named("ConfigMap", "a", data={"n": "0"}))
        states = [stored := self.audit.patch(stored, {"data": {"n": str(n)}}) for n in range(1, 20)]
        self.audit.delete(stored)
        for event in self.audit.events[::2]:
            for key in ("requestReceivedTimestamp", "stageTimestamp"):
                event[key] = (
                    event[key].replace("05:06:0", "05:05:5").replace("05:06:1", "05:06:0").replace("05:06:2", "05:06:1")
                )
        self.imported(self.audit.events[::2], self.audit.events[1::2])
        self.assertEqual([each[3] for each in self.timeline()], [None, *range(1001, 1021), None])
        self.assertEqual(self.objects("cm", "--at", "1011"), [states[9]])
        self.assertEqual(self.objects("cm"), [])

    def test_a_bad_line_is_named_and_the_rest_is_kept(self):
        self.story()
        good = lines(self.audit.events).splitlines()
        huge = json.dumps({"verb": "get", "padding": "x" * (33 << 20)})
        bad = [good[0][:60], good[0][:-1], "plain text", '{"verb": get}', '{"a": 1}', '{"verb": "get"}', huge]
        text = self.imported("".join(f"{one}\n{other}\n" for one, other in zip(bad, good, strict=True)), status=1)
        causes = ["cut short", "cut short", "not a JSON object", "not valid JSON", "no verb", "no time", "than 32 MiB"]
        for number, cause in enumerate(causes):
            self.assertRegex(text, rf"0\.log:{2 * number + 1}: .*{cause}")
        self.assertEqual(text.count("error: "), len(causes))
        self.assertEqual(self.objects("widgets"), [self.last])
        self.assertIn("entries that could not be read: 7", self.read("log"))

    def test_a_line_that_lacks_its_start_is_named_once(self):
        self.story()
        text = self.imported('{"a": 1} {"b": 2} {"c": 3}\n' + lines(self.audit.events), status=1)
        self.assertEqual(text.count("error: "), 1)

    def test_a_gzip_file_that_is_cut_short_keeps_its_start(self):
        self.story()
        text = self.imported(gzip.compress(lines(self.audit.events).encode())[:-60], status=1)
        self.assertIn("unexpected end of file", text)
        self.assertEqual(self.objects("widgets", "--at", "1002"), [self.first])

    def test_no_log_is_made_of_nothing_and_none_is_replaced(self):
        self.assertIn("there is no request", self.imported("a: b\n", status=1))
        self.assertEqual([each.name for each in self.home.iterdir()], ["audit1"])
        self.assertIn("No such file", self.read("import", "--audit", self.home / "absent", status=1))
        self.story()
        self.imported()
        self.assertIn("already exists", self.read("import", "--audit", self.home / "audit2", status=1))

    def test_what_only_metadata_tells_is_marked_as_unknown(self):
        audit = self.audit
        first = audit.create(named("ConfigMap", "a", data={"x": "1", "y": "1"}))
        second = audit.patch(first, {"data": {"x": "2"}}, user="bob")
        third = audit.patch(second, {"data": {"y": "2"}})
        audit.create(named("Secret", "s"))
        audit.delete(audit.create(named("Secret", "gone")))
        audit.delete(audit.create(named("Secret", "held", {"finalizers": ["a/b"]})))
        audit.create(named("Pod", "generated"))
        del audit.events[-1]["objectRef"]["name"]
        events = [each if number in (0, 2) else at_metadata_level(each) for number, each in enumerate(audit.events)]
        self.assertIn("Writes whose result is unknown: 6", self.imported(events))
        (stale,) = self.objects("cm", "--at", "@3")
        self.assertIn("not recorded", stale["metadata"].pop("annotations")[MARK])
        self.assertEqual(stale, first)
        self.assertEqual(self.objects("cm"), [third])
        self.assertRegex(self.read("blame", "cm/a"), r'alice or earlier +x: "2"')
        marks = {each["metadata"]["name"]: each["metadata"]["annotations"][MARK] for each in self.objects("secrets")}
        self.assertEqual(
            marks,
            {"s": "only its name was recorded", "held": "it was deleted, and whether it has gone was not recorded"},
        )
        self.assertRegex(self.read("get", "secret/s", "-n", "shop"), r"(?s)s +<unknown>.*Partly unknown: s")
        self.assertRegex(self.read("status"), "Secret +s +Unknown +only its name")
        self.assertRegex(
            self.read("log"), "(?s)bob +patched ConfigMap shop/a; the result is unknown.*its name is unknown"
        )

    def test_a_late_start_claims_no_creation(self):
        owner = {"apiVersion": "v1", "kind": "Pod", "name": "unseen", "uid": "u"}
        stored = self.audit.create(named("ConfigMap", "a", {"ownerReferences": [owner]}, data={"x": "1"}))
        self.audit.patch(stored, {"data": {"y": "1"}}, user="bob")
        self.audit.delete(named("ConfigMap", "old", {"uid": "old"}))
        self.imported(self.audit.events[1:])
        self.assertIn("patched ConfigMap shop/a, which is first seen here", self.read("log"))
        why = self.read("why", "cm/a")
        self.assertIn("who created it is unknown", why)
        self.assertNotIn("owner reference", why)
        self.assertIn("alice deleted it", self.read("why", "cm/old"))
        self.assertIn("only the objects that", self.read("get", "pods"))

    def test_a_gap_is_told(self):
        quiet = self.audit.create(named("ConfigMap", "quiet"))
        stored = self.audit.create(named("ConfigMap", "a"))
        for number in range(30):
            stored = self.audit.patch(stored, {"data": {f"k{number}": "v"}})
        self.assertNotIn("Gap", self.imported())
        self.assertIn("Gaps in the audit log: 1", self.imported(self.audit.events[:5], self.audit.events[25:]))
        self.assertIn("GAP: the audit log lacks writes between rv 1005 and 1026", self.read("log", "cm/quiet"))
        self.assertIn("has a gap at @7", self.read("get", "cm", "-A"))
        self.assertNotIn("gap", self.read("get", "cm", "-A", "--at", "1005"))
        self.assertIn("no write with rv 1010", self.read("get", "cm", "-A", "--at", "1010"))
        self.assertIn("in which it may have changed", self.read("why", "cm/quiet"))
        self.assertRegex(self.read("blame", "cm/a"), "alice or earlier +k10:")
        self.assertEqual(self.objects("cm"), [stored, quiet])

    def test_a_write_with_no_answer_is_told(self):
        self.story()
        self.audit.events[-1] |= {"stage": "RequestReceived", "responseStatus": None, "responseObject": None}
        self.imported()
        self.assertIn("asked to delete Widget shop/w, and the answer is unknown", self.read("log"))

    def test_a_dump_gives_the_starting_state(self):
        audit = self.audit
        still = audit.create(named("Widget", "still"))
        first = audit.create(named("ConfigMap", "a", data={"x": "1"}))
        audit.create(named("Namespace", "later"))
        second = audit.patch(first, {"data": {"y": "1"}}, user="bob")
        unlogged = audit.numbered(named("ConfigMap", "unlogged"))
        audit.create(named("Namespace", "last"))
        dump = self.home / "dump.yaml"
        dump.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": [unlogged, first, still]}))
        self.imported(audit.events[2:], flags=["--state", dump])
        self.assertEqual(self.objects("widgets,cm", "--at", "1003"), [still, first])
        self.assertEqual(self.objects("cm"), [second, unlogged])
        self.assertRegex(self.read("blame", "cm/a"), r'(?s)unrecorded +x: "1".* bob +"?y"?: "1"')

    def test_answers_that_are_no_whole_object(self):
        audit = self.audit
        web = audit.create(named("Deployment", "web", {"generation": 1}, spec={"replicas": 1}))
        scale = {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": web["metadata"], "spec": {}}
        audit.add("patch", web, audit.numbered(scale), subresource="scale")
        partial = {"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata"}
        patch = {"metadata": {"labels": {"a": "b"}}}
        partial = audit.numbered(merged(partial | {"metadata": web["metadata"] | {"generation": 2}}, patch))
        audit.add("patch", web, partial, sent=patch)
        audit.add("patch", web, merged(web, {"spec": {"replicas": 9}}), query="dryRun=All")
        token = {"kind": "TokenRequest", "apiVersion": "authentication.k8s.io/v1", "status": {"token": "t0ps3cret"}}
        audit.add("create", named("ServiceAccount", "a"), token, code=201, subresource="token", sent=token)
        items = [
            audit.create(named("ConfigMap", "free")),
            audit.create(named("ConfigMap", "held", {"finalizers": ["a/b"]})),
        ]
        bare = [{"metadata": each["metadata"]} for each in items]
        audit.add("deletecollection", items[0], {"apiVersion": "v1", "kind": "ConfigMapList", "items": bare})
        audit.add("get", items[0], items[0])
        self.imported()
        self.assertEqual(self.objects("deploy"), [web | {"metadata": partial["metadata"], "spec": {"replicas": 0}}])
        (held,) = self.objects("cm")
        self.assertEqual(
            (held["metadata"]["name"], held["metadata"]["deletionTimestamp"]), ("held", "2025-03-04T05:06:08Z")
        )
        self.assertNotIn("t0ps3cret", self.read("log", "-o", "json", "--show-secrets"))

    def test_events_may_have_a_store_of_their_own_and_expire(self):
        audit = self.audit
        first = audit.create(named("ConfigMap", "a"))
        audit.create(named("Event", "e"))
        audit.events[-1]["responseObject"]["metadata"]["resourceVersion"] = "900000"
        second = audit.patch(first, {"data": {"a": "b"}})
        audit.idle(3700)
        self.imported()
        self.assertEqual(self.objects("cm", "--at", "1003"), [second])
        self.assertEqual((len(self.objects("events", "--at", "1003")), self.objects("events")), (1, []))

    def test_programs_that_share_a_user_are_told_apart(self):
        agents = ["kubectl/v1", "kube-controller-manager/v1.34.3 (linux/amd64) kubernetes/df11db1/job-controller"]
        for number, agent in enumerate(agents):
            self.audit.create(named("ConfigMap", str(number)), user="admin", query="fieldManager=kubectl-create")
            self.audit.events[-1]["userAgent"] = agent
        self.audit.create(named("ConfigMap", "c"), user="root")
        self.audit.events[-1]["impersonatedUser"] = {"username": "bob"}
        self.imported()
        actors = [each[0] for each in self.timeline()[1:]]
        self.assertEqual(actors, ["admin (kubectl)", "admin (kube-controller-manager) as job-controller", "bob"])
        self.assertEqual(self.read("log", "--actor", "admin").count("created"), 2)
        self.assertIn("impersonated by root", self.read("log", "--actor", "bob"))


if __name__ == "__main__":
    unittest.main()
