#!/usr/bin/env bash
# demo.sh DATABASE RECKON LOG
# The story that tools/demo tells, given the two binaries. It runs from the
# repository's root.
set -euo pipefail
database=$1 reckon=$2 log=$3
scenario=examples/database/scenario.yaml
seeds=300

say() { printf '\n== %s\n\n' "$1"; }
fail() {
  echo "demo: $1" >&2
  exit 1
}
# Passes a command's output on, and requires it to report a finding.
expect_finding() {
  local output status=0
  output=$("$@") || status=$?
  [[ $status == 1 && $output == *FOUND* ]] || fail "expected a finding, and got status $status"
  echo "$output"
}

cat <<'TEXT'
examples/database is an operator that runs a schema migration once for each
Database and then starts its servers. Its scenario asserts nothing.
TEXT

say "1. With no fault, as an ordinary test would run it, all is well"
"$database" explore "$scenario" --controllers racy --seeds 1 | sed -n 1p

say "2. Search up to $seeds seeds: other orders, lagging caches, failed requests, crashes"
echo "Each line is an event of the log: its address, its actor (#reconcile), and what happened."
echo
expect_finding "$database" explore "$scenario" --controllers racy --seeds "$seeds" \
  --stop-at-first --log "$log"

say "3. Replay the RocksDB log in a new process"
replayed=$(expect_finding "$database" replay "$log" --controllers racy)
[[ $replayed == *"events are as in the log" ]] || fail "the replay differs: $replayed"
sed -n '1p;$p' <<<"$replayed"
"$reckon" verify "$log"

say "4. The fixed operator gives the Job a fixed name, and passes the same $seeds seeds"
"$database" explore "$scenario" --controllers fixed --seeds "$seeds"

say "Look around"
printf '  tools/reckon %s\n' "log $(printf %q "$log")" "get $(printf %q "$log") jobs" \
  "status $(printf %q "$log")"
