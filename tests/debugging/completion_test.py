"""Presses Tab in real shells: those in $SHELLS, or else bash."""

import os
import pty
import re
import select
import subprocess
import unittest
from pathlib import Path

from served import PATIENCE, RECKON, reckon, scratch

MANIFESTS = """
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings", "namespace": "shop"}}
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "setup"}}
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "team:reader"}}
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "team $(echo x)"}}
"""
# What is typed, and the word that Tab makes of its end.
COMPLETIONS = {
    "expo": "export",
    "help veri": "verify",
    "completion fi": "fish",
    "get my.log --names": "--namespace",
    "get my.log -o ya": "yaml",
    "get my.log --output=ya": "--output=yaml",
    "export my.log in.js": "in.json",
    "get my.log -n sh": "shop",
    "get my.log conf": "configmaps",
    "get my.log cm,statefulsets.a": "cm,statefulsets.apps",
    "get my.log -n shop CM se": "settings",
    "get ~/my.log --namespace=default cm/se": "cm/setup",
    "get 'my file' cm/setup cm/sett": "cm/settings",
    "log my.log role/te": "role/team:reader",
    "log my.log role team:r": "team:reader",
    "log my.log --actor reckon-a": "reckon-apply",
    "diff my.log 12 cm sett": "settings",
    "why my.log cm/sett": "cm/settings",
    "log absent.log cm/se": "cm/se",
}
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source <(reckon completion bash)"),
    "zsh": (["zsh", "-f", "-i"], "bindkey -e; autoload compinit; compinit -u; source <(reckon completion zsh)"),
    "fish": (["fish", "--no-config", "-i"], "reckon completion fish | source"),
}


class Shell:
    def __init__(self, command, home):
        self.terminal, inner = pty.openpty()
        environment = {"HOME": str(home), "PATH": f"{Path(RECKON).parent}:/usr/bin:/bin", "TERM": "xterm"}
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], stdin=inner, stdout=inner, stderr=inner, cwd=home, env=environment
        )
        os.close(inner)
        self.lines = 0

    def enter(self, keys):
        """Types a line, and waits until it has run."""
        self.lines += 1
        os.write(self.terminal, f"{keys}; printf '[%s]' {self.lines}\r".encode())
        shown = b""
        while f"[{self.lines}]".encode() not in shown:
            if not select.select([self.terminal], [], [], PATIENCE)[0]:
                raise TimeoutError(shown)
            shown += os.read(self.terminal, 4096)
        return shown.decode()

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


class CompletionTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(scratch()))
        (self.home / "in.json").write_text(MANIFESTS)
        self.log = self.home / "my.log"
        self.assertEqual(reckon("apply", self.log, "-f", self.home / "in.json").returncode, 0)
        self.assertEqual(reckon("export", self.log, self.home / "my file").returncode, 0)

    def test_tab_completes_the_word(self):
        for name in os.environ.get("SHELLS", "bash").split():
            command, setup = SHELLS[name]
            shell = Shell(command, self.home)
            self.addCleanup(shell.close)
            shell.enter(setup)
            for typed, word in COMPLETIONS.items():
                with self.subTest(shell=name, typed=typed):
                    # Control-A and Control-E go to the ends of the line.
                    shown = shell.enter(f"reckon {typed}\t \x01printf '{{%s}}' \x05")
                    self.assertEqual(re.findall(r"\{([^%{}]*)\}", shown)[-1], word)

    def test_every_command_is_offered_and_has_examples(self):
        commands = [line.split()[0] for line in reckon("__complete", "").stdout.splitlines()[1:]]
        listed = re.findall(r"^  ([a-z][a-z-]*)  ", reckon("--help").stdout, re.MULTILINE)
        self.assertEqual(sorted(commands), sorted(listed))
        for command in commands:
            self.assertIn("Examples:", reckon(command, "--help").stdout)

    def test_kinds_in_use_come_before_all_others(self):
        offered = reckon("__complete", "get", self.log, "").stdout.split()
        self.assertIn("configmaps", offered)
        self.assertNotIn("deployments", offered)


if __name__ == "__main__":
    unittest.main()
