# shellcheck shell=bash
# Sourced by the other scripts. Each function installs what is missing, and says so first.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PATH="$root/.venv/bin:$root/.tools/bin:$PATH"

say() { printf '%s\n' "$*" >&2; }
fail() { say "Error: $*"; exit 1; }
has() { command -v "$1" >/dev/null; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; elif has sudo; then sudo "$@"; else say "That needs root, and there is no sudo."; false; fi; }

# The virtual environment, with the pinned dependencies and the given extras.
need_packages() {
  local extras=${1:-} python
  local stamp="$root/.venv/installed${extras:+-$extras}"
  local wanted; wanted="$root $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
  [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$wanted" ] && return

  if ! [ -x "$root/.venv/bin/pip" ]; then
    for python in python3 python3.13 python3.12 python3.11 ""; do
      "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    [ -n "$python" ] || fail "Parzen needs Python 3.11 or later on PATH."
    say "Making a virtual environment in $root/.venv."
    "$python" -m venv "$root/.venv" || fail "Python's venv module is needed. On Debian and Ubuntu, install python3-venv."
  fi
  say "Installing the Python dependencies. This takes a minute or two."
  "$root/.venv/bin/python" -m pip install --quiet --constraint "$root/constraints.txt" --editable "$root${extras:+[$extras]}" >&2
  echo "$wanted" > "$stamp"
}

# Usage: system_install APT_NAME DNF_NAME BREW_ARGUMENT...
system_install() {
  if has apt-get; then
    say "Installing $1 with apt-get."
    as_root apt-get update -qq >&2 && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1" >&2
  elif has dnf; then
    say "Installing $2 with dnf."
    as_root dnf install -y "$2" >&2
  elif has brew; then
    say "Installing ${*: -1} with brew."
    brew install "${@:3}" >&2
  else
    return 1
  fi
}

has_redis() {
  local program
  program=$(command -v redis-server || command -v valkey-server) && "$program" --version | grep -Eq 'v=([7-9]|[1-9][0-9])\.'
}

need_redis() {
  has_redis && return
  local conda
  if conda=$(command -v micromamba || command -v mamba || command -v conda); then
    say "Redis 7 or later is not on PATH. Installing it from conda-forge into $root/.tools."
    "$conda" create --yes --quiet --prefix "$root/.tools/redis" --override-channels --channel conda-forge 'redis-server>=7' >&2
    mkdir -p "$root/.tools/bin"
    ln -sf ../redis/bin/redis-server ../redis/bin/redis-cli "$root/.tools/bin"
  else
    say "Redis 7 or later is not on PATH."
    system_install redis-server valkey redis || true
  fi
  hash -r
  has_redis || fail "Install Redis 7 or later, or Valkey, or set PARZEN_REDIS_URL to a Redis elsewhere."
}

need_browser() {
  has chromium || has chromium-browser || has google-chrome || [ -n "${PARZEN_TEST_BROWSER:-}" ] ||
    system_install chromium chromium --cask chromium ||
    say "No Chromium could be installed, so the browser tests cannot run."
}
