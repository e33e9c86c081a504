#!/usr/bin/env bash
# Installs what is missing, then builds into build/. Arguments are the targets to build; none builds them all.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
  ca-certificates ccache clang-22 clang-format-22 clang-tidy-22 clangd-22 cmake dpkg-dev file flake8 g++ git
  libclang-22-dev libclang-cpp22-dev libclang-rt-22-dev libgmock-dev libgtest-dev libomp-22-dev libtree-sitter-dev
  libz3-dev lld-22 llvm-22-dev make mypy ninja-build nlohmann-json3-dev python3 python3-jsonschema python3-venv
  shellcheck zstd
)
# Only the tests need a browser.
[[ -z ${WARPCHECK_FOR_TESTS:-} ]] || packages+=(chromium)
cuda_packages=(cuda-cudart-dev_linux-64 cuda-crt-dev_linux-64 cuda-cccl_linux-64 libcurand-dev)
fetched_cuda=$PWD/build/share/warpcheck/cuda

fail() {
  echo "setup: $*" >&2
  exit 1
}

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "setup: there is no apt-get here, so these or their equivalents must be installed: ${packages[*]} npm" >&2
    return
  fi
  local missing=()
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  command -v npm >/dev/null || missing+=(npm)
  [[ ${#missing[@]} -eq 0 ]] && return
  echo "setup: installing ${missing[*]}"
  as_root apt-get update -qq
  apt-cache show clang-22 >/dev/null 2>&1 ||
    fail "apt has no clang-22. Use Debian 12 or later with its updates, or add LLVM's own apt repository."
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

have_cuda_headers() {
  local nvcc root
  nvcc=$(readlink -f "$(command -v nvcc)" || true)
  for root in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${nvcc%/bin/nvcc}" /usr/local/cuda /opt/cuda "${CONDA_PREFIX:-}" \
    "$fetched_cuda" /usr; do
    [[ -n $root ]] || continue
    [[ -f $root/include/cuda_runtime.h ]] && return
    compgen -G "$root/targets/*/include/cuda_runtime.h" >/dev/null && return
  done
  return 1
}

fetch_cuda_headers() {
  local client
  for client in micromamba mamba conda; do
    command -v "$client" >/dev/null || continue
    echo "setup: fetching the CUDA headers with $client"
    "$client" create -q -y -p "$fetched_cuda" --override-channels -c conda-forge --no-deps \
      "${cuda_packages[@]}" "cuda-version=13.0"
    return
  done
  fail "no CUDA headers found. Install the CUDA toolkit (12 or 13) and set CUDA_HOME, or install micromamba," \
    "with which this script fetches only the headers: ${cuda_packages[*]}"
}

install_packages
have_cuda_headers || fetch_cuda_headers

options=()
command -v ccache >/dev/null && options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
[[ -f build/CMakeCache.txt ]] || options+=(-G Ninja)
cmake -B build "${options[@]}" -DWARPCHECK_WERROR="${WARPCHECK_WERROR:-OFF}" --log-level=WARNING
cmake --build build --parallel "$(nproc)" --target "${@:-all}"
