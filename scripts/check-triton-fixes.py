#!/usr/bin/env python3
"""Puts the fixes for testdata/triton-fixes through Triton itself. It needs no GPU.

Each file is fixed once with --fix and once with --unsafe-fixes. Every fixed kernel must pass Triton's front end.
After --fix it must also give, in Triton's interpreter, the same bytes as before. After --unsafe-fixes warpcheck must
find nothing. Triton and PyTorch are installed from conda-forge into build/triton-env on first use.

A kernel is a jitted function whose first parameter is `dst_ptr`. The names of its parameters give its arguments:
`*_ptr` are floats, `*_idx` small integers, `USE_*` flags that are tried both ways, and the rest as in SCALARS.
"""

import argparse
import hashlib
import importlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# Triton's interpreter turns arrays of one element into numbers, which later versions of NumPy refuse.
PACKAGES = ["triton=3.6", "pytorch-cpu", "numpy<2.4"]
SCALARS = {"pitch": 16, "seed": 2147483645, "magic": 1431655766, "WIDTH": 8}
OTHER_SCALAR = 3
GRID = (6, 2)
ELEMENTS = 1 << 15

Outcomes = dict[str, str]  # by kernel and flags; a failure starts with "error"


def settings(parameters: list[str]) -> Iterator[dict[str, bool]]:
    flags = [name for name in parameters if name.startswith("USE_")]
    for values in itertools.product([False, True], repeat=len(flags)):
        yield dict(zip(flags, values))


def is_gluon(kernel: Any) -> bool:
    return "gluon" in type(kernel).__module__


def compile_kernel(kernel: Any, flags: dict[str, bool]) -> str:
    triton = importlib.import_module("triton")
    signature = {
        name: "constexpr" if name.isupper() else {"_ptr": "*fp32", "_idx": "*i32"}.get(name[-4:], "i32")
        for name in kernel.arg_names
    }
    constants = {name: flags.get(name, SCALARS.get(name)) for name in kernel.arg_names if name.isupper()}
    source = triton.compiler.ASTSource
    if is_gluon(kernel):
        source = importlib.import_module("triton.experimental.gluon._runtime").GluonASTSource
    target = triton.backends.compiler.GPUTarget("cuda", 80, 32)
    triton.compile(source(kernel, signature, constants), target=target)
    return "compiles"


def interpret_kernel(kernel: Any, flags: dict[str, bool]) -> str:
    if is_gluon(kernel):
        return "Gluon has no interpreter"
    torch = importlib.import_module("torch")
    torch.manual_seed(0)
    arguments: dict[str, Any] = {}
    for name in kernel.arg_names:
        if name.endswith("_ptr"):
            arguments[name] = torch.rand(ELEMENTS)
        elif name.endswith("_idx"):
            arguments[name] = torch.randint(0, 4, (ELEMENTS,), dtype=torch.int32)
        else:
            arguments[name] = flags.get(name, SCALARS.get(name, OTHER_SCALAR))

    def digest() -> str:
        tensors = [value for value in arguments.values() if torch.is_tensor(value)]
        return hashlib.sha256(b"".join(tensor.numpy().tobytes() for tensor in tensors)).hexdigest()

    untouched = digest()
    kernel[GRID](**arguments)
    return digest() if digest() != untouched else "error: it writes nothing"


def work(action: Callable[[Any, dict[str, bool]], str], folder: Path) -> None:
    """Runs in Triton's environment, and prints the outcomes."""
    sys.path.insert(0, str(folder))
    outcomes: Outcomes = {}
    for file in sorted(folder.glob("*.py")):
        for name, kernel in list(vars(importlib.import_module(file.stem)).items()):
            if not callable(getattr(kernel, "fn", None)) or kernel.arg_names[:1] != ["dst_ptr"]:
                continue
            for flags in settings(kernel.arg_names):
                key = f"{file.name}: {name}" + "".join(f" {flag}={value}" for flag, value in flags.items())
                try:
                    outcomes[key] = action(kernel, flags)
                except Exception as error:
                    outcomes[key] = f"error: {error.__cause__ or error!r}"
    print(json.dumps(outcomes))


def install(environment: Path) -> Path:
    python = environment / "bin" / "python"
    if not any(environment.glob("conda-meta/pytorch-cpu-*")):
        client = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
        if client is None:
            sys.exit("check-triton-fixes: install micromamba, or give --python with " + ", ".join(PACKAGES))
        print(f"installing {', '.join(PACKAGES)} into {environment}", flush=True)
        command = [client, "create", "-q", "-y", "-p", str(environment), "--override-channels", "-c", "conda-forge"]
        subprocess.run(command + PACKAGES, check=True)
    return python


def outcomes_of(python: Path, mode: str, folder: Path) -> Outcomes:
    variables = {
        "TRITON_INTERPRET": "1" if mode == "interpret" else "0",
        "TRITON_CACHE_DIR": str(folder / "cache"),
        "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
    }
    command = [str(python), "-B", "-W", "ignore", __file__, "--work", mode, str(folder)]
    done = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def check(tool: Path, python: Path, kernels: Path, scratch: Path) -> list[str]:
    """Returns what is wrong."""

    def warpcheck(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([str(tool), "--no-cache", *arguments], capture_output=True, text=True)

    before, safe, unsafe = (Path(shutil.copytree(kernels, scratch / name)) for name in ("before", "safe", "unsafe"))
    warpcheck("--fix", str(safe))
    warpcheck("--fix", "--unsafe-fixes", str(unsafe))
    faults = [
        f"{file.name}: nothing was fixed"
        for file in sorted(before.glob("*.py"))
        if file.read_bytes() == (unsafe / file.name).read_bytes()
    ]
    if (again := warpcheck(str(unsafe))).returncode != 0:
        faults.append(f"one pass leaves this:\n{again.stdout}{again.stderr}")
    runs = {
        (mode, folder.name): outcomes_of(python, mode, folder)
        for mode in ("compile", "interpret")
        for folder in (before, safe, unsafe)
    }
    for (mode, state), outcomes in runs.items():
        failed = {key: outcome for key, outcome in outcomes.items() if outcome.startswith("error")}
        faults += [f"{key} ({mode}, {state}): {outcome}" for key, outcome in failed.items()]
        ran = [outcome for outcome in outcomes.values() if not outcome.startswith("Gluon")]
        print(f"{mode}, {state}: {len(ran) - len(failed)} of {len(ran)} pass")
    expected = runs["interpret", "before"]
    changed = [key for key, outcome in runs["interpret", "safe"].items() if outcome != expected[key]]
    print(f"safe fixes that change a result: {len(changed)}")
    return faults + [f"{key}: --fix changes the result" for key in changed] + ([] if expected else ["no kernel ran"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--python", type=Path, help="a Python that has Triton and PyTorch already")
    parser.add_argument("--work", choices=["compile", "interpret"], help=argparse.SUPPRESS)
    parser.add_argument("kernels", type=Path, nargs="?", default=ROOT / "testdata" / "triton-fixes")
    options = parser.parse_args()
    if options.work:
        work(compile_kernel if options.work == "compile" else interpret_kernel, options.kernels)
        return 0
    tool = options.build / "bin" / "warpcheck"
    if not tool.is_file() or not options.kernels.is_dir():
        parser.error(f"there is no {options.kernels if tool.is_file() else tool}")
    python = options.python or install(options.build.resolve() / "triton-env")
    with tempfile.TemporaryDirectory() as scratch:
        faults = check(tool, python, options.kernels, Path(scratch))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
