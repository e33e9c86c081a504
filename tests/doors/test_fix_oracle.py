"""Random kernels, run as host code, compute the same before and after --fix, and no longer wrap."""

import os
from collections.abc import Iterable
from pathlib import Path

from harness import Workspace, place_of
from offset_kernels import PRELUDE, Kernel

COUNT = int(os.environ.get("WARPCHECK_ORACLE_KERNELS", "200"))
FIRST_SEED = int(os.environ.get("WARPCHECK_ORACLE_SEED", "0"))
BATCH = 200
OVERFLOW = "warpcheck-stride-overflow"


def kernels_of(text: str) -> dict[str, str]:
    return {part.split(" ", 1)[0]: part for part in text.split("namespace in_")[1:]}


class FixOracle(Workspace):
    def fixes(self) -> dict[str, list[str]]:
        """For each kernel with findings, whether each has a safe fix, an unsafe one or none."""
        lines = (self.root / "k.cu").read_text().splitlines()
        found: dict[str, list[str]] = {}
        for result in self.sarif("--no-cache", "k.cu", status=None)["results"]:
            if result["ruleId"] == OVERFLOW:
                heading = next(line for line in lines[place_of(result)[1] :: -1] if line.startswith("namespace"))
                kinds = ["safe" if fix["properties"]["safe"] else "unsafe" for fix in result.get("fixes", [])]
                found.setdefault(heading.split()[1].removeprefix("in_"), []).append(min(kinds, default="none"))
        return found

    def run_on_host(self) -> dict[str, list[str]]:
        text = (self.root / "k.cu").read_text()
        calls = "".join(f'run("{name}", in_{name}::{name});\n' for name in kernels_of(text))
        self.write("host.cpp", text.replace("float *", "Tensor ") + f"int main() {{\n{calls}}}\n")
        header = Path(__file__).with_name("offset_host.h")
        self.run_tool("c++", "-std=c++17", "-w", "-fwrapv", "-include", header, "host.cpp", "-o", "host")
        return {line.split()[0]: line.split()[1:] for line in self.run_tool("./host").stdout.splitlines()}

    def check_batch(self, seeds: Iterable[int]) -> list[str]:
        original = PRELUDE + "".join(Kernel(seed).text() for seed in seeds)
        self.write("k.cu", original)
        offered, before = self.fixes(), self.run_on_host()
        for flag, applied in (("--fix", {"safe"}), ("--unsafe-fixes", {"safe", "unsafe"})):
            self.write("k.cu", original)
            self.warpcheck("--no-cache", flag, "k.cu", status=1)
            left, after = self.fixes(), self.run_on_host()
            for name, text in kernels_of((self.root / "k.cu").read_text()).items():
                with self.subTest(flag=flag, kernel=name):
                    if name in offered and applied.issuperset(offered[name]):
                        self.assertNotIn(name, left, text)
                        self.assertEqual(after[name][-1], "reaches", text)
                    if flag == "--fix":
                        runs = zip(before[name][:-1], after[name])
                        self.assertTrue(all(old in ("-", new) for old, new in runs), f"its results change:\n{text}")
        return [max(kinds, key=["safe", "unsafe", "none"].index) for kinds in offered.values()]

    def test_rare_kernels(self) -> None:
        """Clamps, extended sums, shifts and scaled negative offsets, in forms that come up once in thousands."""
        seeds = [787, 2298, 21877, 40162, 40370, 51105, 51494, 62689, 71788, 300274, 400494, 600937]
        self.assertTrue(self.check_batch(seeds))

    def test_random_kernels(self) -> None:
        end = FIRST_SEED + COUNT
        kinds = [
            kind
            for first in range(FIRST_SEED, end, BATCH)
            for kind in self.check_batch(range(first, min(first + BATCH, end)))
        ]
        safe, unsafe, none = map(kinds.count, ("safe", "unsafe", "none"))
        print(f"{COUNT} kernels, {len(kinds)} reported: {safe} with a safe fix, {unsafe} unsafe, {none} none")
        # Offering nothing would pass the rest.
        self.assertGreater(safe, COUNT // 2)
        self.assertLess(none, COUNT // 10)
