"""Admission and conversion webhooks over real TLS.

Starts `reckon serve`. With WEBHOOKS_KUBECONFIG set it uses that server instead, which is how the
expectations are checked against Kubernetes.
"""

import base64
import json
import os
import secrets
import threading
import time
import unittest
from pathlib import Path

from certificates import issue
from harness import Api, WebhookServer
from served import scratch, serve

ADMISSION = "/apis/admissionregistration.k8s.io/v1"
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
ALLOW = {"allowed": True}


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.02)


def patching(*operations):
    return {
        **ALLOW,
        "patchType": "JSONPatch",
        "patch": base64.b64encode(json.dumps(operations).encode()).decode(),
    }


def adding(path, value):
    return patching({"op": "add", "path": path, "value": value})


def rule(resources, group="", version="v1", operations=("*",), **more):
    return {
        "apiGroups": [group],
        "apiVersions": [version],
        "resources": resources,
        "operations": operations,
        **more,
    }


def convert(request):
    """v1 has spec.size, and v2 calls it spec.width."""
    version = request["desiredAPIVersion"]
    old, new = ("size", "width") if version.endswith("v2") else ("width", "size")
    objects = [{**each, "apiVersion": version, "spec": {new: each["spec"][old]}} for each in request["objects"]]
    return {"result": {"status": "Success"}, "convertedObjects": objects}


class WebhooksTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.directory = Path(cls.enterClassContext(scratch()))
        kubeconfig = os.environ.get("WEBHOOKS_KUBECONFIG") or cls.enterClassContext(serve()).kubeconfig
        cls.api = Api(Path(kubeconfig))
        cls.hooks = WebhookServer(cls.directory)
        cls.addClassCleanup(cls.hooks.close)

    def setUp(self):
        self.ns = "t" + secrets.token_hex(6)
        self.group = f"{self.ns}.example.com"
        self.maps = f"/api/v1/namespaces/{self.ns}/configmaps"
        self.ok("POST", "/api/v1/namespaces", {"metadata": {"name": self.ns}})

    def ok(self, method, path, body=None):
        answer = self.api.send(method, path, body)
        self.assertLess(answer.code, 300, answer.body)
        return answer.body

    def create(self, name="a", query="", **metadata):
        return self.api.send(
            "POST",
            self.maps + query,
            {"metadata": {"name": name, **metadata}, "data": {"k": "v"}},
        )

    def hook(self, handler, **fields):
        return {
            "clientConfig": self.hooks.client_config(handler),
            "rules": [rule(["configmaps"])],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.ns}},
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            **fields,
        }

    def install(self, kind, *hooks):
        """Names the hooks h0.example.com and so on, and waits until one more, on Secrets, is in force."""
        probe = self.hook(lambda _: {"allowed": False}, rules=[rule(["secrets"])])
        named = [{**hook, "name": f"h{index}.example.com"} for index, hook in enumerate([*hooks, probe])]
        path = f"{ADMISSION}/{kind}webhookconfigurations"
        self.ok("POST", path, {"metadata": {"name": self.ns}, "webhooks": named})
        self.addCleanup(self.ok, "DELETE", f"{path}/{self.ns}")
        secret = (
            f"/api/v1/namespaces/{self.ns}/secrets?dryRun=All",
            {"metadata": {"name": "probe"}},
        )
        wait_for(lambda: self.api.send("POST", *secret).code == 400)

    def recorder(self, seen, response=ALLOW):
        return lambda request: seen.append(request) or response

    def define(self, converter=None):
        def version(name, field):
            spec = {"type": "object", "properties": {field: {"type": "integer"}}}
            schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
            scale = {
                "specReplicasPath": f".spec.{field}",
                "statusReplicasPath": ".status.replicas",
            }
            return {
                "name": name,
                "served": True,
                "storage": name == "v1",
                "schema": schema,
                "subresources": {"scale": scale},
            }

        webhook = {
            "conversionReviewVersions": ["v1"],
            "clientConfig": self.hooks.client_config(converter or convert),
        }
        spec = {
            "group": self.group,
            "scope": "Namespaced",
            "names": {"plural": "widgets", "kind": "Widget"},
            "versions": [version("v1", "size"), version("v2", "width")],
            "conversion": {"strategy": "Webhook", "webhook": webhook},
        }
        self.ok(
            "POST",
            DEFINITIONS,
            {"metadata": {"name": f"widgets.{self.group}"}, "spec": spec},
        )
        wait_for(lambda: self.api.send("GET", self.widgets("v1")).code == 200)

    def widgets(self, version):
        return f"/apis/{self.group}/{version}/namespaces/{self.ns}/widgets"

    def widget(self, version, **spec):
        return {
            "apiVersion": f"{self.group}/{version}",
            "kind": "Widget",
            "metadata": {"name": "a"},
            "spec": spec,
        }

    def assert_refused(self, answer, code, message):
        self.assertEqual((answer.code, answer.body.get("message")), (code, message))

    def test_a_review_describes_the_request(self):
        seen = []
        self.install(
            "validating",
            self.hook(self.recorder(seen), admissionReviewVersions=["v9", "v1beta1", "v1"]),
        )
        self.create(query="?fieldManager=me&dryRun=All")
        created = self.create().body
        self.ok("PATCH", f"{self.maps}/a", {"data": {"k": "w"}})
        self.ok("DELETE", f"{self.maps}/a", {"propagationPolicy": "Background"})

        first, _, update, delete = seen
        self.assertIn("system:masters", first.pop("userInfo")["groups"])
        self.assertRegex(first.pop("uid"), "^[0-9a-f-]{36}$")
        self.assertEqual(first.pop("object")["data"], {"k": "v"})
        kind = {"group": "", "version": "v1", "kind": "ConfigMap"}
        resource = {"group": "", "version": "v1", "resource": "configmaps"}
        options = {
            "apiVersion": "meta.k8s.io/v1",
            "kind": "CreateOptions",
            "dryRun": ["All"],
            "fieldManager": "me",
        }
        expected = {
            "kind": kind,
            "requestKind": kind,
            "resource": resource,
            "requestResource": resource,
        }
        expected |= {
            "name": "a",
            "namespace": self.ns,
            "operation": "CREATE",
            "oldObject": None,
            "dryRun": True,
        }
        self.assertEqual(
            first,
            expected | {"options": options, "reviewVersion": "admission.k8s.io/v1beta1"},
        )
        self.assertEqual(
            (update["operation"], update["options"]["kind"]),
            ("UPDATE", "UpdateOptions"),
        )
        self.assertEqual((update["oldObject"], update["object"]["data"]), (created, {"k": "w"}))
        self.assertEqual((delete["object"], delete["oldObject"]["data"]), (None, {"k": "w"}))
        self.assertEqual(
            delete["options"],
            {
                "apiVersion": "meta.k8s.io/v1",
                "kind": "DeleteOptions",
                "propagationPolicy": "Background",
            },
        )

    def test_a_refusal_keeps_its_status_and_every_warning(self):
        status = {
            "code": 403,
            "reason": "Forbidden",
            "message": "no",
            "details": {"name": "x"},
        }
        responses = {
            "full": {"status": status},
            "reason": {"status": {"code": 200, "reason": "Why"}},
            "bare": {},
        }
        self.install(
            "validating",
            self.hook(
                lambda request: {
                    "allowed": False,
                    "warnings": ["one"],
                    **responses[request["name"]],
                }
            ),
            self.hook(lambda _: {**ALLOW, "warnings": ["two"]}),
        )
        denied = 'admission webhook "h0.example.com" denied the request'
        answer = self.create("full")
        failure = {
            "apiVersion": "v1",
            "kind": "Status",
            "metadata": {},
            "status": "Failure",
        }
        self.assertEqual(answer.body, failure | status | {"message": f"{denied}: no"})
        self.assertEqual(sorted(answer.warnings), ['299 - "one"', '299 - "two"'])
        self.assert_refused(self.create("reason"), 400, f"{denied}: Why")
        self.assert_refused(self.create("bare"), 400, f"{denied} without explanation")

    def test_a_webhook_that_asks_is_called_again_after_a_later_change(self):
        def counting(key):
            return lambda request: adding(f"/data/{key}", request["object"]["data"].get(key, "") + "x")

        again = {"reinvocationPolicy": "IfNeeded"}
        self.install(
            "mutating",
            self.hook(counting("once")),
            self.hook(counting("twice"), **again),
            self.hook(lambda _: adding("/data/last", "x"), **again),
            self.hook(lambda _: adding("/unknown", "dropped")),
        )
        answer = self.create()
        self.assertEqual(answer.body["data"], {"k": "v", "once": "x", "twice": "xx", "last": "x"})
        self.assertEqual((answer.warnings, "unknown" in answer.body), ([], False))

    def test_a_bad_answer_is_an_internal_error(self):
        responses = {
            "uid": {**ALLOW, "uid": "other"},
            "untyped": {**ALLOW, "patch": "W10="},
            "missing": adding("/a/b", 1),
            "mistyped": adding("/data/k", 1),
            "kept": ALLOW,
        }
        self.install(
            "mutating",
            self.hook(lambda r: responses[r["name"]] if r["object"] else adding("/a", 1)),
        )
        invalid = (
            'Internal error occurred: failed calling webhook "h0.example.com": received invalid webhook response: '
        )
        self.assertRegex(
            self.create("uid").body["message"],
            f'^{invalid}expected response.uid="[^"]+", got "other"$',
        )
        self.assert_refused(
            self.create("untyped"),
            500,
            invalid + "webhook returned response.patch but not response.patchType",
        )
        self.assert_refused(
            self.create("missing"),
            500,
            'Internal error occurred: add operation does not apply: doc is missing path: "/a/b": missing value',
        )
        self.assert_refused(
            self.create("mistyped"),
            500,
            "Internal error occurred: json: cannot unmarshal number into Go struct field ConfigMap.data of type string",
        )
        self.create("kept")
        self.assert_refused(
            self.api.send("DELETE", f"{self.maps}/kept"),
            500,
            'Internal error occurred: admission webhook "h0.example.com" attempted to modify the object, '
            "which is not supported for this operation",
        )

    def test_the_failure_policy_decides_after_an_error_a_timeout_or_a_strange_certificate(
        self,
    ):
        released = threading.Event()
        self.addCleanup(released.set)
        stranger = issue(self.directory / "stranger", "/CN=stranger").certificate
        faults = {
            "error": self.hook(lambda _: 500),
            "slow": self.hook(lambda _: released.wait(20) and ALLOW, timeoutSeconds=1),
            "strange": self.hook(None, clientConfig=self.hooks.client_config(lambda _: ALLOW, stranger)),
        }
        hooks = [
            {
                **hook,
                "failurePolicy": policy,
                "objectSelector": {"matchLabels": {fault: policy}},
            }
            for fault, hook in faults.items()
            for policy in ("Fail", "Ignore")
        ]
        self.install("validating", *hooks)
        for index, fault in enumerate(faults):
            refusal = self.create(fault, labels={fault: "Fail"}).body
            self.assertEqual(refusal["reason"], "InternalError")
            self.assertIn(
                f'failed calling webhook "h{2 * index}.example.com": failed to call webhook: ',
                refusal["message"],
            )
            self.assertEqual(self.create(fault, labels={fault: "Ignore"}).code, 201)

    def test_match_conditions_choose_the_requests(self):
        conditions = [
            {"name": "tier", "expression": "object.metadata.labels.tier == 'web'"},
            {
                "name": "named",
                "expression": "request.name != 'skipped' && oldObject == null",
            },
        ]
        self.install(
            "validating",
            self.hook(lambda _: {"allowed": False}, matchConditions=conditions),
        )
        self.assertEqual(self.create("web", labels={"tier": "web"}).code, 400)
        self.assertEqual(self.create("db", labels={"tier": "db"}).code, 201)
        self.assertEqual(self.create("skipped").code, 201)
        self.assert_refused(
            self.create("bare"),
            403,
            "configmaps \"bare\" is forbidden: expression 'object.metadata.labels.tier == 'web'' "
            "resulted in error: no such key: labels",
        )

    def test_a_webhook_may_call_back_into_the_api(self):
        def interfering(request):
            if request["name"] == "a" and request["operation"] == "CREATE":
                return adding("/data/uid", self.create("b").body["metadata"]["uid"])
            if request["object"]["data"]["k"] == "w" and "other" not in request["object"]["data"]:
                self.api.send("PATCH", f"{self.maps}/a", {"data": {"other": "x"}})
            return ALLOW

        self.install("mutating", self.hook(interfering))
        uid = self.create().body["data"]["uid"]
        self.assertEqual(uid, self.ok("GET", f"{self.maps}/b")["metadata"]["uid"])
        # The patch is overtaken while the webhook holds it, and is applied again.
        self.assertEqual(
            self.ok("PATCH", f"{self.maps}/a", {"data": {"k": "w"}})["data"],
            {"k": "w", "other": "x", "uid": uid},
        )

    def test_an_equivalent_webhook_sees_and_patches_its_own_version(self):
        self.define()
        exact, scales = [], []
        doubling = self.hook(
            lambda request: adding("/spec/size", request["object"]["spec"]["size"] * 2),
            rules=[rule(["widgets"], self.group)],
        )
        self.install(
            "mutating",
            doubling,
            self.hook(self.recorder(exact), rules=doubling["rules"], matchPolicy="Exact"),
            self.hook(
                self.recorder(scales, adding("/spec/replicas", 7)),
                rules=[rule(["*/scale"], self.group)],
            ),
        )
        self.assertEqual(
            self.ok("POST", self.widgets("v2"), self.widget("v2", width=2))["spec"],
            {"width": 4},
        )
        self.ok("PATCH", self.widgets("v2") + "/a/scale", {"spec": {"replicas": 1}})
        self.assertEqual(self.ok("GET", self.widgets("v1") + "/a")["spec"], {"size": 7})
        self.assertEqual(exact, [])
        self.assertEqual(
            scales[0]["kind"],
            {"group": "autoscaling", "version": "v1", "kind": "Scale"},
        )
        self.assertEqual(
            [scales[0][key]["version"] for key in ("resource", "requestResource")],
            ["v1", "v2"],
        )

    def test_a_webhook_sees_the_body_of_an_eviction(self):
        seen = []
        refusing = self.recorder(seen, {"allowed": False})
        self.install("validating", self.hook(refusing, rules=[rule(["pods/eviction"])]))
        pods = f"/api/v1/namespaces/{self.ns}/pods"
        self.ok(
            "POST",
            pods,
            {
                "metadata": {"name": "a"},
                "spec": {"containers": [{"name": "c", "image": "i"}]},
            },
        )
        eviction = {
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": "a"},
        }
        self.assertEqual(self.api.send("POST", f"{pods}/a/eviction", eviction).code, 400)
        (request,) = seen
        self.assertEqual(request["kind"], {"group": "policy", "version": "v1", "kind": "Eviction"})
        self.assertEqual(
            (request["operation"], request["name"], request["object"]["kind"]),
            ("CREATE", "a", "Eviction"),
        )

    def test_a_warning_that_would_break_its_header_is_dropped(self):
        warnings = ["a\r\nX-Other: b", 'say "c"', 'say "c"', ""]
        self.install("validating", self.hook(lambda _: {**ALLOW, "warnings": warnings}))
        self.assertEqual(self.create().warnings, [r'299 - "say \"c\""'])

    def test_a_webhook_judges_each_object_of_a_deleted_collection(self):
        seen = []
        self.create("a")
        self.create("b")
        self.install("validating", self.hook(self.recorder(seen)))
        self.ok("DELETE", self.maps)
        self.assertEqual(
            [(r.get("name"), r["oldObject"]["metadata"]["name"]) for r in seen],
            [(None, "a"), (None, "b")],
        )

    def test_a_watch_converts_its_events(self):
        self.define()
        self.ok("POST", self.widgets("v1"), self.widget("v1", size=3))
        event = self.ok("GET", self.widgets("v2") + "?watch=true&timeoutSeconds=1")
        self.assertEqual((event["type"], event["object"]["spec"]), ("ADDED", {"width": 3}))

    def test_a_conversion_may_change_only_labels_and_annotations_of_the_metadata(self):
        def meddling(request):
            response = convert(request)
            for each in response["convertedObjects"]:
                each["metadata"] |= {
                    "labels": {"converted": "yes"},
                    "finalizers": ["example.com/f"],
                }
                each["unknown"] = 1
            return response

        self.define(meddling)
        self.ok("POST", self.widgets("v1"), self.widget("v1", size=1))
        (served,) = self.ok("GET", self.widgets("v2"))["items"]
        self.assertEqual(
            (served["spec"], served["metadata"]["labels"]),
            ({"width": 1}, {"converted": "yes"}),
        )
        self.assertFalse("finalizers" in served["metadata"] or "unknown" in served)

    def test_a_bad_conversion_fails_the_request(self):
        def faulty(request):
            response = convert(request)
            (converted,) = response["convertedObjects"]
            return {
                1: {"result": {"status": "Failure", "message": "cannot"}},
                2: {**response, "convertedObjects": []},
                3: {**response, "convertedObjects": request["objects"]},
                4: {
                    **response,
                    "convertedObjects": [{**converted, "metadata": {"name": "b"}}],
                },
            }[converted["spec"]["size"]]

        self.define(faulty)
        versions = f"expected {self.group}/v1, received {self.group}/v2"
        complaints = [
            "failed: cannot",
            "returned 0 objects, expected 1",
            f"returned invalid object at index 0: invalid groupVersion ({versions})",
            "returned invalid object: must have the same name: a != b",
        ]
        for width, complaint in enumerate(complaints, start=1):
            answer = self.api.send("POST", self.widgets("v2"), self.widget("v2", width=width))
            self.assert_refused(
                answer,
                500,
                f"conversion webhook for {self.group}/v2, Kind=Widget {complaint}",
            )


if __name__ == "__main__":
    unittest.main()
