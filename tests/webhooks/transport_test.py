"""How `reckon serve` reaches a webhook: its URL, its certificate, Services, and a stop meanwhile."""

import json
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

from certificates import issue
from harness import WebhookServer
from served import reckon, scratch, serve

CORE = "/api/v1/namespaces/default"
CONFIGURATIONS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
ALLOW = {"allowed": True}


class TransportTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(scratch()))
        self.hooks = WebhookServer(self.directory)
        self.addCleanup(self.hooks.close)
        self.allowing = self.hooks.client_config(lambda _: ALLOW)
        self.released = threading.Event()
        self.addCleanup(self.released.set)
        self.served = self.enterContext(serve())

    def configure(self, client_config, timeout=30, operation="CREATE"):
        webhook = {
            "name": "hook.example.com",
            "clientConfig": client_config,
            "rules": [{"operations": [operation], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"]}],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            "timeoutSeconds": timeout,
        }
        self.served.ask("DELETE", CONFIGURATIONS)
        self.create(CONFIGURATIONS, webhooks=[webhook])

    def create(self, path, **fields):
        code, answer = self.served.ask("POST", path, {"metadata": {"name": "hook"}, **fields})
        self.assertEqual(code, 201, answer)

    def refusal(self):
        """Why a Secret cannot be made, or None."""
        return self.served.ask("POST", f"{CORE}/secrets", {"metadata": {"generateName": "s-"}})[1].get("message")

    def test_the_doubled_slash_that_envtest_writes_is_cleaned(self):
        self.configure(self.allowing | {"url": self.allowing["url"].replace("/hook", "//hook")}, timeout=27)
        self.assertIsNone(self.refusal())
        self.assertEqual(self.hooks.targets, ["/hook0?timeout=27s"])

    def test_show_spans_a_request_and_those_that_its_webhook_made(self):
        def listing(_):
            self.served.ask("GET", f"{CORE}/secrets")
            return ALLOW

        log = self.directory / "log"
        with serve(log) as self.served:
            self.configure(self.hooks.client_config(listing))
            self.assertIsNone(self.refusal())
        listed, created = map(json.loads, reckon("log", log, "secrets", "-o", "json").stdout.splitlines())
        self.assertLess(created["time"], listed["time"])
        shown = json.loads(reckon("show", log, f"@{created['sequence']}", "-o", "json").stdout)
        times = [datetime.fromisoformat(entry["event"]["time"]) for entry in shown["entries"]]
        self.assertEqual(timedelta(microseconds=shown["durationMicros"]), max(times) - min(times))

    def test_the_certificate_must_be_trusted_and_for_the_host(self):
        self.configure(self.hooks.client_config(None, issue(self.directory / "other", "/CN=other").certificate))
        self.assertIn("certificate signed by unknown authority", self.refusal())
        self.configure(self.allowing | {"url": self.allowing["url"].replace("127.0.0.1", "localhost")})
        self.assertIn("hostname mismatch", self.refusal())
        self.assertEqual(self.hooks.targets, [])

    def test_a_failure_names_its_cause(self):
        self.configure(self.hooks.client_config(lambda _: 404))
        self.assertIn("could not find the requested resource", self.refusal())
        slow = self.hooks.client_config(lambda _: self.released.wait() and ALLOW)
        self.configure(slow, timeout=1)
        self.assertIn(f'Post "{slow["url"]}?timeout=1s": context deadline exceeded', self.refusal())

    def test_sigterm_does_not_wait_for_a_webhook(self):
        called = threading.Event()
        self.configure(self.hooks.client_config(lambda _: called.set() or (self.released.wait() and ALLOW)))
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(self.refusal)
            self.assertTrue(called.wait(30))
            self.assertEqual(self.served.stop(), 0)
            self.assertIsInstance(waiting.exception(), OSError)

    def test_a_collection_that_was_refused_is_tried_again(self):
        answers = [{"allowed": False}]
        self.configure(self.hooks.client_config(lambda _: answers.pop() if answers else ALLOW), operation="DELETE")
        owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": "1"}
        with self.served.open("GET", f"{CORE}/secrets?watch=1") as watch:
            self.create(f"{CORE}/secrets", metadata={"name": "orphan", "ownerReferences": [owner]})
            self.assertEqual([json.loads(watch.readline())["type"] for _ in range(2)], ["ADDED", "DELETED"])
        self.assertEqual(len(self.hooks.targets), 2)

    def test_a_service_is_reached_at_its_external_name(self):
        port = self.hooks.server.server_port
        service = {"namespace": "default", "name": "hook", "port": port, "path": "/hook0"}
        self.configure({"service": service, "caBundle": self.allowing["caBundle"]})
        self.assertIn('service "hook" not found', self.refusal())
        self.create(f"{CORE}/services", spec={"ports": [{"port": port}]})
        self.assertIn('no endpoints available for service "hook"', self.refusal())
        self.served.ask("DELETE", f"{CORE}/services/hook")
        self.create(f"{CORE}/services", spec={"type": "ExternalName", "externalName": "localhost"})
        self.assertIsNone(self.refusal())


if __name__ == "__main__":
    unittest.main()
