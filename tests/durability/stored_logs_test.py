"""Logs that earlier builds wrote must open as they always did, and damage to one must never pass unnoticed.

Never write a stored log again, or change its digests. For a new type of event, add a log that has it.
"""

import json
import random
import re
import shutil
import unittest
from pathlib import Path

from served import reckon, scratch, serve

STORED = Path(__file__).parent / "stored"
FIRST = STORED / "format-1"


def contents(directory):
    return {path: path.read_bytes() for path in sorted(directory.rglob("*")) if path.is_file()}


class StoredLogsTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(scratch()))
        self.digests = json.loads((STORED / "digests.json").read_text())

    def copy(self, stored):
        target = self.directory / stored.name
        if stored.is_dir():
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(stored, target, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(stored, target)
        return target

    def test_each_opens_with_the_digests_that_it_always_had(self):
        self.assertEqual({path.name for path in STORED.iterdir()}, {"digests.json", *self.digests})
        for name, digests in self.digests.items():
            verified = reckon("verify", self.copy(STORED / name), "-o", "json")
            self.assertEqual(verified.stderr, "", name)
            self.assertLessEqual(digests.items(), json.loads(verified.stdout).items(), name)

    def test_they_have_every_type_of_event_and_of_edit(self):
        proto = Path("model/event.proto").read_text()
        outcomes = re.findall(r"(\w+) = \d+;", proto.split("oneof outcome {")[1].split("}")[0])
        operations = re.findall(r"(\w+) = \d+;", proto.split("enum Operation {")[1].split("}")[0])
        lines = "".join(reckon("log", self.copy(STORED / name), "--all", "-o", "json").stdout for name in self.digests)
        events = [json.loads(line) for line in lines.splitlines()]
        self.assertEqual(
            {event["type"].lower() for event in events}, {outcome.replace("_", "") for outcome in outcomes}
        )
        writes = [event["write"] for event in events if "write" in event]
        edits = [edit for write in writes for edit in write.get("edits", [])]
        self.assertEqual({edit.get("operation", "SET") for edit in edits}, set(operations))
        self.assertTrue(any(write.get("defersRemoval") for write in writes))

    def test_a_writer_carries_one_on(self):
        log = self.copy(FIRST)
        with serve(log, "--no-collect") as served:
            code, made = served.ask("POST", "/api/v1/namespaces/default/configmaps", {"metadata": {"name": "new"}})
        self.assertEqual(code, 201)
        self.assertGreater(int(made["metadata"]["resourceVersion"]), self.digests[FIRST.name]["resourceVersion"])
        self.assertEqual(reckon("verify", log).returncode, 0)

    def test_damage_is_refused_and_left_as_it_is_unless_no_event_suffers(self):
        chance = random.Random(1)
        manifest = self.directory / "a.yaml"
        manifest.write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: new}}")
        refused = 0
        for path, whole in contents(FIRST).items():
            places = [chance.randrange(len(whole)) for _ in range(3)] if whole else []
            flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
            for damaged in [None, b"", *flipped, *(whole[:at] for at in places)]:
                log = self.copy(FIRST)
                target = log / path.relative_to(FIRST)
                target.unlink() if damaged is None else target.write_bytes(damaged)
                before = contents(log)
                with self.subTest(file=path.name, length=damaged and len(damaged)):
                    verified = reckon("verify", log, "-o", "json")
                    if verified.returncode == 0:
                        self.assertLessEqual(self.digests[FIRST.name].items(), json.loads(verified.stdout).items())
                        continue
                    refused += 1
                    for done in [verified, reckon("apply", log, "-f", manifest)]:
                        self.assertEqual(done.returncode, 3)
                        self.assertRegex(done.stderr, r"is damaged: .+; the last good resourceVersion is \d+|newer")
                    self.assertEqual(contents(log), before)
        self.assertGreater(refused, 20)


if __name__ == "__main__":
    unittest.main()
