#!/usr/bin/env python3
"""Measure warpcheck beside the tools that a project already runs.

  project BUILD [FILE...]   a compile database, or some of its units, against Clang's parse and nvcc
  folder PATH...            files or folders with no database, such as Triton sources
  edit FILE [-- FLAG...]    a file after an edit, with a warm cache, against Clang's parse
  editor BUILD FILE         an edit in warpcheck-clangd against one in stock clangd
  scaling                   generated kernels at 1x and 10x the size and the number

Times are CPU seconds unless they say otherwise. Memory is the peak of the largest process.
"""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lsp_client import Client, Json

BIN = Path(__file__).resolve().parent.parent / "build" / "bin"
WARPCHECK = str(BIN / "warpcheck")
EDITS = 5
REPEATS = 5
COSTLY = """
__global__ void costly(int *x, int n, int m) {
  __shared__ int s[1024];
  for (int r = 0; r < 200; ++r) {
    int v = 0;
    for (int j = 0; j < 200; ++j) v += s[(threadIdx.x * n + j * m + %d) %% 1024];
    __syncthreads();
    s[threadIdx.x] = x[v];
    __syncthreads();
  }
}
void run_costly(int *x, int n, int m) { costly<<<1, 1024>>>(x, n, m); }
"""


@dataclass
class Cost:
    seconds: float = 0
    mebibytes: float = 0
    messages: str = ""

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.mebibytes, other.mebibytes))


def measure(command: list[str], folder: str = ".", good: tuple[int, ...] = (0,)) -> Cost:
    """CPU time and peak memory of a command and its children. A run that fails measures nothing."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        messages = log.read().decode(errors="replace")
    if process.returncode not in good:
        sys.exit(f"{shlex.join(command)} exited with {process.returncode}:\n{messages[-2000:]}")
    if "--stats" in command:
        print(messages)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, messages)


def warpcheck(*arguments: str) -> Cost:
    return measure([WARPCHECK, *arguments], good=(0, 1))


def middle_of(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def row(name: str, cost: Cost, base: Cost | None = None, base_name: str = "") -> None:
    ratio = f"{cost.seconds / base.seconds:7.2f}x {base_name}" if base else ""
    print(f"{name:48}{cost.seconds:9.2f} s{cost.mebibytes:7.0f} MiB{ratio}", flush=True)


def print_slowest(name: str, seconds: float) -> None:
    print(f"{'  the slowest unit':48}{seconds:9.2f} s  {name}")


def print_units(run: Cost, parses: dict[str, float]) -> None:
    """The slowest unit need not be the one that costs the most beside its own parse."""
    rows = (line.split(maxsplit=5) for line in run.messages.split("(CPU seconds)\n")[1].splitlines())
    seconds = {row[-1]: float(row[-2]) for row in rows if row[-1] in parses}
    ratios = {name: seconds[name] / parses[name] for name in seconds}
    slowest = max(seconds, key=seconds.__getitem__)
    print_slowest(f"{slowest}, {ratios[slowest]:.2f}x its own parse", seconds[slowest])
    worst = max(ratios, key=ratios.__getitem__)
    over = sum(ratio > 3 for ratio in ratios.values())
    print(f"  {over} of {len(ratios)} units take over 3x their own parse; {worst} takes {ratios[worst]:.2f}x")


def export(build: Path, folder: str) -> None:
    subprocess.run([WARPCHECK, "export-db", "-p", build, "-o", folder], check=True, stdout=subprocess.DEVNULL)


def path_of(entry: Json) -> Path:
    return (Path(entry["directory"]) / entry["file"]).resolve()


def parse_with_clang(entry: Json) -> Cost:
    """The device pass with the same flags. Plain Clang refuses some of what nvcc takes, and still parses it."""
    words = [word for word in entry["arguments"] if word != "-c"]
    return measure([*words, "-fsyntax-only", "-w"], entry["directory"], good=(0, 1))


def compile_with_nvcc(entry: Json, scratch: str) -> Cost:
    words = entry.get("arguments") or shlex.split(entry["command"])
    words = words[next(index for index, word in enumerate(words) if Path(word).name == "nvcc") :]
    for flag in ("-o", "-MF"):
        if flag in words:
            words[words.index(flag) + 1] = f"{scratch}/output{flag}"
    return measure(words if "-o" in words else [*words, "-o", f"{scratch}/output"], entry["directory"])


@contextmanager
def edited(file: Path, before: str = "", after: str = "") -> Iterator[None]:
    original = file.read_bytes()
    file.write_bytes(before.encode() + original + after.encode())
    try:
        yield
    finally:
        file.write_bytes(original)


def project(args: argparse.Namespace, scratch: str) -> None:
    export(args.build, scratch)
    wanted = {file.resolve() for file in args.files}
    entries = json.loads(Path(scratch, "compile_commands.json").read_text())
    entries = [entry for entry in entries if "--cuda-device-only" in entry["arguments"]]
    entries = [entry for entry in entries if not wanted or path_of(entry) in wanted][:: args.every]
    if not entries:
        sys.exit("no CUDA unit matches")
    inputs = ["-p", str(args.build), *(str(path_of(entry)) for entry in entries)]

    report = str(args.report or Path(scratch, "report"))
    cold = warpcheck(*inputs, "--cache-dir", scratch, "--stats", "--verbose", "-o", report)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        parses = dict(zip(map(path_of, entries), pool.map(parse_with_clang, entries)))
    parse = sum(parses.values(), Cost())
    row(f"clang++ -fsyntax-only, {len(entries)} units", parse)
    slowest = max(parses, key=lambda path: parses[path].seconds)
    print_slowest(slowest.name, parses[slowest].seconds)
    row("warpcheck, cold cache", cold, parse, "the parse")
    print_units(cold, {path.name: cost.seconds for path, cost in parses.items()})
    row("warpcheck, unchanged rerun", warpcheck(*inputs, "--cache-dir", scratch), cold, "the cold run")
    if args.comment:
        edits = {"comment": ("// moves every line\n", ""), "declaration": ("", "struct warpcheck_edit;\n")}
        for name, (before, after) in edits.items():
            with edited(args.comment, before, after):
                again = warpcheck(*inputs, "--cache-dir", scratch)
            row(f"warpcheck after a {name} in {args.comment.name}", again, cold, "the cold run")
    if args.without:
        checks = ",".join(f"-{rule}" for rule in args.without.split(","))
        without = warpcheck(*inputs, "--cache-dir", f"{scratch}/without", f"--checks={checks}")
        row(f"warpcheck without {args.without}", without, cold, "the cold run")

    originals = {path_of(e): e for e in json.loads((args.build / "compile_commands.json").read_text())}
    for path in list(parses)[:: max(1, len(parses) // max(1, args.nvcc))][: args.nvcc]:
        print(f"\n{path.name}")
        row("  clang++ -fsyntax-only", parses[path])
        row("  warpcheck", warpcheck("-p", str(args.build), str(path), "--no-cache"), parses[path], "the parse")
        row("  nvcc -c", compile_with_nvcc(originals[path], scratch), parses[path], "the parse")


def folder(args: argparse.Namespace, _: str) -> None:
    started = time.monotonic()
    row("warpcheck, cold cache", warpcheck(*args.paths, "--no-cache", "--stats"))
    print(f"{time.monotonic() - started:.2f} s of wall-clock time")


def edit(args: argparse.Namespace, scratch: str) -> None:
    file = args.file.resolve()
    command = {"directory": os.getcwd(), "file": str(file), "arguments": ["nvcc", *args.flags, "-c", str(file)]}
    Path(scratch, "compile_commands.json").write_text(json.dumps([command]))
    export(Path(scratch), f"{scratch}/clang")
    entries = json.loads(Path(scratch, "clang/compile_commands.json").read_text())
    parse = parse_with_clang(next(entry for entry in entries if "--cuda-device-only" in entry["arguments"]))
    row("clang++ -fsyntax-only", parse)
    inputs = ["-p", scratch, "--cache-dir", f"{scratch}/cache"]
    row("warpcheck, cold cache", warpcheck(*inputs), parse, "the parse")
    costs = []
    for number in range(EDITS):
        with edited(file, after=f"__global__ void edited(int *data) {{ data[threadIdx.x] = {number}; }}\n"):
            costs.append(warpcheck(*inputs))
    row(f"warpcheck after an edit, median of {EDITS}", middle_of(costs), parse, "the parse")


def edits_of(text: str) -> dict[str, list[str]]:
    """Texts to type in turn. None comes twice, and each adds lines, which moves all that follows them."""
    kernels = list(re.finditer(r"__global__[^;{]*\{", text))
    if not kernels:
        sys.exit("the file defines no kernel")
    first = kernels[0].start() + len("__global__")
    # Unlike a comment, an assumption changes the kernel's model. The kernels take turns.
    places = enumerate((kernel.end() for kernel in kernels * -(-EDITS // len(kernels))), 2000)
    return {
        "at the end": [f"{text}\nint edited{number};\n" for number in range(EDITS)],
        "above the kernels": [text[:first] + "\n" * (number + 1) + text[first:] for number in range(EDITS)],
        "inside a kernel": [f"{text[:at]}\n__builtin_assume(blockDim.x != {n});{text[at:]}" for n, at in places],
    }


def cpu_seconds(client: Client) -> float:
    """Of the server and of its finished workers."""
    fields = Path(f"/proc/{client.server.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def wait_until_idle(client: Client) -> None:
    """After a file is opened, clangd goes on to index its headers and the standard library."""
    before = -1.0
    while (now := cpu_seconds(client)) > before:
        before = now
        time.sleep(1)


def time_edit(client: Client, file: Path, text: str) -> tuple[float, float, float]:
    """Wall-clock time to the first diagnostics and to those with the new findings, and CPU time."""
    clock, cpu = time.monotonic(), cpu_seconds(client)
    client.change(file, {"text": text})
    is_pending = client.is_pending(client.next_diagnostics())
    first = time.monotonic() - clock
    if is_pending:
        client.diagnostics()
    return first, time.monotonic() - clock, cpu_seconds(client) - cpu


def time_hover(client: Client, file: Path, text: str) -> float:
    """Wall-clock time from an edit to the answer."""
    clock = time.monotonic()
    client.change(file, {"text": text})
    client.hover(file, text.count("\n") - 1, len("void "))
    return time.monotonic() - clock


def editor(args: argparse.Namespace, scratch: str) -> None:
    # Stock clangd cannot read nvcc's commands.
    export(args.build, scratch)
    file, build = args.file.resolve(), args.build.resolve()
    stock = ["clangd-22", f"--compile-commands-dir={scratch}"]
    ours = [str(BIN / "warpcheck-clangd"), f"--compile-commands-dir={build}"]
    with Client(stock, file.parent) as theirs, Client(ours, file.parent) as mine:
        for client in (theirs, mine):
            client.open(file)
            wait_until_idle(client)
        print(f"{'seconds':44}{'clangd':>8}{'warpcheck-clangd':>18}{'':8}{'its slowest':>13}")
        for name, texts in edits_of(file.read_text(errors="replace")).items():
            # The two take turns, so that other work on the machine slows both.
            times = [(time_edit(theirs, file, text), time_edit(mine, file, text)) for text in texts]
            for index, kind in enumerate(("diagnostics", "findings", "CPU")):
                base = statistics.median(pair[0][index] for pair in times)
                own = [pair[1][index] for pair in times]
                middle, label = statistics.median(own), f"{name}, median of {len(texts)}, {kind}"
                print(f"{label:44}{base:8.3f}{middle:18.3f}{middle / base:7.2f}x{max(own):13.2f}", flush=True)
        texts = [file.read_text(errors="replace") + COSTLY % number for number in range(EDITS)]
        hovers = [[time_hover(client, file, text) for text in texts] for client in (theirs, mine)]
        base, middle = statistics.median(hovers[0]), statistics.median(hovers[1])
        label = "a hover during a costly analysis, wall-clock"
        print(f"{label:44}{base:8.3f}{middle:18.3f}{middle / base:7.2f}x{max(hovers[1]):13.2f}")


def generated(kernels: int, steps: int) -> str:
    """Each step is a round trip through shared memory."""
    step = "  tile[threadIdx.x] = x;\n  __syncthreads();\n  x += tile[(threadIdx.x + %d) %% 128];\n  __syncthreads();\n"
    body = "".join(step % (number + 1) for number in range(steps))
    return "".join(
        f"__global__ void k{number}(float *data) {{\n  __shared__ float tile[128];\n  float x = data[threadIdx.x];\n"
        f"{body}  data[threadIdx.x] = x;\n}}\nvoid run{number}(float *data) {{ k{number}<<<1, 128>>>(data); }}\n"
        for number in range(kernels)
    )


def generated_triton(kernels: int) -> str:
    return "import triton\nimport triton.language as tl\n" + "".join(
        f"@triton.jit\ndef k{number}(x, stride, B: tl.constexpr):\n"
        f"    tl.store(x + tl.program_id(0) * stride + tl.arange(0, B), {number})\n"
        f"def run{number}(x):\n    k{number}[(x.shape[0],)](x, x.stride(0), B=128)\n"
        for number in range(kernels)
    )


def generated_template(instantiations: int) -> str:
    """It overflows, and a fix is planned over all instantiations at once."""
    return (
        "#define ROWS(a, b) (blockIdx.y * (a) + blockIdx.z * (b))\n"
        "template <int K> __global__ void k(float *x, unsigned cols, unsigned most) {\n"
        "  const unsigned plane = ROWS(cols, cols * 2), moved = plane + K, limit = most + 1;\n"
        "  if (plane < limit) x[plane] = moved;\n"
        "  const unsigned start = blockIdx.x * cols, end = (blockIdx.x + 1) * cols;\n"
        "  for (unsigned at = start + threadIdx.x; at < end; at += blockDim.x) x[at] = min(K, int(end - at));\n}\n"
        + "".join(f"template __global__ void k<{n}>(float *, unsigned, unsigned);\n" for n in range(instantiations))
    )


def scaling(_: argparse.Namespace, scratch: str) -> None:
    def repeated(*arguments: str) -> Cost:
        """The smaller inputs take so little time that one run's noise would decide the ratio."""
        return middle_of([warpcheck(*arguments, "--no-cache") for _ in range(REPEATS)])

    def cost(kernels: int, steps: int) -> Cost:
        Path(scratch, "generated.cu").write_text(generated(kernels, steps))
        return repeated(f"{scratch}/generated.cu", "-j1", "--fail-on-partial")

    empty = cost(0, 0)
    row("an empty file, subtracted below", empty)
    base = None
    for kernels, steps in ((200, 20), (2000, 20), (200, 200)):
        total = cost(kernels, steps)
        extra = Cost(total.seconds - empty.seconds, total.mebibytes)
        row(f"{kernels} kernels of {steps} steps", extra, base, "the first")
        base = base or extra
    base = None
    for kernels in (200, 2000):
        Path(scratch, "generated.py").write_text(generated_triton(kernels))
        total = repeated(f"{scratch}/generated.py")
        row(f"{kernels} Triton kernels", total, base, "the first")
        base = base or total
    base = None
    for count in (100, 1000):
        Path(scratch, "generated.cu").write_text(generated_template(count))
        total = repeated(f"{scratch}/generated.cu", "-j1")
        row(f"a kernel with a fix and {count} instantiations", total, base, "the first")
        base = base or total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    modes = parser.add_subparsers(required=True, metavar="MODE")
    parsers = {run: modes.add_parser(run.__name__) for run in (project, folder, edit, editor, scaling)}
    for run, mode in parsers.items():
        mode.set_defaults(run=run)
    parsers[project].add_argument("build", type=Path)
    parsers[project].add_argument("files", type=Path, nargs="*")
    parsers[project].add_argument("--every", type=int, default=1, help="take only every Nth unit")
    parsers[project].add_argument("--nvcc", type=int, default=2, help="units to compile with nvcc (default 2)")
    parsers[project].add_argument("--without", metavar="RULES", help="also time a cold run without these rules")
    parsers[project].add_argument("--report", type=Path, help="keep the findings of the cold run in this file")
    parsers[project].add_argument("--comment", type=Path, help="also time runs with a comment or code added here")
    parsers[edit].add_argument("file", type=Path)
    parsers[edit].add_argument("flags", nargs="*")
    parsers[folder].add_argument("paths", nargs="+")
    parsers[editor].add_argument("build", type=Path)
    parsers[editor].add_argument("file", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        args.run(args, scratch)


if __name__ == "__main__":
    main()
