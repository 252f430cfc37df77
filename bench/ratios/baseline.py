"""Builds the first release, which some rows are measured beside."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

COMMIT = "f8a198b"
# Today's gallery has the sound writes, and that release's had none.
_SHARED_SOURCES = ["bench/first_finding.cc", *map(str, Path("examples/gallery").glob("*.[ch]*"))]
_TARGET = """
load("//tools/bazel:defs.bzl", "reckon_binary")

reckon_binary(
    name = "first_finding",
    srcs = ["first_finding.cc"] + glob(["*.h", "*.cc"], exclude = ["first_finding.cc", "gallery.cc", "*_test.cc"]),
    deps = ["//model:json", "//sim/client", "//sim/controller:controllers", "//sim/search"],
)
"""


@functools.cache
def checkout() -> Path:
    """With `reckon` and `first_finding` built. The first call takes a whole build."""
    root = Path(os.environ.get("RECKON_BASELINE", Path.home() / f".cache/reckon/baseline-{COMMIT}"))
    if not (root / "WORKSPACE").exists():
        root.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-x", "-C", root], input=subprocess.check_output(["git", "archive", COMMIT]), check=True)
    for source in _SHARED_SOURCES:
        shutil.copy(source, root / "examples/gallery")
    (root / "examples/gallery/BUILD.bazel").write_text(_TARGET)
    try:
        subprocess.run(["bazel", "build", "//cli:reckon", "//examples/gallery:first_finding"], cwd=root, check=True)
    finally:
        subprocess.run(["bazel", "shutdown"], cwd=root, check=False)
    return root
