"""kill -9 under write load, and a disk that fills up. RECKON_ROUNDS sets how many kills there are."""

import http.client
import json
import os
import random
import resource
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from served import PATIENCE, RECKON, Served, reckon, scratch, serve

MAPS = "/api/v1/namespaces/default/configmaps"


class Writer:
    """Writes its own ConfigMaps, and knows what they may hold after a crash."""

    def __init__(self, name):
        self.name = name
        self.random = random.Random(name)
        self.collection = f"{MAPS}?labelSelector=writer%3D{name}"
        self.acknowledged = {}
        self.in_flight = {}
        self.versions = {}  # The name and the mark of each acknowledged write, by resourceVersion.
        self.count = 0

    def next_request(self):
        self.count += 1
        # The large ones span more than one block of RocksDB's write-ahead log.
        size = 20_000 if self.random.random() < 0.05 else 10
        data = {"mark": str(self.count), "bulk": self.random.randbytes(size).hex()}
        if len(self.acknowledged) == 6:
            self.in_flight = {}
            return "DELETE", self.collection, None  # One request of six events.
        if self.acknowledged and self.random.random() < 0.7:
            name = self.random.choice(sorted(self.acknowledged))
            self.in_flight = self.acknowledged | {name: data}
            return "PATCH", f"{MAPS}/{name}", {"data": data}
        name = f"{self.name}-{self.count}"
        self.in_flight = self.acknowledged | {name: data}
        return "POST", MAPS, {"metadata": {"name": name, "labels": {"writer": self.name}}, "data": data}

    def write_until_the_end(self, served):
        with closing(served.server.connect()) as connection:
            while True:
                method, path, body = self.next_request()
                headers = {
                    "Authorization": f"Bearer {served.server.token}",
                    "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
                }
                try:
                    connection.request(method, path, body and json.dumps(body), headers)
                    response = connection.getresponse()
                    answer = json.loads(response.read())
                except (OSError, http.client.HTTPException):
                    return
                assert response.status < 300, answer
                self.acknowledged = self.in_flight
                if body:
                    metadata = answer["metadata"]
                    self.versions[int(metadata["resourceVersion"])] = (metadata["name"], body["data"]["mark"])

    def check(self, served):
        found = {item["metadata"]["name"]: item["data"] for item in served.ask("GET", self.collection)[1]["items"]}
        assert found in (self.acknowledged, self.in_flight), f"{self.name} lost a write, or has half of one"
        self.acknowledged = self.in_flight = found


class CrashTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(scratch()))
        self.log = self.directory / "log"

    def start(self, *flags):
        (self.directory / "kubeconfig").unlink(missing_ok=True)
        served = Served(self.directory, self.log, *flags)
        self.addCleanup(served.process.kill)
        return served

    def kill_while_it_opens(self, delay):
        command = [RECKON, "serve", self.log, "--kubeconfig", self.directory / "kubeconfig"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            time.sleep(delay)
            process.kill()

    def test_a_kill_loses_no_acknowledged_write_and_leaves_no_half_of_one(self):
        chance = random.Random(1)
        writers = [Writer(name) for name in "abcd"]
        rounds = int(os.environ.get("RECKON_ROUNDS", "5"))
        for number in range(rounds):
            self.kill_while_it_opens(chance.uniform(0, 0.1))
            served = self.start(*["--sync"] * (number % 4 == 3))
            for writer in writers:
                writer.check(served)
            goal = sum(writer.count for writer in writers) + chance.randrange(20, 120)
            with ThreadPoolExecutor(len(writers)) as pool:
                running = [pool.submit(writer.write_until_the_end, served) for writer in writers]
                while sum(writer.count for writer in writers) < goal and not any(each.done() for each in running):
                    time.sleep(0.002)
                served.process.kill()
                self.assertEqual(served.process.wait(), -9)
                for each in running:
                    each.result()

        unseen = {version: write for writer in writers for version, write in writer.versions.items()}
        print(f"{rounds} rounds, {len(unseen)} acknowledged creates and patches")
        with serve(self.log) as served:
            for writer in writers:
                writer.check(served)
            with closing(served.open("GET", f"{MAPS}?watch=1&resourceVersion=1")) as watch:
                while unseen:
                    item = json.loads(watch.readline())["object"]
                    if write := unseen.pop(int(item["metadata"]["resourceVersion"]), None):
                        self.assertEqual((item["metadata"]["name"], item["data"]["mark"]), write)
        self.assertEqual(reckon("verify", self.log).returncode, 0)

    def fill_the_disk(self):
        """A limit on the size of files stands in for a full disk, which only root could make."""
        served = self.start()
        self.assertEqual(served.ask("POST", MAPS, {"metadata": {"name": "before"}})[0], 201)
        (written,) = (self.log / "events").glob("*.log")
        # The first refused write is torn, and the others find no room at all.
        for room in [written.stat().st_size + 500, 300, 300]:
            resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
            code, refusal = served.ask("POST", MAPS, {"metadata": {"name": "refused"}, "data": {"k": "x" * 2000}})
            self.assertEqual(code, 500)
            self.assertRegex(refusal["message"], f"cannot write to the log {self.log}: .*File too large")
        self.assertEqual([item["metadata"]["name"] for item in served.ask("GET", MAPS)[1]["items"]], ["before"])
        with closing(served.open("GET", f"{MAPS}?watch=1&resourceVersion=1")) as watch:
            self.assertEqual(json.loads(watch.readline())["object"]["metadata"]["name"], "before")
        return served

    def stored(self):
        return reckon("get", self.log, "configmaps", "-o", "name").stdout.split()

    def test_writes_go_on_once_a_full_disk_has_room(self):
        served = self.fill_the_disk()
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        deadline = time.monotonic() + PATIENCE
        while served.ask("POST", MAPS, {"metadata": {"name": "later"}})[0] != 201:
            self.assertLess(time.monotonic(), deadline)
        self.assertEqual(served.stop(), 0)
        self.assertEqual(self.stored(), ["configmap/before", "configmap/later"])
        self.assertEqual(reckon("verify", self.log).stderr, "")

    def test_a_log_that_could_not_be_closed_for_a_full_disk_opens(self):
        self.assertEqual(self.fill_the_disk().stop(), 3)
        self.assertEqual(self.stored(), ["configmap/before"])
        with serve(self.log) as served:
            self.assertEqual(served.ask("POST", MAPS, {"metadata": {"name": "later"}})[0], 201)


if __name__ == "__main__":
    unittest.main()
