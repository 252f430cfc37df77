#!/usr/bin/env bash
# Tells Bazel the commit that `reckon --version` prints.
set -euo pipefail

commit=$(git rev-parse --short=12 HEAD 2>/dev/null) || exit 0
git diff --quiet HEAD || commit+=+changed
echo "STABLE_RECKON_COMMIT $commit"
