"""The limits of docs/limits.md, met and passed, on a server whose memory and processor time are capped."""

import json
import resource
import socket
import subprocess
import time
import unittest
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

from served import PATIENCE, RECKON, scratch, serve

MAPS = "/api/v1/namespaces/default/configmaps"
PODS = "/api/v1/namespaces/default/pods"
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
WELLS = "/apis/example.com/v1/wells"
JSON_PATCH = {"Content-Type": "application/json-patch+json"}
APPLY = {"Content-Type": "application/apply-patch+yaml"}
YAML = {"Content-Type": "application/yaml"}
FREE = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
TEXT = {"type": "string"}
MIB = 1 << 20
KEYS = [f"k{number}" for number in range(80_000)]
LARGE_PATTERNS = [rf"\pL{{1,{1000 - number}}}" for number in range(200)]
TOO_MANY_PATTERNS = "regular expressions are too large"
# Nine levels of nine aliases each.
LAUGHS = "l0: &l0 ha\n" + "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}]\n" for n in range(9))
# Not wall time, which a busy machine stretches. Work that is quadratic in KEYS takes longer.
CPU_SECONDS = 20


def well(**fields):
    return {"apiVersion": "example.com/v1", "kind": "Well", "metadata": {"name": "a"}, **fields}


class ServerTest(unittest.TestCase):
    cpu_seconds = CPU_SECONDS

    def setUp(self):
        self.served = self.enterContext(serve())
        resource.prlimit(self.served.process.pid, resource.RLIMIT_CPU, (self.cpu_seconds,) * 2)
        self.ask = self.served.ask

    def mebibytes(self, measure):
        status = Path(f"/proc/{self.served.process.pid}/status").read_text()
        return int(status.split(f"{measure}:")[1].split()[0]) // 1024

    def expect(self, code, words, *request):
        found, answer = self.ask(*request)
        self.assertEqual(found, code, str(answer)[:500])
        self.assertTrue(words in str(answer), str(answer)[:500])
        return answer

    def define(self, **properties):
        schema = {"openAPIV3Schema": {"type": "object", "properties": properties}}
        spec = {"group": "example.com", "scope": "Cluster", "names": {"plural": "wells", "kind": "Well"}}
        spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
        return self.ask("POST", DEFINITIONS, {"metadata": {"name": "wells.example.com"}, "spec": spec})

    def send(self, request):
        """Sends raw bytes on a connection that takes little, and leaves it open."""
        url = urlsplit(self.served.server.url)
        plain = socket.socket()
        plain.settimeout(PATIENCE)
        plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        plain.connect((url.hostname, url.port))
        connection = self.enterContext(self.served.server.tls.wrap_socket(plain, server_hostname=url.hostname))
        connection.sendall(request)
        return connection


class RequestsTest(ServerTest):
    def setUp(self):
        super().setUp()
        most = (self.mebibytes("VmData") + 1024) * MIB
        resource.prlimit(self.served.process.pid, resource.RLIMIT_DATA, (most, most))

    def test_a_body_may_have_three_mebibytes(self):
        padding = "x" * (3 * MIB - len('{"a": ""}'))
        self.expect(404, "not found", "PATCH", f"{MAPS}/missing", {"a": padding})
        self.expect(413, "limit is 3145728", "PATCH", f"{MAPS}/missing", {"a": padding + "x"})

    def test_malformed_requests_are_told_why(self):
        chunked = b"POST /version HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
        for request, code in [
            (b"GET /version HTTP/1.1\r\nA: " + b"x" * 60_000 + b"\r\n\r\n", b"200"),
            (b"GET /version HTTP/1.1\r\nA: " + b"x" * 70_000 + b"\r\n\r\n", b"431"),
            (chunked + b"0\r\nA: " + b"x" * 70_000 + b"\r\n\r\n", b"431"),
            (chunked + b"zz\r\n", b"400"),
            (b"GET /version?a=%zz HTTP/1.1\r\n\r\n", b"400"),
            (b"hello there\r\n\r\n", b"400"),
            (b"POST /version HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n", b"100"),
        ]:
            with self.subTest(request[:60]):
                self.assertEqual(self.send(request).recv(4096).split()[1], code)

    def test_nesting(self):
        self.define(spec=FREE)

        def nested(depth):
            inner = '{"a":' * (depth - 1) + "1" + "}" * (depth - 1)
            return json.dumps(well(spec="HERE")).replace('"HERE"', inner).encode()

        for headers in [{}, YAML]:
            self.expect(201, "", "POST", f"{WELLS}?dryRun=All", nested(256), headers)
            for depth in [257, 400_000]:
                self.expect(400, "256 deep", "POST", WELLS, nested(depth), headers)

    def test_aliases(self):
        self.expect(400, "excessive aliasing", "POST", MAPS, LAUGHS.encode(), YAML)
        self.expect(400, "excessive aliasing", "PATCH", f"{MAPS}/a?fieldManager=m", LAUGHS.encode(), APPLY)

    def test_a_json_patchs_length_and_copies(self):
        self.define(spec=FREE)
        self.ask("POST", WELLS, well(spec={"a": []}))
        addition = {"op": "add", "path": "/spec/a/-", "value": 1}
        self.expect(200, "", "PATCH", f"{WELLS}/a", [addition] * 10_000, JSON_PATCH)
        self.expect(413, "maximum operations", "PATCH", f"{WELLS}/a", [addition] * 10_001, JSON_PATCH)
        doubling = [{"op": "copy", "from": "/spec", "path": f"/spec/{key}"} for key in KEYS[:60]]
        self.expect(422, "copies", "PATCH", f"{WELLS}/a", doubling, JSON_PATCH)

    def test_the_cost_of_cel(self):
        numbers = {"type": "array", "items": {"type": "integer"}}
        numbers["x-kubernetes-validations"] = [{"rule": "self.all(a, self.all(b, a + b >= 0))"}]
        self.assertIn("estimated rule cost exceeds budget", self.define(spec=numbers)[1]["message"])
        self.assertEqual(self.define(spec=numbers | {"maxItems": 1000})[0], 201)
        self.expect(422, "cost limit exceeded", "POST", WELLS, well(spec=[1] * 1000))
        self.expect(201, "", "POST", WELLS, well(spec=[1] * 100))

    def expect_too_many_patterns(self, **properties):
        self.assertIn(TOO_MANY_PATTERNS, self.define(**properties)[1]["message"])

    def test_a_schemas_patterns_that_take_long_to_compile(self):
        self.expect_too_many_patterns(**{KEYS[n]: TEXT | {"pattern": each} for n, each in enumerate(LARGE_PATTERNS)})

    def test_a_schemas_patterns_that_take_long_to_parse(self):
        self.expect_too_many_patterns(spec=TEXT | {"pattern": r"\pL" * 300_000})
        self.expect_too_many_patterns(**{key: TEXT | {"pattern": r"\pL" * 2000 + f"({key}"} for key in KEYS[:150]})

    def test_the_patterns_of_rules(self):
        rules = [{"rule": f"self.matches(r'{pattern}')"} for pattern in LARGE_PATTERNS]
        self.expect_too_many_patterns(spec=TEXT | {"maxLength": 9, "x-kubernetes-validations": rules})

    def test_the_patterns_of_webhooks(self):
        conditions = [{"name": "c", "expression": f"''.matches(r'{pattern}')"} for pattern in LARGE_PATTERNS[:4]]
        hooks = {"metadata": {"name": "a"}, "webhooks": [{"matchConditions": [each]} for each in conditions]}
        self.expect(422, TOO_MANY_PATTERNS, "POST", WEBHOOKS, hooks)

    def test_one_large_pattern_is_allowed(self):
        self.assertEqual(self.define(spec=TEXT | {"pattern": f"^{LARGE_PATTERNS[0]}$"})[0], 201)
        self.expect(201, "", "POST", WELLS, well(spec="é" * 1000))

    def test_an_object_cannot_be_patched_past_its_size_and_can_still_be_deleted(self):
        self.define(spec=FREE)
        self.ask("POST", WELLS, well(spec={"a": "x" * MIB}))
        self.expect(200, "", "PATCH", f"{WELLS}/a", {"spec": {"b": "x" * 500_000}})
        self.expect(500, "request is too large", "PATCH", f"{WELLS}/a", {"spec": {"c": "x" * 50_000}})
        self.expect(200, "", "DELETE", f"{WELLS}/a")

    def test_escapes_do_not_count_towards_an_objects_size(self):
        self.expect(201, "", "POST", MAPS, {"metadata": {"name": "a"}, "data": {"k": '"' * 1_000_000}})

    def test_wide_objects_take_no_quadratic_time(self):
        self.assertEqual(self.define(spec=FREE, closed={"type": "object"})[0], 201)
        long = "x" * 500_000
        self.ask("POST", WELLS, well(spec={"map": {}, "list": [], long: {}}))
        for spec in [{"map": dict.fromkeys(KEYS, 1)}, {"map": None, "list": [1] * 300_000}, {"list": []}]:
            self.expect(200, "", "PATCH", f"{WELLS}/a", {"spec": spec})
        self.expect(200, "", "PATCH", f"{WELLS}/a", {"spec": {long: dict.fromkeys(KEYS[:50_000], 1)}})
        self.expect(200, "", "PATCH", f"{WELLS}/a?fieldValidation=Ignore", {"closed": dict.fromkeys(KEYS, 1)})
        spec = {"containers": [{"name": "c", "image": "i"}], "tolerations": [{"key": key} for key in KEYS[:40_000]]}
        spec = self.expect(201, "", "POST", PODS, {"metadata": {"name": "a"}, "spec": spec})["spec"]
        self.expect(200, "", "PATCH", f"{PODS}/a", {"spec": {"tolerations": spec["tolerations"][::-1]}})

    def test_long_lists_of_names_take_no_quadratic_time(self):
        keyed = {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": KEYS}
        self.assertIn("names of item properties", self.define(spec=keyed | {"items": FREE})[1]["message"])
        spread = {"maxSkew": 1, "topologyKey": "t", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {}}
        spec = {"containers": [{"name": "c", "image": "i"}]}
        pod = {"metadata": {"name": "a", "labels": dict.fromkeys(KEYS, "")}}
        pod["spec"] = spec | {"topologySpreadConstraints": [spread | {"matchLabelKeys": KEYS}]}
        self.expect(201, "", "POST", f"{PODS}?dryRun=All", pod)
        finalizers = [f"x/{key}" for key in KEYS]
        self.expect(201, "", "POST", MAPS, {"metadata": {"name": "a", "finalizers": finalizers}})
        self.expect(200, "", "DELETE", f"{MAPS}/a")
        self.expect(200, "", "PATCH", f"{MAPS}/a", {"metadata": {"finalizers": finalizers[::-1]}})

    def test_a_refusal_stays_small_however_much_is_wrong(self):
        demanding = {"type": "object", "properties": {"n": TEXT}, "required": KEYS[:1000]}
        lists = {"type": "object", "additionalProperties": {"type": "array", "items": demanding}}
        self.assertEqual(self.define(spec=lists)[0], 201)
        long = "x" * MIB
        repeats = json.dumps(well(spec={long: ["HERE"]})).replace('"HERE"', ",".join(['{"n":1,"n":1}'] * 100_000))
        for code, *request in [
            (422, "POST", WELLS, well(spec={long: [{}] * 300_000})),
            (400, "POST", f"{WELLS}?fieldValidation=Strict", well(spec={long: [dict.fromkeys(KEYS, 1)]})),
            (400, "POST", f"{WELLS}?fieldValidation=Strict", repeats.encode()),
            (500, "PATCH", f"{WELLS}/a?fieldManager=m", well(spec={long: [1] * 300_000}), APPLY),
            (422, "POST", PODS, {"metadata": {"name": "a"}, "spec": {"containers": [{}] * 100_000}}),
        ]:
            self.assertLess(len(str(self.expect(code, "", *request))), 8 * MIB)


class ClientsTest(ServerTest):
    cpu_seconds = 120  # These move hundreds of megabytes.

    def setUp(self):
        super().setUp()
        self.credentials = f"Authorization: Bearer {self.served.server.token}\r\n"
        self.start = self.mebibytes("VmHWM")

    def get(self, path):
        return self.send(f"GET {path} HTTP/1.1\r\n{self.credentials}\r\n".encode())

    def expect_growth_below(self, mebibytes):
        self.assertLess(self.mebibytes("VmHWM") - self.start, mebibytes)

    def eventually(self, code, *request):
        deadline = time.monotonic() + PATIENCE
        while self.ask(*request)[0] != code:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.5)

    def test_a_thousand_watches_and_a_thousand_silent_connections_keep_nobody_out(self):
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        url = urlsplit(self.served.server.url)
        for _ in range(1000):
            self.enterContext(socket.create_connection((url.hostname, url.port)))
        watches = [self.enterContext(closing(self.served.open("GET", f"{MAPS}?watch=1"))) for _ in range(1000)]
        self.expect(201, "", "POST", MAPS, {"metadata": {"name": "a"}})
        self.assertEqual({json.loads(watch.readline())["object"]["metadata"]["name"] for watch in watches}, {"a"})
        self.expect_growth_below(500)

    def test_bodies_that_never_end_hold_bounded_memory_and_lose_their_place(self):
        for _ in range(250):
            with suppress(OSError):  # One that is refused may be closed before it has sent everything.
                self.send(b"POST /version HTTP/1.1\r\nContent-Length: 3000000\r\n\r\n" + b"x" * 2_999_999)
        self.expect(201, "", "POST", MAPS, {"metadata": {"name": "small"}})
        self.eventually(404, "PATCH", f"{MAPS}/missing", {"a": "x" * 3_000_000})
        self.expect_growth_below(500)

    def test_answers_that_nobody_reads_hold_bounded_memory_and_lose_their_place(self):
        for key in KEYS[:16]:
            self.ask("POST", MAPS, {"metadata": {"name": key}, "data": {"k": "x" * 1_000_000}})
        codes = {self.get(MAPS).recv(100).split()[1] for _ in range(50)}
        self.assertLessEqual(codes, {b"200", b"429"})
        self.expect(200, "", "GET", "/api/v1/namespaces")
        self.eventually(200, "GET", MAPS)
        self.expect_growth_below(600)

    def test_a_watcher_that_never_reads_holds_no_history_and_misses_none(self):
        first = self.expect(201, "", "POST", MAPS, {"metadata": {"name": "a"}})["metadata"]["resourceVersion"]
        path = f"{MAPS}?watch=1&resourceVersion={first}"
        watch = self.enterContext(closing(self.served.open("GET", path)))
        for key in KEYS[:500]:
            self.assertEqual(self.ask("PATCH", f"{MAPS}/a", {"data": {"k": key.ljust(800_000)}})[0], 200)
        for _ in range(3):
            self.get(path).recv(100)
        self.assertEqual([json.loads(watch.readline())["object"]["data"]["k"].strip() for _ in range(500)], KEYS[:500])
        self.expect_growth_below(300)


class FilesTest(unittest.TestCase):
    def test_a_file_past_a_limit_is_refused_by_name(self):
        directory = Path(self.enterContext(scratch()))
        (directory / "laughs.yaml").write_text(LAUGHS)
        (directory / "deep.json").write_text('{"a":' * 1_000_000)
        with (directory / "huge.yaml").open("w") as huge:
            huge.truncate(64 << 30)
        command = ["prlimit", f"--cpu={CPU_SECONDS}", RECKON, "apply", directory / "log", "-f", directory]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"deep.json:1: nested more than 256 deep")
        self.assertRegex(done.stderr, r"huge.yaml: larger than 256 MiB")
        self.assertRegex(done.stderr, r"laughs.yaml:\d+: document contains excessive aliasing")
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 1 << 20)


if __name__ == "__main__":
    unittest.main()
