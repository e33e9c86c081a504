#!/usr/bin/env bash
# Checks the format of the project's C++ and runs the linters on it and on the scripts. Needs a finished build/.
set -euo pipefail
cd "$(dirname "$0")/.."

find analyzer checkers share tests tools \( -name '*.h' -o -name '*.cpp' \) -print0 |
  xargs -0 clang-format-22 --dry-run --Werror
shellcheck .ci/run examples/*.sh scripts/*.sh
/usr/bin/flake8 scripts tests
# JSON comes back untyped, so returning part of it is allowed.
/usr/bin/mypy --strict --no-warn-return-any --cache-dir build/mypy scripts
# The largest files go first, so that no core waits at the end.
find analyzer checkers tests tools -name '*.cpp' -printf '%s %p\n' | sort -rn | cut -d ' ' -f 2- |
  xargs -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet
