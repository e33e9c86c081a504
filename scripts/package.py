#!/usr/bin/env python3
"""Make an archive and a wheel that need no LLVM, from a finished build on Debian.

Both hold the command line, the language server, their libraries and Clang's own headers. They need the glibc that
they were built with, or a later one.
"""

import argparse
import base64
import hashlib
import platform
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

PROGRAMS = ("warpcheck", "warpcheck-clangd")
# Every system with that glibc has these.
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")
LAUNCHER = """\
import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", os.path.basename(sys.argv[0]))
    os.execv(program, [program, *sys.argv[1:]])
"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def add_licence(file: Path, prefix: Path) -> None:
    # dpkg knows a file under /lib or under /usr/lib, whichever its package used.
    owner = output_of("dpkg-query", "--search", "*" + str(file.resolve()).removeprefix("/usr")).split(":")[0]
    folder = prefix / "share/doc/warpcheck/licences"
    folder.mkdir(exist_ok=True)
    shutil.copy(f"/usr/share/doc/{owner}/copyright", folder / owner)


def stage(build: Path, prefix: Path) -> None:
    output_of("cmake", "--install", build, "--prefix", prefix, "--strip")
    # The plugin is for a clang-tidy that brings its own LLVM.
    (prefix / "lib/warpcheck-tidy.so").unlink()
    needed = "".join(output_of("ldd", prefix / "bin" / program) for program in PROGRAMS)
    for name, path in dict(re.findall(r"(\S+) => (/\S+)", needed)).items():
        if not SYSTEM_LIBRARIES.match(name):
            shutil.copy(path, prefix / "lib" / name)
            add_licence(Path(path), prefix)
    (resources,) = re.findall(r'kClangResourceDirectory = "(.*)"', (build / "generated/BuildSettings.h").read_text())
    shutil.copytree(Path(resources, "include"), prefix / "share/warpcheck/clang/include")
    add_licence(Path(resources, "include/stddef.h"), prefix)


def write_wheel(prefix: Path, version: str, folder: Path) -> Path:
    tag = f"py3-none-manylinux_{platform.libc_ver()[1].replace('.', '_')}_{platform.machine()}"
    about = f"warpcheck-{version}.dist-info"
    texts = {
        "warpcheck/__init__.py": LAUNCHER,
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: warpcheck\nVersion: {version}\n"
        "Summary: Static analyzer for CUDA and Triton kernels\nLicense: Apache-2.0 WITH LLVM-exception\n",
        f"{about}/WHEEL": f"Wheel-Version: 1.0\nGenerator: warpcheck\nRoot-Is-Purelib: false\nTag: {tag}\n",
        f"{about}/entry_points.txt": "[console_scripts]\n" + "".join(f"{name} = warpcheck:main\n" for name in PROGRAMS),
    }
    path = folder / f"warpcheck-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
        for file in sorted(filter(Path.is_file, prefix.rglob("*"))):
            wheel.write(file, "warpcheck" / file.relative_to(prefix))
        for name, text in texts.items():
            wheel.writestr(name, text)
        record = ""
        for entry in wheel.infolist():
            digest = base64.urlsafe_b64encode(hashlib.sha256(wheel.read(entry)).digest()).decode().rstrip("=")
            record += f"{entry.filename},sha256={digest},{entry.file_size}\n"
        wheel.writestr(f"{about}/RECORD", f"{record}{about}/RECORD,,\n")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    parser.add_argument("--output", type=Path, help="the folder for the two files (default: the build's)")
    args = parser.parse_args()
    folder = (args.output or args.build).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    version = output_of(args.build / "bin/warpcheck", "--version").split()[1]
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, f"warpcheck-{version}-linux-{platform.machine()}")
        stage(args.build, prefix)
        archive = folder / f"{prefix.name}.tar.zst"
        output_of("tar", "--zstd", "--owner=0", "--group=0", "-cf", archive, "-C", scratch, prefix.name)
        print(archive, write_wheel(prefix, version, folder), sep="\n")


if __name__ == "__main__":
    main()
