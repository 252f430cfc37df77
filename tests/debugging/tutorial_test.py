"""Runs the commands of docs/tutorial.md. Each must print what the page shows, where "..." stands for any text."""

import os
import re
import subprocess
import textwrap
import unittest
from pathlib import Path

from served import PATIENCE, RECKON, scratch

EXAMPLE = Path("examples/database").absolute()
PAGE = Path("docs/tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def pattern(shown):
    """A "..." on a line of its own is any lines, and otherwise any part of its line."""
    return "".join(
        r"(.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + " *\n"
        for line in shown.splitlines()
    )


class TutorialTest(unittest.TestCase):
    def test_each_command_prints_what_is_shown(self):
        home = self.enterContext(scratch())
        environment = {"PATH": f"{Path(RECKON).parent}:{EXAMPLE}:{os.environ['PATH']}", "EXAMPLE": str(EXAMPLE)}
        steps = [step for block in blocks("console") for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]
        self.assertEqual(len(steps), PAGE.count("\n$ "))
        for step in steps:
            command, shown = step.split("\n", 1)
            done = subprocess.run(
                ["bash", "-c", f"exec 2>&1; {command}"],
                capture_output=True,
                text=True,
                timeout=4 * PATIENCE,
                check=False,
                cwd=home,
                env=environment,
            )
            with self.subTest(command):
                self.assertTrue(re.fullmatch(pattern(shown), done.stdout), f"it printed:\n{done.stdout}")
                self.assertEqual(done.returncode, 1 if shown.startswith("FOUND") else 0)

    def test_the_code_is_the_operators(self):
        (code,) = blocks("cpp")
        self.assertIn(textwrap.indent(code, "  "), (EXAMPLE / "operator.cc").read_text())


if __name__ == "__main__":
    unittest.main()
