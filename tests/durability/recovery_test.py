"""What the commands give back of a damaged log, and what an interrupted copy leaves."""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from served import PATIENCE, RECKON, Served, reckon, scratch, serve

MAPS = "/api/v1/namespaces/default/configmaps"
# The resourceVersion of a new cluster.
NEW = 23


def contents(path):
    return {each: each.read_bytes() for each in [path, *path.rglob("*")] if each.is_file()}


def change_a_byte(path, fraction):
    data = bytearray(path.read_bytes())
    data[int(len(data) * fraction)] ^= 0xFF
    path.write_bytes(data)


def fill(log, count, padding=0):
    """Makes the ConfigMaps c1, c2 and so on, each at the next resourceVersion."""
    maps = [
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": f"c{number}"}, "data": {"k": "x" * padding}}
        for number in range(1, count + 1)
    ]
    text = "\n".join(map(json.dumps, maps))
    subprocess.run([RECKON, "apply", log, "-f", "-"], input=text, text=True, stdout=subprocess.DEVNULL, check=True)


class RecoveryTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(scratch()))
        self.whole = self.directory / "whole"
        self.log = self.directory / "log"
        self.new = self.directory / "new"

    def make(self):
        fill(self.whole, 1000, padding=200)
        shutil.copytree(self.whole, self.log)

    def make_killed(self):
        served = Served(self.directory, self.whole)
        for number in range(1, 201):
            served.ask("POST", MAPS, {"metadata": {"name": f"c{number}"}})
        served.process.kill()
        served.process.wait()
        shutil.copytree(self.whole, self.log)

    def file(self, pattern):
        return max(self.log.glob(f"events/{pattern}"), key=lambda path: path.stat().st_size)

    def digests(self, *words):
        verified = reckon("verify", *words, "-o", "json")
        self.assertEqual(verified.returncode, 0, verified.stderr)
        return {name: value for name, value in json.loads(verified.stdout).items() if name != "snapshots"}

    def assert_recovers(self, versions, loss):
        before = contents(self.log)
        for words in (["get", "cm"], ["log"], ["verify"], ["export", self.directory / "out"]):
            refused = reckon(words[0], self.log, *words[1:])
            self.assertEqual((refused.returncode, refused.stdout), (3, ""))
            self.assertIn("reckon fork", refused.stderr)
        good = int(re.search(r"last good resourceVersion is (\d+)", refused.stderr)[1])
        self.assertIn(good - NEW, versions)

        forked = reckon("fork", self.log, self.new, "-o", "json")
        self.assertEqual(forked.returncode, 0, forked.stderr)
        self.assertRegex(forked.stderr, loss)
        result = json.loads(forked.stdout)
        self.assertEqual((result["resourceVersion"], result["events"]), (good, result["damage"]["goodEvents"]))
        self.assertEqual(self.digests(self.new), self.digests(self.whole, "--at", f"@{result['events']}"))
        self.assertEqual(self.digests(self.log, "--at", str(good)), self.digests(self.whole, "--at", str(good)))
        self.assertEqual(reckon("get", self.log, "cm", "--at", str(good + 1)).returncode, 3)
        self.assertEqual(reckon("fork", self.log, self.directory / "past", "--at", str(good + 1)).returncode, 3)
        self.assertEqual(contents(self.log), before)
        with serve(self.new) as served:
            self.assertEqual(served.ask("POST", MAPS, {"metadata": {"name": "more"}})[0], 201)

    def test_a_changed_byte_in_a_table(self):
        self.make()
        change_a_byte(self.file("*.sst"), 0.6)
        self.assert_recovers(range(300, 700), r"events @\d+ to @\d+ are lost\n")

    def test_a_changed_byte_in_the_index_or_footer_of_a_table(self):
        fill(self.whole, 100)
        for from_end in range(1, 1000, 37):
            with self.subTest(from_end=from_end):
                for directory in (self.log, self.new):
                    shutil.rmtree(directory, ignore_errors=True)
                shutil.copytree(self.whole, self.log)
                table = self.file("*.sst")
                change_a_byte(table, 1 - from_end / table.stat().st_size)
                self.assertEqual(reckon("fork", self.log, self.new).returncode, 0)
                self.assertEqual(self.digests(self.new), self.digests(self.whole))

    def test_a_table_that_is_cut_short(self):
        self.make()
        table = self.file("*.sst")
        table.write_bytes(table.read_bytes()[: table.stat().st_size // 2])
        self.assert_recovers(range(300, 700), r"events @\d+ to @\d+ are lost\n")

    def test_a_changed_byte_in_the_manifest(self):
        self.make()
        change_a_byte(self.file("MANIFEST-*"), 0.1)
        self.assert_recovers([1000], "no event is lost")

    def test_a_missing_head(self):
        self.make()
        (self.log / "HEAD").unlink()
        self.assert_recovers([1000], "does not show how many there were")

    def test_a_changed_byte_in_the_write_ahead_log(self):
        self.make_killed()
        change_a_byte(self.file("*.log"), 0.95)
        self.assert_recovers(range(100, 200), "are lost, and any that followed")

    def test_a_loss_of_power_that_dropped_acknowledged_writes(self):
        self.make_killed()
        os.truncate(self.file("*.log"), self.file("*.log").stat().st_size - 4096)
        self.assert_recovers(range(100, 199), "are lost, and any that followed")

    def test_a_loss_of_power_that_left_zeros_for_acknowledged_writes(self):
        self.make_killed()
        self.file("*.log").write_bytes(self.file("*.log").read_bytes()[:-4096] + bytes(4096))
        self.assert_recovers(range(100, 199), "are lost, and any that followed")

    def test_a_copy_of_a_live_log_that_took_head_last(self):
        with serve(self.whole) as served:
            for number in range(1, 21):
                served.ask("POST", MAPS, {"metadata": {"name": f"c{number}"}})
                if number == 10:
                    shutil.copytree(self.whole, self.log)
            shutil.copy(self.whole / "HEAD", self.log)
        self.assert_recovers([10], "are lost, and any that followed")

    def test_an_export_that_is_cut_short(self):
        fill(self.whole, 50)
        reckon("export", self.whole, self.log)
        os.truncate(self.log, self.log.stat().st_size - 200)
        self.assert_recovers(range(30, 50), "does not show how many there were")

    def test_damage_that_opening_a_large_log_does_not_look_for(self):
        with serve(self.whole) as served:
            for number in range(1, 51):
                noise = random.Random(number).randbytes(400_000).hex()
                served.ask("POST", MAPS, {"metadata": {"name": f"c{number}"}, "data": {"k": noise}})
        shutil.copytree(self.whole, self.log)
        change_a_byte(self.file("*.sst"), 0.5)
        self.assertEqual(reckon("log", self.log).returncode, 3)
        self.assertIn("default/c2", reckon("log", self.log, "--at", str(NEW + 2)).stdout)
        self.assertRegex(reckon("fork", self.log, self.new).stderr, r"events @\d+ to @\d+ are lost")
        self.assertIn(self.digests(self.new)["resourceVersion"] - NEW, range(2, 50))

    def test_damage_to_the_first_event_leaves_nothing_to_recover(self):
        self.make()
        change_a_byte(self.file("*.sst"), 0)
        refused = reckon("fork", self.log, self.new)
        self.assertEqual(refused.returncode, 3)
        self.assertIn("nothing can be recovered", refused.stderr)
        self.assertFalse(self.new.exists())

    def test_a_damaged_fault_free_run_is_left_out(self):
        self.make()
        shutil.copytree(self.whole, self.log / "fault-free")
        (self.log / "fault-free/HEAD").unlink()
        self.assertIn("the fault-free run is left out", reckon("fork", self.log, self.new).stderr)
        self.assertEqual(self.digests(self.new), self.digests(self.whole))

    def test_every_reading_command_works_up_to_the_damage_and_says_so(self):
        self.make()
        change_a_byte(self.file("*.sst"), 0.6)
        for command, *words in [
            ["get", "cm", "--at", "40"],
            ["status", "--at", "40"],
            ["why", "cm/c3", "--at", "40"],
            ["blame", "cm/c3", "--at", "40"],
            ["log", "--at", "40"],
            ["log", "--to", "40"],
            ["bisect", "size(objects) > 3", "cm", "--at", "40"],
            ["diff", "2", "40"],
            ["diff", "2", "--at", "40"],
            ["show", "--at", "40"],
            ["report", self.directory / "r.html", "--at", "40"],
        ]:
            with self.subTest(command):
                done = reckon(command, self.log, *words)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertRegex(done.stderr, "warning: .* is damaged: .* are lost")
                self.assertEqual(done.stdout, reckon(command, self.whole, *words).stdout)
        with serve(self.log, "--at", "40") as past:
            self.assertEqual(len(past.ask("GET", MAPS)[1]["items"]), 40 - NEW)


class InterruptedForkTest(unittest.TestCase):
    def test_it_leaves_nothing(self):
        directory = Path(self.enterContext(scratch()))
        fill(directory / "log", 5000, padding=2000)
        out = directory / "out"
        out.mkdir()
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            command = [RECKON, "fork", directory / "log", out / "parent/new"]
            fork = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
            with self.subTest(ending), fork:
                while fork.poll() is None and not list(out.glob("*/events")):
                    time.sleep(0.001)
                os.killpg(fork.pid, ending)
                fork.communicate(timeout=PATIENCE)
                if (out / "parent/new").exists():  # It won the race.
                    self.assertEqual(reckon("verify", out / "parent/new").stderr, "")
                    shutil.rmtree(out / "parent")
                self.assertEqual(list(out.iterdir()), [])

    def test_an_empty_directory_is_filled_in_place(self):
        directory = Path(self.enterContext(scratch()))
        fill(directory / "log", 1)
        new = directory / "new"
        new.mkdir()
        inode = new.stat().st_ino
        self.assertEqual(reckon("fork", directory / "log", new).returncode, 0)
        self.assertEqual((new.stat().st_ino, new.stat().st_mode & 0o777), (inode, 0o700))
        self.assertEqual(sorted(path.name for path in new.iterdir()), ["HEAD", "events"])
        self.assertEqual(reckon("verify", new).stdout, reckon("verify", directory / "log").stdout)


if __name__ == "__main__":
    unittest.main()
