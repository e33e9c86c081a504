#!/usr/bin/env bash
# Runs warpcheck's checks in stock clang-tidy over an nvcc project.
# Usage: clang-tidy-ci.sh <where warpcheck is installed or built> <the project's build folder>
set -euo pipefail
plugin=$1/lib/warpcheck-tidy.so
checks='-*,warpcheck-*'

# clang-tidy ignores a plugin that does not load. This fails then, since the checks are unknown.
clang-tidy-22 -load "$plugin" -checks="$checks" --verify-config
"$1/bin/warpcheck" export-db -p "$2"
run-clang-tidy-22 -load "$plugin" -checks="$checks" -warnings-as-errors='warpcheck-*,-warpcheck-partial' \
  -p "$2/warpcheck" -quiet '\.cu$'
