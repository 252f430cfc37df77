"""Plays every recorded case against `reckon serve`, wording included."""

import sys
from pathlib import Path

import conform
from served import serve

if __name__ == "__main__":
    files = sorted(str(path) for path in (Path(__file__).parent / "cases").glob("*.yaml"))
    with serve() as served:
        status = conform.main(["check", "--wording", "--patience=20", f"--kubeconfig={served.kubeconfig}", *files])
    sys.exit(status)
