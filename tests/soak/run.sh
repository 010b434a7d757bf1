#!/bin/bash
# Usage: run.sh [RUNS [SEED]], in the environment of ./dev run
# Shares the runs among C under ThreadSanitizer, plain C, Python and GJS.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
root=${here%/tests/soak}
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"

runs=${1-100000}
seed=${2-$RANDOM}
[[ $runs =~ ^[1-9][0-9]{3,8}$ && $runs -ge 4000 && $seed =~ ^[0-9]+$ ]] ||
  die "usage: [RUNS [SEED]], with at least 4000 runs"

build tsan "$root" -Db_sanitize=thread -Ddebug=false -Dc_args=-g1 \
  -Dintrospection=disabled -Dpython=disabled

# soak RUNS ARGUMENT...
soak() {
  python3 "$here/soak.py" --seed "$seed" --runs "$@"
}

# The environment's library is not the instrumented one.
soak_with_tsan() {
  LD_LIBRARY_PATH='' G_SLICE=always-malloc TSAN_OPTIONS=halt_on_error=1 \
    soak "$1" --growth 32 "$builds/tsan/tests/soak/worker"
}

fifth=$((runs / 5))
preload=(--preload "$builds/main/tests/soak/census.so" --)

say "$runs runs with seed $seed"
check 'C under TSan' soak_with_tsan $((runs - 3 * fifth))
check C soak $fifth "$builds/main/tests/soak/worker"
check Python soak $fifth "${preload[@]}" python3 "$here/worker.py"
check GJS soak $fifth "${preload[@]}" gjs -m "$here/worker.js"
[ ${#failed_checks[@]} -eq 0 ] || die "failed: ${failed_checks[*]}"
