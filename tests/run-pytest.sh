#!/bin/sh
# Runs the Python suite for `meson test`, which reads the status 77 as a skip.
if ! "$1" -c 'import numpy, pytest' 2>/dev/null; then
  echo "Skipped: $1 lacks NumPy or pytest. ./dev test installs them."
  exit 77
fi
exec "$1" -m pytest
