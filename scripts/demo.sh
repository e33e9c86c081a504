#!/usr/bin/env bash
# Installs what is missing, builds warpcheck, and shows its findings on the sample project.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh warpcheck warpcheck-tidy warpcheck-clangd

# Runs warpcheck, and fails unless it exits with the status given first.
show() {
  local expected=$1 status=0
  shift
  printf '\n$ build/bin/warpcheck %s\n' "$*"
  build/bin/warpcheck "$@" || status=$?
  [[ $status -eq $expected ]]
}

show 1 testdata/sample
printf '\nThe same kernels with their bugs fixed:\n'
show 0 testdata/sample -- -DFIXED
