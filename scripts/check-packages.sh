#!/usr/bin/env bash
# Tries the archive and the wheel in a clean Debian root that has no Clang. Needs root, debootstrap and a finished
# build. The argument is a folder of CUDA 13's headers, which are laid out there as NVIDIA's wheels have them.
set -euo pipefail
cd "$(dirname "$0")/.."

root=$(mktemp -d)
trap 'if mountpoint -q "$root/proc"; then umount "$root/proc"; fi; rm -rf --one-file-system "$root"' EXIT
debootstrap --variant=minbase --include=libstdc++-12-dev,python3-venv,zstd bookworm "$root" >/dev/null
scripts/package.py --output "$root/packages"
cp -r testdata/sample "$root/sample"
cp -rL "$1" "$root/cuda-headers"
# The tool finds its own files through this.
mount -t proc proc "$root/proc"

env -i PATH=/usr/sbin:/usr/bin chroot "$root" bash -euo pipefail <<'INSIDE'
if dpkg-query -W | grep -E 'clang|llvm|z3'; then exit 1; fi
tar -xf /packages/*.tar.zst --strip-components=1 --one-top-level=/archive
python3 -m venv /venv
/venv/bin/pip install -q --no-index /packages/*.whl
nvidia=$(echo /venv/lib/python3*/site-packages)/nvidia/cu13
mkdir -p "$nvidia"
mv /cuda-headers "$nvidia/include"
cd /sample
expect_bugs() {
  "$@" src --format concise -- -Iinclude >/report || true
  cat /report
  grep -q '^3 warnings; 3 kernels: 3 checked' /report
}
expect_bugs /venv/bin/warpcheck
expect_bugs env VIRTUAL_ENV=/venv /archive/bin/warpcheck
/venv/bin/warpcheck-clangd --version
INSIDE
