#!/usr/bin/env python3
"""Run the reference kernels on a GPU under compute-sanitizer, and print where it and their labels differ.

Each form of each kernel is built with nvcc and run plainly and under each tool. A run that outlasts the time
limit is killed, which also ends a kernel that waits for ever. Exits with 1 if a correct form draws a
complaint; a bug that no tool sees is only listed, since they see just what one execution does.
"""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

KERNELS = Path(__file__).resolve().parent.parent / "kernels"
TOOLS = ("memcheck", "racecheck", "synccheck")
DIAGNOSED = 99


@dataclass
class Form:
    source: Path
    flags: list[str]
    broken: bool

    @property
    def name(self) -> str:
        return " ".join([f"{self.source.parent.name}/{self.source.name}", *self.flags])


def forms_of(source: Path) -> list[Form]:
    if "FIXED" in source.read_text():
        return [Form(source, [], broken=True), Form(source, ["-DFIXED"], broken=False)]
    return [Form(source, [], broken=False)]


def build(form: Form, nvcc: str, folder: Path) -> Path | str:
    """The program, or else the compiler's message."""
    marked = re.search(r"^// arch: (\S+)", form.source.read_text(), re.MULTILINE)
    if not marked:
        return "no '// arch:' line"
    program = folder / re.sub(r"\W", "_", form.name)
    # -arch=sm_90a would also build for plain compute_90, which has no wgmma.
    virtual = marked[1].replace("sm", "compute")
    target = f"-gencode=arch={virtual},code=[{marked[1]},{virtual}]"
    command = [nvcc, "-std=c++17", "-w", "-lineinfo", target, *form.flags]
    done = subprocess.run(
        [*command, str(form.source), "-lcuda", "-o", str(program)], capture_output=True, text=True, check=False
    )
    return program if done.returncode == 0 else done.stderr.strip()


def run_bounded(command: list[str], seconds: float) -> int | None:
    """The exit code, or None if the command had to be killed."""
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    ) as process:
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def observe(program: Path, sanitizer: str, seconds: float) -> list[str]:
    """What went wrong, if anything."""
    plain = run_bounded([str(program)], seconds)
    if plain is None:
        return ["does not end"]
    seen = [] if plain == 0 else ["fails"]
    for tool in TOOLS:
        command = [sanitizer, f"--tool={tool}", f"--error-exitcode={DIAGNOSED}", str(program)]
        code = run_bounded(command, seconds)
        if code is None:
            seen.append(f"does not end under {tool}")
        elif code == DIAGNOSED:
            seen.append(tool)
        elif code != 0 and plain == 0:
            seen.append(f"fails under {tool}")
    return seen


def find_program(name: str) -> str:
    home = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    found = shutil.which(name) or shutil.which(name, path=home / "bin")
    if not found:
        sys.exit(f"{name} was not found: install the CUDA toolkit, or set CUDA_HOME")
    return found


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression over 'check/file.cu'")
    parser.add_argument("--seconds", type=float, default=10, help="the limit for one run (default 10)")
    parser.add_argument("--runs", type=int, default=1, help="programs on the GPU at a time (default 1)")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    nvcc, sanitizer = find_program("nvcc"), find_program("compute-sanitizer")
    sources = [source for source in sorted(KERNELS.glob("*/*.cu")) if "int main(" in source.read_text()]
    forms = [form for source in sources for form in forms_of(source)]
    forms = [form for form in forms if re.search(args.only, form.name)]
    if not forms:
        sys.exit("no kernel matches")

    def outcome(program: Path | str) -> list[str]:
        if isinstance(program, str):
            return [f"does not build: {program}"]
        return observe(program, sanitizer, args.seconds)

    agreed = {True: 0, False: 0}
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(os.cpu_count()) as builders,
        ThreadPoolExecutor(args.runs) as runners,
    ):
        programs = list(builders.map(lambda form: build(form, nvcc, Path(folder)), forms))
        for form, program, seen in zip(forms, programs, runners.map(outcome, programs), strict=True):
            agrees = isinstance(program, Path) and bool(seen) == form.broken
            agreed[form.broken] += agrees
            label = "broken" if form.broken else "correct"
            print(f"{'' if agrees else 'DIFFERS':8}{form.name:66}{label:9}{', '.join(seen) or 'clean'}", flush=True)
    broken = sum(form.broken for form in forms)
    print(f"bugs seen {agreed[True]}/{broken}, correct forms clean {agreed[False]}/{len(forms) - broken}")
    return 0 if agreed[False] == len(forms) - broken else 1


if __name__ == "__main__":
    sys.exit(main())
