"""How a release of Kubernetes is chosen, and that a log keeps it."""

import os
import subprocess
import unittest
from pathlib import Path
from unittest import mock

from served import PATIENCE, reckon, scratch, serve

EXAMPLE = Path("examples/database").absolute()
POD = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {hostnameOverride: b, containers: [{name: a, image: a}]}}"


class ReleasesTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(scratch()))
        self.log = self.home / "cluster.log"

    def minor(self, *arguments):
        with serve(*arguments) as server:
            return server.ask("GET", "/version")[1]["minor"]

    def search(self, cluster, *arguments, controllers="fixed", seeds="1"):
        scenario = self.home / "scenario.yaml"
        text = (EXAMPLE / "scenario.yaml").read_text().replace("database_crd", f"{EXAMPLE}/database_crd")
        scenario.write_text(f"{text}cluster: {cluster}\n")
        command = [
            EXAMPLE / "database",
            "explore",
            scenario,
            "--controllers",
            controllers,
            "--seeds",
            seeds,
            *arguments,
        ]
        # Without Bazel's variables it saves no log.
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False, env={})
        return done.stdout + done.stderr

    def test_a_flag_overrides_the_environment_which_overrides_the_newest(self):
        self.assertEqual(self.minor(), "37")
        with mock.patch.dict(os.environ, RECKON_KUBERNETES_VERSION="1.35"):
            self.assertEqual(self.minor(), "35")
            self.assertEqual(self.minor("--kubernetes-version", "1.36"), "36")

    def test_a_log_keeps_its_release_and_gates(self):
        (self.home / "pod.yaml").write_text(POD)
        self.minor(self.log, "--kubernetes-version", "1.34", "--feature-gates", "HostnameOverride=true")
        with mock.patch.dict(os.environ, RECKON_KUBERNETES_VERSION="1.36"):
            self.assertEqual(self.minor(self.log), "34")
        self.assertEqual(reckon("apply", self.log, "-f", self.home / "pod.yaml").returncode, 0)
        self.assertIn("hostnameOverride: b", reckon("get", self.log, "pod/a", "-o", "yaml").stdout)
        self.assertRegex(reckon("scenario", self.log).stdout, r"HostnameOverride: true\n  kubernetesVersion: .1\.34.\n")
        refused = reckon("apply", self.log, "-f", self.home / "pod.yaml", "--kubernetes-version", "1.37")
        self.assertEqual(refused.returncode, 1)
        self.assertIn("a log keeps its release", refused.stderr)

    def test_an_unknown_release_makes_no_log(self):
        refused = reckon("serve", self.log, "--kubeconfig", self.home / "config", "--kubernetes-version", "1.33")
        self.assertIn("1.34, 1.35, 1.36, 1.37", refused.stderr)
        self.assertFalse(self.log.exists())

    def test_a_search_takes_the_scenarios_unless_it_is_told_another(self):
        cluster = "{kubernetesVersion: 1.34, featureGates: {ImageVolume: true}}"
        self.assertIn("on Kubernetes 1.34 with ImageVolume=true\n", self.search(cluster))
        self.assertIn("on Kubernetes 1.36\n", self.search(cluster, "--kubernetes-version", "1.36"))
        self.assertIn("cluster.kubernetesVersion", self.search("{kubernetesVersion: 1.2}"))

    def test_the_command_that_repeats_a_finding_names_the_release(self):
        report = self.search("{}", "--kubernetes-version", "1.35", "--stop-at-first", controllers="racy", seeds="100")
        self.assertRegex(report, r"replay: .* --kubernetes-version 1\.35 ")


if __name__ == "__main__":
    unittest.main()
