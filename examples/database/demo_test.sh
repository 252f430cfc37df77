#!/usr/bin/env bash
# Two runs of the demo leave the same log.
set -euo pipefail
unset XML_OUTPUT_FILE # The searches would report their findings as this test's.
for run in first second; do
  log=$TEST_TMPDIR/$run.log
  examples/database/demo.sh examples/database/database cli/reckon "$log"
  cli/reckon verify "$log" | grep -Eo '[0-9a-f]{64}' >"$TEST_TMPDIR/$run.digests"
  cli/reckon log "$log" -o json >"$TEST_TMPDIR/$run.json"
done
grep -q 'END/jobs.batch/extra' "$TEST_TMPDIR/first.json"
cmp "$TEST_TMPDIR"/{first,second}.digests
cmp "$TEST_TMPDIR"/{first,second}.json
