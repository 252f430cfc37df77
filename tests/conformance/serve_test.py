"""What recordings cannot show: the life of `reckon serve`, its credentials and its streams."""

import json
import signal
import socket
import ssl
import stat
import subprocess
import time
import unittest
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from served import PATIENCE, RECKON, Served, reckon, scratch, serve

MAPS = "/api/v1/namespaces/default/configmaps"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
STREAMING = "watch=1&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"


def create(served, name, **fields):
    code, made = served.ask("POST", MAPS, {"metadata": {"name": name}, **fields})
    assert code == 201, made
    return made["metadata"]["resourceVersion"]


def names(served):
    return [item["metadata"]["name"] for item in served.ask("GET", MAPS)[1]["items"]]


def event(watch):
    return json.loads(watch.readline())


def address(served):
    url = urlsplit(served.server.url)
    return url.hostname, url.port


def replaced(path, text):
    try:
        return path.read_text() != text
    except FileNotFoundError:
        return False


class LifeTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(scratch()))
        self.log = self.directory / "log"

    def test_the_kubeconfig_is_private_and_lasts_as_long_as_the_server(self):
        with serve() as served:
            self.assertEqual(stat.S_IMODE(served.kubeconfig.stat().st_mode), 0o600)
            self.assertEqual(address(served)[0], "127.0.0.1")
            self.assertEqual(served.stop(), 0)
            self.assertFalse(served.kubeconfig.exists())

    def test_with_no_log_it_makes_one_and_says_where(self):
        with serve() as served:
            create(served, "a")
            log = served.output.read_text().split("log: ")[1].splitlines()[0]
            self.assertEqual(reckon("get", log, "configmaps", "-o", "name").stdout, "configmap/a\n")

    def test_a_temporary_log_does_not_outlast_the_server(self):
        for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL):
            with self.subTest(ending), scratch() as directory:
                served = Served(Path(directory))
                self.addCleanup(served.process.kill)
                create(served, "a")
                [log] = Path(directory).glob("reckon-*")
                served.process.send_signal(ending)
                served.process.wait()
                deadline = time.monotonic() + PATIENCE
                while served.process.returncode != 0 and log.exists() and time.monotonic() < deadline:
                    time.sleep(0.01)
                self.assertFalse(log.exists())

    def test_a_kubeconfig_is_its_servers_until_that_dies(self):
        first = Served(self.directory, self.log)
        self.addCleanup(first.process.kill)
        text = first.kubeconfig.read_text()
        edited = self.directory / "edited"
        edited.write_text(text)
        edited.replace(first.kubeconfig)
        (self.directory / "alias").symlink_to(".")
        for path in (first.kubeconfig, self.directory / "alias/kubeconfig"):
            refused = reckon("serve", self.directory / "other", "--kubeconfig", path)
            self.assertEqual(refused.returncode, 3)
            self.assertIn("in use by a server that is running", refused.stderr)
        self.assertEqual(first.kubeconfig.read_text(), text)
        self.assertFalse((self.directory / "other").exists())

        first.process.kill()
        first.process.wait()
        command = [RECKON, "serve", self.log, "--kubeconfig", first.kubeconfig]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as second:
            while second.poll() is None and not replaced(first.kubeconfig, text):
                time.sleep(0.01)
            second.terminate()
        self.assertEqual(second.returncode, 0)

    def test_sigterm_ends_open_watches_and_closes_the_log(self):
        with serve(self.log) as served:
            watch = self.enterContext(closing(served.open("GET", f"{MAPS}?watch=1")))
            self.enterContext(socket.create_connection(address(served)))
            self.assertEqual(watch.status, 200)
        verified = reckon("verify", self.log)
        self.assertEqual((verified.returncode, verified.stderr), (0, ""))

    def test_it_carries_on_after_a_kill(self):
        first = Served(self.directory, self.log)
        before = create(first, "a")
        create(first, "b")
        first.process.kill()
        first.process.wait()
        with serve(self.log) as served:
            self.assertNotEqual(served.server.token, first.server.token)
            self.assertEqual(int(create(served, "c")), int(before) + 2)
            with closing(served.open("GET", f"{MAPS}?watch=1&resourceVersion={before}")) as watch:
                self.assertEqual([event(watch)["object"]["metadata"]["name"] for _ in "bc"], ["b", "c"])

    def test_the_past_is_served_read_only_beside_the_present(self):
        with serve(self.log) as present:
            then = create(present, "a")
            create(present, "b")
            with serve(self.log, "--at", then) as past:
                self.assertEqual(names(past), ["a"])
                code, refusal = past.ask("DELETE", f"{MAPS}/a")
                self.assertGreaterEqual(code, 400)
                self.assertIn("read-only", refusal["message"])
            self.assertEqual(names(present), ["a", "b"])

    def test_a_write_records_the_product_that_made_it(self):
        with serve(self.log) as served:
            served.ask("POST", MAPS, {"metadata": {"name": "a"}, "data": {"k": "v"}}, {"User-Agent": "shop/2 (linux)"})
            self.assertEqual(served.ask("GET", f"{MAPS}/a")[1]["metadata"]["managedFields"][0]["manager"], "shop")
            self.assertIn(" shop ", reckon("log", self.log, "configmap/a").stdout)

    def test_manifests_are_applied_first_and_a_bad_one_stops_the_start(self):
        manifest = self.directory / "a.yaml"
        manifest.write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
        with serve("-f", manifest) as served:
            self.assertEqual(names(served), ["a"])
        manifest.write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: A}}")
        refused = reckon("serve", self.log, "--kubeconfig", self.directory / "k", "-f", manifest)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("a.yaml:1", refused.stderr)
        self.assertFalse((self.directory / "k").exists())

    def test_what_cannot_be_served_is_refused_and_nothing_is_lost(self):
        foreign = self.directory / "config"
        foreign.write_text("clusters: [{name: production}]")
        notes = self.directory / "notes.txt"
        notes.write_text("call: them: back")
        other = self.directory / "other"
        with serve(self.log) as served:
            kubeconfig = served.kubeconfig.read_text()
            for arguments, status, cause in [
                ([self.log, "--kubeconfig", served.kubeconfig], 3, "in use"),
                ([other, "--kubeconfig", self.directory / "k", "--port", str(address(served)[1])], 3, "in use"),
                ([other, "--kubeconfig", foreign], 1, "will not replace"),
                ([other, "--kubeconfig", notes], 1, "will not replace"),
                ([other, "--kubeconfig", self.directory], 1, "not a plain file"),
                ([other, "--kubeconfig", self.directory / "no/k"], 1, "directory is missing"),
                ([other, "--kubeconfig", self.directory / "k", "--port", "70000"], 2, "--port"),
                ([self.log, "--kubeconfig", self.directory / "k", "--at", "999999"], 1, "999999"),
                (["--kubeconfig", self.directory / "k", "--at", "1"], 2, "needs a LOG"),
            ]:
                with self.subTest(arguments):
                    refused = reckon("serve", *arguments)
                    self.assertEqual(refused.returncode, status)
                    self.assertIn(cause, refused.stderr)
            self.assertEqual(served.kubeconfig.read_text(), kubeconfig)
        self.assertEqual(foreign.read_text(), "clusters: [{name: production}]")


class ServedTest(unittest.TestCase):
    def setUp(self):
        self.served = self.enterContext(serve())

    def watch(self, query, headers=None):
        return self.enterContext(closing(self.served.open("GET", f"{MAPS}?{query}", headers=headers)))

    def bind(self, role, subject):
        binding = {"metadata": {"generateName": "b-"}, "roleRef": {"kind": "ClusterRole", "name": role}}
        self.assertEqual(
            self.served.ask("POST", f"{RBAC}/clusterrolebindings", binding | {"subjects": [subject]})[0], 201
        )


class CredentialsTest(ServedTest):
    def test_without_any_only_health_and_version_answer_whatever_rbac_says(self):
        self.bind("cluster-admin", {"kind": "User", "name": "system:anonymous"})
        public = ["/healthz", "/livez", "/readyz", "/version"]
        for path in [*public, "/", "/api", "/openapi/v3", MAPS, "/apis/no/v1/such", "/version/../api"]:
            code, _ = self.served.ask("GET", path, headers={"Authorization": "", "Impersonate-Group": "system:masters"})
            self.assertEqual(code, 200 if path in public else 403, path)

    def test_a_wrong_token_is_unauthorized(self):
        token = self.served.server.token
        for wrong in [token[:-1], token + "0", "a.b.c"]:
            self.assertEqual(self.served.ask("GET", "/version", headers={"Authorization": f"Bearer {wrong}"})[0], 401)

    def test_a_service_account_has_its_roles_until_it_is_deleted(self):
        accounts = "/api/v1/namespaces/default/serviceaccounts"
        self.served.ask("POST", accounts, {"metadata": {"name": "a"}})
        token = self.served.ask("POST", f"{accounts}/a/token", {"spec": {}})[1]["status"]["token"]
        account = {"Authorization": f"Bearer {token}"}
        self.assertEqual(self.served.ask("GET", MAPS, headers=account)[0], 403)
        self.bind("view", {"kind": "ServiceAccount", "namespace": "default", "name": "a"})
        self.assertEqual(self.served.ask("GET", MAPS, headers=account)[0], 200)
        _, refusal = self.served.ask("GET", MAPS, headers=account | {"Impersonate-User": "admin"})
        self.assertIn('cannot impersonate resource "users"', refusal["message"])
        self.served.ask("DELETE", f"{accounts}/a")
        self.assertEqual(self.served.ask("GET", MAPS, headers=account)[0], 401)

    def test_an_impersonated_user_replaces_the_real_one(self):
        headers = {"Impersonate-User": "ann", "Impersonate-Group": "g", "Impersonate-Extra-a%2Fb": "c"}
        _, review = self.served.ask("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {}, headers)
        wanted = {"username": "ann", "groups": ["g", "system:authenticated"], "extra": {"a/b": ["c"]}}
        self.assertEqual(review["status"]["userInfo"], wanted)
        self.assertEqual(self.served.ask("GET", MAPS, headers=headers)[0], 403)

    def test_the_certificate_passes_strict_checks(self):
        self.served.server.tls.verify_flags |= ssl.VERIFY_X509_STRICT
        self.assertEqual(self.served.ask("GET", "/readyz"), (200, "ok"))


class StreamsTest(ServedTest):
    def test_a_streaming_list_closes_with_a_bookmark_and_goes_on(self):
        create(self.served, "b")
        last = create(self.served, "a")
        watch = self.watch(STREAMING)
        self.assertEqual([event(watch)["object"]["metadata"]["name"] for _ in "ab"], ["a", "b"])
        bookmark = event(watch)
        self.assertEqual(bookmark["type"], "BOOKMARK")
        self.assertEqual(bookmark["object"]["kind"], "ConfigMap")
        self.assertEqual(bookmark["object"]["metadata"]["resourceVersion"], last)
        self.assertEqual(bookmark["object"]["metadata"]["annotations"], {"k8s.io/initial-events-end": "true"})
        create(self.served, "c")
        self.assertEqual(event(watch)["object"]["metadata"]["name"], "c")

    def test_a_metadata_only_stream_keeps_the_bookmarks_annotation(self):
        watch = self.watch(STREAMING, {"Accept": "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"})
        bookmark = event(watch)["object"]
        self.assertEqual(bookmark["kind"], "PartialObjectMetadata")
        self.assertIn("k8s.io/initial-events-end", bookmark["metadata"]["annotations"])

    def test_a_watch_that_times_out_leaves_its_connection_usable(self):
        with closing(self.served.server.connect()) as connection:
            headers = {"Authorization": f"Bearer {self.served.server.token}"}
            for query, lines in [("watch=1&timeoutSeconds=1", 0), ("", 1)]:
                connection.request("GET", f"{MAPS}?{query}", headers=headers)
                response = connection.getresponse()
                self.assertEqual((response.status, len(response.readlines()), response.will_close), (200, lines, False))
                response.close()


class StackTest(ServedTest):
    def test_the_deepest_documents_fit_a_fibers_stack(self):
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        spec = {"leaf": 1}
        for _ in range(120):
            schema = {"type": "object", "properties": {"a": schema}}
        for _ in range(245):
            spec = {"a": spec}
        schema["x-kubernetes-validations"] = [{"rule": "(" * 240 + "true" + ")" * 240}]
        version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
        names = {"plural": "wells", "kind": "Well"}
        definition = {
            "metadata": {"name": "wells.example.com"},
            "spec": {"group": "example.com", "scope": "Cluster", "names": names, "versions": [version]},
        }
        code, answer = self.served.ask("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        self.assertEqual(code, 201, answer.get("message"))
        well = {"apiVersion": "example.com/v1", "kind": "Well", "metadata": {"name": "a"}, **spec}
        headers = {"Content-Type": "application/apply-patch+yaml", "Accept": "application/yaml"}
        code, answer = self.served.ask("PATCH", "/apis/example.com/v1/wells/a?fieldManager=m", well, headers)
        self.assertEqual(code, 201, answer[:2000])
        self.assertEqual(self.served.ask("GET", "/openapi/v2")[0], 200)


if __name__ == "__main__":
    unittest.main()
