"""Follows docs/quickstart.md word for word, in the current directory. The argument is the git URL to clone."""

import os
import subprocess
import sys
from pathlib import Path

from transcript import blocks, follow

PAGE = (Path(__file__).resolve().parents[2] / "docs/quickstart.md").read_text()
PATIENCE = 1800


def main(url: str) -> str | None:
    (install,) = blocks(PAGE, "sh")
    commands = install.replace("file://localhost/path/to/reckon", url)
    output = subprocess.check_output(["bash", "-ec", f"{{ {commands}}} >&2; pwd"], text=True)
    return "\n".join(follow(PAGE, Path(output.strip()), os.environ, PATIENCE)) or None


sys.exit(main(sys.argv[1]))
