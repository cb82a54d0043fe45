# shellcheck shell=bash
# What the scripts here share. Each takes the build folder as its first argument.
set -euo pipefail

here=$(realpath "${0%/*}")
source_root=$(realpath "$here/../..")
build=$(realpath "$1")
# shellcheck disable=SC2034  # For the scripts that source this file.
library=$build/abi/libucshim.so device=$build/test/device/libtest_device.so

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset "${!UCX_@}" "${!UCSHIM_@}"

step() {
    echo "-- $*"
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Runs a command, keeping its output for the checks below and showing it on failure.
capture() {
    "$@" >"$work/output" 2>&1 || {
        cat "$work/output"
        fail "$*"
    }
}

# Usage: run [NAME=VALUE...] COMMAND...; on a private network and under a time limit,
# of $time_limit seconds if that is set.
run() {
    capture "$source_root/test/support/isolate" timeout "${time_limit:-240}" env "$@"
}

job() {
    capture "$source_root/test/support/run-job" "$@"
}

# Usage: prints COUNT REGEX; of the last command's output, exactly COUNT lines match.
prints() {
    local found
    found=$(grep --count --extended-regexp -- "$2" "$work/output") || true
    ((found == $1)) || {
        cat "$work/output"
        fail "$found lines match '$2', not $1"
    }
}

# Usage: on_wire udp|ud_verbs; sets what a program and run-job need in order to use it.
# shellcheck disable=SC2034
on_wire() {
    wire_options=(--transport "$1")
    port=lo
    if [[ $1 == ud_verbs ]]; then
        wire_options+=(--preload "$device")
        port=test0:1
    fi
}

# Usage: install_to FOLDER BUILD; installs, moves the result, and points pkg-config at it.
install_to() {
    capture meson install -C "$2" --no-rebuild --destdir "$1.staged"
    mv "$1.staged" "$1"
    PKG_CONFIG_PATH=$(find "$1" -name ucshim.pc -printf %h)
    export PKG_CONFIG_PATH
}

# Usage: compile_with PACKAGE OUTPUT SOURCE [ARGUMENT...]; the package goes before other libraries.
compile_with() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs "$1")
    capture cc -o "$2" "$3" -Wl,--as-needed "${flags[@]}" "${@:4}"
}
