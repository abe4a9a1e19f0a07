# shellcheck shell=sh
# What the test scripts share: a scratch directory, the tools on the PATH, and one line for each
# result ("PASS: name", "FAIL: name" or "SKIP: name (why)"), which tests/run-all counts.
#
# `make check` sets WEFT_OPT, FILECHECK, MLIR_OPT and MLIR_RUNNER. By hand, build/weft-opt is tested
# and the LLVM tools are looked for.

root=$(cd "$(dirname "$0")" && pwd)
root=${root%/tests*}
scratch=$(mktemp -d "${TMPDIR:-/tmp}/weft-test.XXXXXX") || exit 2
trap 'rm -rf "$scratch"' EXIT
trap 'exit 2' HUP INT PIPE TERM
failures=0

# A sanitizer's report must not pass for the exit status 1 that a test of bad input expects.
export ASAN_OPTIONS="abort_on_error=1:${ASAN_OPTIONS-}"
export UBSAN_OPTIONS="abort_on_error=1:print_stacktrace=1:${UBSAN_OPTIONS-}"
export LC_ALL=C

pass() {
    echo "PASS: $1"
}

skip() {
    echo "SKIP: $1 ($2)"
}

# fail NAME: standard input says why.
fail() {
    echo "FAIL: $1"
    awk '{ print "    " $0 }'
    failures=$((failures + 1))
}

# check NAME COMMAND...: the command's output is shown only if it fails.
check() {
    check_name=$1
    shift
    if ("$@") >"$scratch/check.log" 2>&1 </dev/null; then
        pass "$check_name"
    else
        fail "$check_name" <"$scratch/check.log"
    fi
}

finish() {
    exit $((failures > 0))
}

absolute() {
    case $1 in
    /*) echo "$1" ;;
    *) echo "$PWD/$1" ;;
    esac
}

have() {
    command -v "$1" >/dev/null
}

# Puts weft-opt and the programs beside it, FileCheck, MLIR's tools (if there are any), `not` and
# run-c on the PATH under their plain names.
set_up_path() {
    opt=$(absolute "${WEFT_OPT:-$root/build/weft-opt}")
    if [ ! -x "$opt" ]; then
        echo "$0: there is no $opt; run ./bootstrap first" >&2
        exit 2
    fi
    mkdir "$scratch/bin"
    ln -s "$opt" "$scratch/bin/weft-opt"
    ln -s "$root/tests/not" "$scratch/bin/not"
    ln -s "$root/tests/run-c" "$scratch/bin/run-c"
    link_tool FileCheck "${FILECHECK-$("$root/tests/find-llvm-tool" FileCheck)}"
    link_tool mlir-opt "${MLIR_OPT-$("$root/tests/find-llvm-tool" mlir-opt)}"
    link_tool mlir-runner "${MLIR_RUNNER-$("$root/tests/find-llvm-tool" mlir-runner)}"
    PATH=$scratch/bin:$(dirname "$opt"):$PATH
}

link_tool() {
    if [ -n "$2" ] && have "$2"; then
        ln -s "$(absolute "$(command -v "$2")")" "$scratch/bin/$1"
    fi
}

# Whether set_up_path found the tool. MLIR_OPT= (empty) thus turns off one that is on the PATH.
have_tool() {
    [ -x "$scratch/bin/$1" ]
}

# Runs a script in which a pipeline fails if any of its commands does. Older shells lack that
# option, so bash stands in.
run_with_pipefail() {
    if sh -c 'set -o pipefail' 2>/dev/null; then
        sh -o pipefail "$@"
    else
        bash -o pipefail "$@"
    fi
}

# Prints the layers of one network of testdata/upstream/networks.txt.
describe_network() {
    awk -v name="$1" '$1 == "network" { is_wanted = $2 == name; next } is_wanted' \
        "$root/testdata/upstream/networks.txt"
}
