#!/bin/sh
# Three steps of a Cargo run. The first two print records: a NUL, a word, a space and a value.
#
#     cargo.sh tools                             where LLVM's tools are, and the environment
#     cargo.sh describe BINARY ARGUMENTS...      as Cargo's runner: how it would run, and its tests
#     cargo.sh report FOLDER PROFDATA COV ARGUMENTS OF COV...
set -eu
mode=$1
shift

# llvm_tool NAME CHOICE
llvm_tool() {
  for place in "$2" "$own/$1" "$(command -v "$1" || true)"; do
    [ -x "$place" ] && printf '\0%s %s' "$1" "$place" && return
  done
  echo "$1 was not found: llvm-tools-preview is not installed" >&2
  exit 1
}

case $mode in
tools)
  own=$(${RUSTC:-rustc} --print target-libdir 2>/dev/null || echo /absent/lib)/../bin
  llvm_tool llvm-profdata "${LLVM_PROFDATA:-}"
  llvm_tool llvm-cov "${LLVM_COV:-}"
  printf '\0'
  env -0
  ;;
describe)
  printf '\0binary %s\0folder %s\0' "$1" "$PWD"
  env -0
  # A test with no harness would take `--list` for nothing, and run.
  if grep -q RUST_TEST_THREADS "$1"; then
    printf 'tests '
    "$@" --list
  fi
  printf '\0'
  ;;
report)
  folder=$1 profdata=$2 cov=$3
  shift 3
  "$profdata" merge -sparse -o "$folder/all.profdata" "$folder"/*.profraw
  # A test that only checks types links nothing that is measured.
  "$cov" export -format=lcov -instr-profile="$folder/all.profdata" "$@" >"$folder/lcov.info" 2>"$folder/errors" ||
    grep -q "no coverage data found" "$folder/errors" || { cat "$folder/errors" >&2 && exit 1; }
  ;;
esac
