"""Follows docs/tutorial-cpp.md."""

import os
import textwrap
import unittest
from pathlib import Path

from served import PATIENCE, RECKON, scratch
from transcript import blocks, follow

EXAMPLE = Path("examples/database").absolute()
PAGE = Path("docs/tutorial-cpp.md").read_text()


class TutorialTest(unittest.TestCase):
    def test_each_command_prints_what_is_shown(self):
        home = self.enterContext(scratch())
        environment = {"PATH": f"{Path(RECKON).parent}:{EXAMPLE}:{os.environ['PATH']}", "EXAMPLE": str(EXAMPLE)}
        self.assertEqual("\n".join(follow(PAGE, home, environment, 4 * PATIENCE)), "")

    def test_the_code_is_the_operators(self):
        (code,) = blocks(PAGE, "cpp")
        self.assertIn(textwrap.indent(code, "  "), (EXAMPLE / "operator.cc").read_text())


if __name__ == "__main__":
    unittest.main()
