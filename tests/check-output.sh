#!/bin/sh
# Usage: check-output.sh FILE COMMAND...: the command succeeds, and prints what the file holds.
set -eu

expected=$1
shift
output=$("$@")
printf '%s\n' "$output" | diff -u "$expected" -
