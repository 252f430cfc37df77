#!/usr/bin/env bash
# -P keeps imports to the files that the test declares.
PYTHONPATH=$PWD/$(dirname "$1"):$PWD/tests/conformance exec /usr/bin/python3 -B -P "$@"
