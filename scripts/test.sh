#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."
WARPCHECK_FOR_TESTS=1 scripts/setup.sh
ctest --test-dir build --output-on-failure --parallel "$(nproc)" "$@"
