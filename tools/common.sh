# Shared by ./dev and .ci/run, which set $root. Progress goes to stderr only.
# shellcheck shell=bash

builds=${root:?}/build-dev
reports=$builds/reports
venv=${XDG_CACHE_HOME:-$HOME/.cache}/ggml-gobject/venv
# Once a checkout has been linted, warnings are errors in its main build.
# shellcheck disable=SC2034
linted=$builds/linted
failed_checks=()

# Lets one build serve another that compiles the same file with the same flags.
export CCACHE_NOHASHDIR=1

say() {
  printf '%s\n' "$*" >&2
}

die() {
  say "${0##*/}: $*"
  exit 1
}

# check NAME COMMAND...: a failure is noted, and the next check still runs.
check() {
  local start=$SECONDS
  say "== $1"
  "${@:2}" || failed_checks+=("$1")
  say "== $1 took $((SECONDS - start)) s"
}

# Takes Debian's names.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    [ -d "$builds/main" ] || say "Install your distribution's equivalents of: $*"
    return
  fi

  local installed package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  say "Installing ${missing[*]}"
  if [ "$(id -u)" -ne 0 ]; then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  apt=(flock "$root/dev" "${apt[@]}") # the two lanes of CI take turns
  "${apt[@]}" update </dev/null >&2 || say "Going on with the package lists as they are"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Puts first on PATH a python3 that has the system's gi and the given modules from PyPI.
need_modules() {
  local constraints=$root/tools/constraints.txt stamp
  stamp=$venv/.installed-$(cat "$constraints" - <<<"$*" | cksum | tr ' ' -)

  if [ ! -e "$stamp" ]; then
    say "Installing $* in $venv"
    mkdir -p "$venv"
    (
      flock 9
      [ -x "$venv/bin/pip" ] || /usr/bin/python3 -m venv --system-site-packages "$venv"
      "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile \
        --constraint "$constraints" "$@"
    ) 9>"$venv.lock" </dev/null >&2
    touch "$stamp"
  fi
  export PATH=$venv/bin:$PATH
}

need_node_modules() {
  command -v npm >/dev/null || need_packages nodejs npm
  if [ ! "$root/node_modules/.package-lock.json" -nt "$root/package-lock.json" ]; then
    say "Installing ESLint and TypeScript"
    (cd "$root" && npm ci --ignore-scripts --no-audit --no-fund </dev/null >&2)
  fi
}

# build NAME SOURCE [MESON OPTION...]: builds in $builds/NAME, silently if nothing has changed.
build() {
  local folder=$builds/$1 log=$builds/$1.log
  mkdir -p "$builds"
  (
    flock 9
    if [ ! -e "$folder/build.ninja" ] || [ "$(cat "$folder/options" 2>&1)" != "$*" ]; then
      say "Configuring $folder"
      rm -rf "$folder"
      meson setup "$folder" "${@:2}" >"$log" 2>&1 || { cat "$log" >&2 && exit 1; }
      echo "$*" >"$folder/options"
    fi
    if [[ $(ninja -C "$folder" -n) != *'no work to do'* ]]; then
      ninja -C "$folder" >&2
    fi
  ) 9>"$folder.lock" </dev/null
}

# meson_test NAME [OPTION...]: tests the build of that name, and files a report.
meson_test() {
  local status=0
  meson test -C "$builds/$1" --print-errorlogs --timeout-multiplier 2 "${@:2}" || status=1
  mkdir -p "$reports"
  cp "$builds/$1/meson-logs/testlog.junit.xml" "$reports/$1.xml"
  return $status
}
