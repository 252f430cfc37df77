"""Follows docs/quickstart.md from the installed binary on, and then docs/tutorial.md."""

import os
import shutil
import textwrap
from pathlib import Path

from transcript import blocks, follow

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 1800


def test_the_quick_start_and_then_the_tutorial(tmp_path):
    project = shutil.copytree(ROOT / "examples/backup-operator", tmp_path / "backup-operator")
    (tmp_path / "reckon").symlink_to(Path(os.environ["RECKON_BIN"]).resolve())
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    quick_start, tutorial = ((ROOT / "docs" / name).read_text() for name in ["quickstart.md", "tutorial.md"])
    (code,) = blocks(tutorial, "go")
    assert textwrap.indent(code, "\t") in (project / "internal/controller/backup_controller.go").read_text()
    assert "\n".join(follow(quick_start, project, environment, PATIENCE)) == ""
    assert "\n".join(follow(tutorial, project, environment, PATIENCE)) == ""
