#!/usr/bin/env bash
# Usage: run.sh [TARGET [MINUTES]]
# Fuzzes one target, or "all", for 10 minutes of CPU time each. With 0 minutes, it only builds.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=${here%/tests/fuzz}
build=$root/build-fuzz
targets=("${1:-all}")
minutes=${2:-10}

[ "${targets[0]}" != all ] || mapfile -t targets < <(ls "$here/corpus")
if [ ! -d "$here/corpus/${targets[0]}" ] || [[ ! $minutes =~ ^(0|[1-9][0-9]*)$ ]]; then
  echo "Usage: $0 [all$(cd "$here/corpus" && printf '|%s' *) [MINUTES]]" >&2
  exit 2
fi

if [ ! -e "$build/build.ninja" ]; then
  flags="'-O1', '-g1', '-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all'"
  flags+=", '-D__SANITIZE_ADDRESS__'" # as gcc does
  CC=${CC:-clang} meson setup "$build" "$root" --buildtype=plain --auto-features=disabled \
    -Daudio=enabled -Dfuzzers=true -Db_sanitize=address,undefined -Db_lundef=false \
    "-Dc_args=[$flags, '-fsanitize-coverage-ignorelist=$here/uncovered.txt']" >&2
fi
ninja -C "$build" tests/fuzz/fuzz ggml-gobject/formats/audio/module/ggo-sndfile.so >&2
[ "$minutes" -gt 0 ] || exit 0

# Large allocations fail. Where a file chose their size, that must be an error and not an abort.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=128:handle_abort=1
export LSAN_OPTIONS=suppressions=$here/leaks.txt:print_suppressions=0
export UBSAN_OPTIONS=print_stacktrace=1 G_SLICE=always-malloc
[ ! -w /dev/shm ] || export TMPDIR=/dev/shm

# The dictionary is every word that the parsers spell out in a string.
grep -rhoE '"[^"]*"' --include='*.c' "$root"/ggml-gobject/{formats,text,models} |
  grep -vE '\w \w+ \w|\.h"$' | grep -oE '[A-Za-z_][A-Za-z0-9_.-]+' | sort -u |
  sed 's/.*/"&"/' | cat - "$here/syntax.dict" >"$build/words.dict"

for target in "${targets[@]}"; do
  found=$build/corpus/$target
  mkdir -p "$found" "$build/findings"
  if [ "$target" = template ]; then
    split -l 1 "$root/tests/python/text/templates/constructs.txt" "$found/construct-"
    cp "$root"/tests/python/text/templates/*.jinja "$found"
  fi

  # libFuzzer counts the wall clock, so a limit on CPU time ends the run instead.
  GGML_FUZZ_TARGET=$target bash -c 'ulimit -S -t "$0" && exec "$@"' $((minutes * 60)) \
    "$build/tests/fuzz/fuzz" -dict="$build/words.dict" -max_len=6000 -timeout=120 \
    -print_final_stats=1 -artifact_prefix="$build/findings/$target-" "$found" "$here/corpus/$target"
done
