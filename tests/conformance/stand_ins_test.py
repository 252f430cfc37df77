"""The programs of `reckon envtest-assets`, started as envtest starts them."""

import http.client
import json
import os
import socket
import ssl
import subprocess
import time
import unittest
from contextlib import closing
from pathlib import Path

from certificates import issue
from served import PATIENCE, reckon, scratch

MAPS = "/api/v1/namespaces/default/configmaps"
PODS = "/api/v1/namespaces/default/pods"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
POD = {"metadata": {"name": "a"}, "spec": {"containers": [{"name": "c", "image": "i"}]}}
# As envtest gives it.
NO_ACCOUNTS = "--disable-admission-plugins=ServiceAccount"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class StandInsTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(scratch()))
        self.assets = self.directory / "assets"
        self.assertEqual(reckon("envtest-assets", self.assets).stdout, f"{self.assets.resolve()}\n")
        self.port = free_port()

    def start(self, program, *flags, **variables):
        process = subprocess.Popen([self.assets / program, *flags], stderr=subprocess.PIPE, env=os.environ | variables)
        self.enterContext(process)
        self.addCleanup(process.kill)
        deadline = time.monotonic() + PATIENCE
        while process.poll() is None and time.monotonic() < deadline:
            try:
                socket.create_connection(("127.0.0.1", self.port)).close()
                return process
            except ConnectionRefusedError:
                time.sleep(0.01)
        process.kill()
        self.fail(process.stderr.read())

    def start_api_server(self, *flags, **variables):
        self.authority = issue(self.directory / "authority", "/CN=authority")
        issue(self.directory / "apiserver", "/CN=apiserver", self.authority)
        self.admin = issue(self.directory / "admin", "/O=system:masters/CN=admin", self.authority)
        usual = [f"--cert-dir={self.directory}", f"--client-ca-file={self.authority.certificate}"]
        usual += ["--secure-port", str(self.port), "--authorization-mode=RBAC"]
        return self.start("kube-apiserver", *usual, *flags, **variables)

    def ask(self, pair, method, path, body=None, token=None):
        tls = ssl.create_default_context(cafile=self.authority.certificate)
        if pair:
            tls.load_cert_chain(pair.certificate, pair.key)
        with closing(http.client.HTTPSConnection("127.0.0.1", self.port, context=tls)) as connection:
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, json.load(response), response.getheader("Warning")

    def test_help_succeeds_and_offers_no_flag(self):
        for program in ("etcd", "kube-apiserver"):
            text = subprocess.check_output([self.assets / program, "--help"], text=True)
            self.assertIn("reckon", text)
            self.assertNotIn("--", text)

    def test_a_directory_is_refilled_unless_it_holds_the_real_programs(self):
        self.assertEqual(reckon("envtest-assets", self.assets).returncode, 0)
        (self.directory / "etcd").write_text("real")
        self.assertEqual(reckon("envtest-assets", self.directory).returncode, 1)
        self.assertEqual((self.directory / "etcd").read_text(), "real")

    def test_etcd_is_healthy_and_keeps_objects_across_a_restart_of_the_api_server(self):
        url = f"http://127.0.0.1:{self.port}"
        etcd = self.start("etcd", f"--listen-client-urls={url}", f"--data-dir={self.directory}/data")
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", "/health")
            self.assertEqual(connection.getresponse().status, 200)
        self.port = free_port()
        for code in (201, 409):
            server = self.start_api_server(f"--etcd-servers={url}")
            self.assertEqual(self.ask(self.admin, "POST", MAPS, {"metadata": {"name": "a"}})[0], code)
            server.terminate()
            self.assertEqual(server.wait(PATIENCE), 0)
        etcd.terminate()
        self.assertEqual(etcd.wait(PATIENCE), 0)

    def test_a_certificate_names_its_user_if_the_authority_signed_it(self):
        self.start_api_server()
        ann = issue(self.directory / "ann", "/O=a/O=b/CN=ann", self.authority)
        _, review, _ = self.ask(ann, "POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {"metadata": {}})
        self.assertEqual(
            review["status"]["userInfo"], {"username": "ann", "groups": ["a", "b", "system:authenticated"]}
        )
        stranger = issue(self.directory / "stranger", "/O=system:masters/CN=admin")
        codes = [self.ask(pair, "GET", MAPS)[0] for pair in (self.admin, ann, stranger, None)]
        self.assertEqual(codes, [200, 403, 401, 403])

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def refusal(self, *flags, **variables):
        command = [self.assets / "kube-apiserver", f"--cert-dir={self.directory}", *flags]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | variables, timeout=PATIENCE, check=False
        )
        self.assertEqual(done.returncode, 2, done.stderr)
        return done.stderr

    def test_flags_are_honoured(self):
        tokens = self.directory / "tokens.csv"
        tokens.write_text('secret,ann,1,"a,b"\r\n')
        flags = ["--authorization-mode=AlwaysAllow", f"--token-auth-file={tokens}", "--v=4", "--event-ttl=60m"]
        flags += ["--feature-gates=WatchList=true, kube:EnvFiles=false", "--runtime-config=batch/v1,api/alpha=false"]
        flags += ["--enable-admission-plugins=ResourceQuota", "--disable-admission-plugins=NamespaceLifecycle"]
        self.start_api_server(*flags, "--service-cluster-ip-range=10.9.0.0/24")
        services = "/api/v1/namespaces/default/services"
        code, service, warning = self.ask(None, "GET", f"{services}/kubernetes", token="secret")
        self.assertEqual((code, service["spec"]["clusterIP"], warning), (200, "10.9.0.1", None))
        for address, wanted in [("10.9.0.7", 201), ("10.0.0.7", 422), ("10.96.0.7", 422)]:
            service = {"metadata": {"generateName": "s"}, "spec": {"clusterIP": address, "ports": [{"port": 80}]}}
            self.assertEqual(self.ask(self.admin, "POST", services, service)[0], wanted)
        nowhere = "/api/v1/namespaces/nowhere/configmaps"
        self.assertEqual(self.ask(self.admin, "POST", nowhere, {"metadata": {"name": "a"}})[0], 201)
        self.assertEqual(self.ask(None, "GET", MAPS)[0], 403)

    def test_the_service_range_that_envtest_gives_is_not_widened(self):
        self.start_api_server("--service-cluster-ip-range=10.0.0.0/24")
        for address, wanted in [("10.0.0.7", 201), ("10.0.1.7", 422)]:
            service = {"metadata": {"generateName": "s"}, "spec": {"clusterIP": address, "ports": [{"port": 80}]}}
            self.assertEqual(self.ask(self.admin, "POST", "/api/v1/namespaces/default/services", service)[0], wanted)

    def test_webhooks_can_be_disabled(self):
        self.start_api_server("--disable-admission-plugins=MutatingAdmissionWebhook")
        # No such Service exists, so a call fails.
        webhook = {"name": "a.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None"}
        webhook["clientConfig"] = {"service": {"namespace": "default", "name": "missing"}}
        webhook["rules"] = [{"apiGroups": [""], "apiVersions": ["*"], "operations": ["*"], "resources": ["configmaps"]}]
        for sort, wanted in [("mutating", 201), ("validating", 500)]:
            path = f"/apis/admissionregistration.k8s.io/v1/{sort}webhookconfigurations"
            self.assertEqual(
                self.ask(self.admin, "POST", path, {"metadata": {"name": "a"}, "webhooks": [webhook]})[0], 201
            )
            self.assertEqual(self.ask(self.admin, "POST", MAPS, {"metadata": {"name": sort}})[0], wanted)

    def test_a_flag_that_would_change_answers_is_refused_by_name(self):
        flags = [
            "--feature-gates=ImageVolume=false",
            "--feature-gates=WatchList=false",
            "--feature-gates=NoSuchGate=true",
            "--runtime-config=api/all=true",
            "--runtime-config=batch/v1=false",
            "--runtime-config=admissionregistration.k8s.io/v1beta1",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--disable-admission-plugins=NoSuchPlugin",
            "--authorization-mode=Webhook",
            "--service-cluster-ip-range=10.0.0.0/24,fd00::/108",
            "--anonymous-auth=false",
            "--emulated-version=1.33",
            "--no-such-flag=1",
        ]
        self.assertIn(" ".join(flags), self.refusal(*flags))
        self.assertNotIn("WatchList", self.refusal("--feature-gates=WatchList=true,ImageVolume=false"))
        self.assertIn("--service-cluster-ip-range", self.refusal("--service-cluster-ip-range=ten"))
        self.assertIn("RECKON_COLLECT", self.refusal(RECKON_WORKLOADS="0", RECKON_COLLECT="maybe"))

    def test_a_refusal_reaches_the_test_though_envtest_discards_output(self):
        suite = ["sh", "-c", '"$0" --feature-gates=A=true >/dev/null 2>&1 & wait', self.assets / "kube-apiserver"]
        self.assertIn(
            "--feature-gates=A=true", subprocess.run(suite, capture_output=True, text=True, check=True).stderr
        )

    def test_a_flag_can_be_ignored_on_request(self):
        server = self.start_api_server("--feature-gates=A=true", RECKON_IGNORE_FLAGS="runtime-config,feature-gates")
        warning = self.ask(self.admin, "GET", MAPS)[2]
        self.assertEqual(warning, '299 - "reckon does not honour kube-apiserver\'s --feature-gates=A=true"')
        server.terminate()
        self.assertIn(b"--feature-gates", server.stderr.read())

    def leave_work_for_controllers(self):
        """Gives a function that says how an orphan, a deleted namespace and an aggregated role answer."""
        owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": "1"}
        self.ask(self.admin, "POST", MAPS, {"metadata": {"name": "orphan", "ownerReferences": [owner]}})
        self.ask(self.admin, "POST", "/api/v1/namespaces", {"metadata": {"name": "old"}})
        self.ask(self.admin, "DELETE", "/api/v1/namespaces/old")
        binding = {"metadata": {"name": "ann"}, "subjects": [{"kind": "User", "name": "ann"}]}
        binding["roleRef"] = {"kind": "ClusterRole", "name": "view"}
        self.assertEqual(self.ask(self.admin, "POST", f"{RBAC}/clusterrolebindings", binding)[0], 201)
        ann = issue(self.directory / "ann", "/CN=ann", self.authority)
        reads = [(self.admin, f"{MAPS}/orphan"), (self.admin, "/api/v1/namespaces/old"), (ann, MAPS)]
        return lambda: [self.ask(user, "GET", path)[0] for user, path in reads]

    def test_nothing_does_the_work_of_kube_controller_manager(self):
        self.start_api_server()
        self.assertEqual(self.leave_work_for_controllers()(), [200, 200, 403])

    def test_collection_is_opt_in(self):
        self.start_api_server(RECKON_COLLECT="1")
        answers = self.leave_work_for_controllers()
        self.wait_for(lambda: answers() == [404, 404, 200])

    def test_workloads_are_opt_in_and_bring_collection(self):
        config = self.directory / "pods.yaml"
        config.write_text("pods: [{outcome: unready}]\n")
        self.start_api_server(NO_ACCOUNTS, RECKON_WORKLOADS_CONFIG=str(config))
        self.ask(self.admin, "POST", PODS, POD)
        self.wait_for(lambda: self.ask(self.admin, "GET", f"{PODS}/a")[1]["status"]["phase"] == "Running")
        self.assertFalse(self.ask(self.admin, "GET", f"{PODS}/a")[1]["status"]["containerStatuses"][0]["ready"])
        answers = self.leave_work_for_controllers()
        self.wait_for(lambda: answers() == [404, 404, 200])

    def test_the_log_is_kept_on_request(self):
        server = self.start_api_server(RECKON_LOG_DIR=str(self.directory / "logs"))
        self.ask(self.admin, "POST", MAPS, {"metadata": {"name": "kept"}})
        server.terminate()
        self.assertEqual(server.wait(PATIENCE), 0)
        (log,) = (self.directory / "logs").iterdir()
        found = reckon("get", log, "configmaps", "-o", "name")
        self.assertEqual((found.stdout, found.stderr), ("configmap/kept\n", ""))


if __name__ == "__main__":
    unittest.main()
