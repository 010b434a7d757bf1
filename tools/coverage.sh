#!/bin/bash
# Measures which lines of C the tests run. Start it by `./dev coverage`, which installs what the
# tests need. Arguments go to pytest. docs/testing.md has the method.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "$0")")")
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
cd "$root"

folder=$builds/coverage

# Threads share the counters, which must be atomic. That is too slow for the kernels.
build coverage "$root" -Db_coverage=true -Doptimization=1 -Ddebug=false \
  -Dc_args='-fprofile-update=atomic -fprofile-exclude-files=engine/kernels/' \
  -Dintrospection=enabled -Dpython=enabled
find "$folder" -name '*.gcda' -delete

export PATH=$folder/ggml-gobject/cli:$PATH
export GI_TYPELIB_PATH=$folder/ggml-gobject
export LD_LIBRARY_PATH=$folder/ggml-gobject
export PKG_CONFIG_PATH=$folder/meson-uninstalled
export PYTHONPATH=$folder/bindings/python:$root/bindings/python

check meson meson test -C "$folder" --no-rebuild --print-errorlogs --no-suite python -t 4
check pytest pytest --durations=25 "$@"

mkdir -p "$folder/report"
gcovr --root "$root" --exclude '(.*/)?tests/' --exclude '.*/engine/kernels/' --exclude "$builds" \
  --html-details "$folder/report/index.html" --csv "$folder/report/files.csv" \
  --txt "$folder/report/files.txt" "$folder"

# A layer is the second folder of a path, or the third in the engine.
awk -F, 'NR > 1 {
    split($1, part, "/")
    layer = part[1] == "subprojects" ? part[2] "/" part[3] : part[1] "/" part[2]
    lines[layer] += $2; run[layer] += $3; lines["total"] += $2; run["total"] += $3
  }
  END {
    for (layer in lines)
      printf "%-22s %6d lines %6.1f%%\n", layer, lines[layer], 100 * run[layer] / lines[layer]
  }' "$folder/report/files.csv" | sort

say "Each line is marked in $folder/report/index.html"
[ ${#failed_checks[@]} -eq 0 ] || die "failed: ${failed_checks[*]}"
