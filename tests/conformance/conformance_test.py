"""Plays every recorded case against `reckon serve`, wording included: each shard on one release."""

import os
import sys
from pathlib import Path

import conform
from recording import RELEASES
from served import serve

if __name__ == "__main__":
    assert int(os.environ["TEST_TOTAL_SHARDS"]) == len(RELEASES)
    Path(os.environ["TEST_SHARD_STATUS_FILE"]).touch()
    files = sorted(str(path) for path in (Path(__file__).parent / "cases").glob("*.yaml"))
    with serve("--kubernetes-version", RELEASES[int(os.environ["TEST_SHARD_INDEX"])]) as served:
        status = conform.main(["check", "--wording", "--patience=20", f"--kubeconfig={served.kubeconfig}", *files])
    sys.exit(status)
