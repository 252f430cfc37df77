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

    def test_flags_are_honoured_or_warned_of(self):
        tokens = self.directory / "tokens.csv"
        tokens.write_text('secret,ann,1,"a,b"\r\n')
        flags = ["--authorization-mode=AlwaysAllow", f"--token-auth-file={tokens}", "--feature-gates=A=true", "--v=4"]
        server = self.start_api_server(*flags, "--service-cluster-ip-range=10.9.0.0/24")
        code, service, warning = self.ask(None, "GET", "/api/v1/namespaces/default/services/kubernetes", token="secret")
        self.assertEqual((code, service["spec"]["clusterIP"]), (200, "10.9.0.1"))
        self.assertEqual(warning, '299 - "reckon does not honour kube-apiserver\'s --feature-gates=A=true"')
        self.assertEqual(self.ask(None, "GET", MAPS)[0], 403)
        server.terminate()
        self.assertIn(b"--feature-gates", server.stderr.read())

    def test_the_environment_keeps_the_log_and_stops_collection(self):
        server = self.start_api_server(RECKON_LOG_DIR=str(self.directory / "logs"), RECKON_NO_COLLECT="1")
        owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": "1"}
        self.ask(self.admin, "POST", MAPS, {"metadata": {"name": "orphan", "ownerReferences": [owner]}})
        self.assertEqual(self.ask(self.admin, "GET", f"{MAPS}/orphan")[0], 200)
        server.terminate()
        self.assertEqual(server.wait(PATIENCE), 0)
        (log,) = (self.directory / "logs").iterdir()
        found = reckon("get", log, "configmaps", "-o", "name")
        self.assertEqual((found.stdout, found.stderr), ("configmap/orphan\n", ""))


if __name__ == "__main__":
    unittest.main()
