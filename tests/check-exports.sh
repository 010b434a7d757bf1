#!/bin/sh
# An app may load libggml, OpenBLAS or oneDNN beside us, so the library exports only ggo_*.
set -eu

symbols=$(nm --dynamic --defined-only "$1" | awk '$2 != "A" { print $3 }')

if ! echo "$symbols" | grep -q '^ggo_error_quark'; then
  echo "$1 does not export the public API" >&2
  exit 1
fi
if echo "$symbols" | grep -v '^ggo_' >&2; then
  echo "$1 exports the symbols above, which are not public" >&2
  exit 1
fi
