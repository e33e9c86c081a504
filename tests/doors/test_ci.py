"""What a project's CI relies on: uploads, --diff, the cache and shards."""

import shutil

from harness import NO_RACE, OVERFLOW, RACE, TIDY, Workspace, place_of

RACY = "warpcheck-shared-race"
TRITON = """\
import triton
import triton.language as tl
WIDTH = tl.constexpr(1)
@triton.jit
def k(x, stride, B: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, B), WIDTH)
"""
LAUNCHER = """\
from k import k
def run(x):
    assert x.numel() < 2**31
    k[(x.shape[0],)](x, x.stride(0), B=128)
"""
UNGUARDED = LAUNCHER.replace("    assert x.numel() < 2**31\n", "")


class Repository(Workspace):
    def git(self, *words):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always")
        self.run_tool("git", *identity, *words)

    def commit(self, folder="."):
        for words in (("init", "-q"), ("add", "."), ("commit", "-qm", "Start")):
            self.git("-C", folder, *words)


class Uploads(Repository):
    def test_suppressed_results(self):
        self.write("k.cu", RACE.replace("x];\n}", "x];  // NOLINT\n}") + OVERFLOW.replace("run", "other"))
        self.assertEqual([len(result["suppressions"]) for result in self.sarif("k.cu")["results"]], [1, 0])
        (result,) = self.sarif("k.cu", "--omit-suppressed")["results"]
        self.assertNotIn("suppressions", result)

    def test_two_findings_on_one_line(self):
        line = "a[threadIdx.x + 1] = 1; b[threadIdx.x + 2] = 2;"
        launch = "void run() { k<<<1, 64>>>(); }"
        self.write("k.cu", f"__global__ void k() {{ __shared__ int a[64], b[64]; {line} }}\n{launch}")
        results = self.sarif("k.cu")["results"]
        self.assertEqual(len({str(result["partialFingerprints"]) for result in results}), 2)

    def test_paths_start_at_the_outer_repository(self):
        self.write("lib/a.cu", NO_RACE)
        self.commit("lib")
        self.git("init", "-q")
        self.write("src/k.cu", RACE)
        self.assertEqual(self.bugs("lib", "src"), {("src/k.cu", RACY)})

    def test_comment_in_a_macro(self):
        access = "data[threadIdx.x] = tile[63 - threadIdx.x]"
        self.write("m.h", f"#pragma once\n#define READ(tile) \\\n  {access} // NOLINT({RACY})\n")
        self.write("k.cu", '#include "m.h"\n' + RACE.replace(access, "READ(tile)"))
        self.assertEqual(self.warpcheck("k.cu", "--unused-suppressions", status=0).stderr, "")
        self.database({"k.cu": "nvcc"})
        self.warpcheck("export-db", "-p", "build", status=0)
        self.assertNotIn(RACY, self.run_tool(*TIDY, "-p", "build/warpcheck", "-checks=-*,warpcheck-*", "k.cu").stdout)
        self.write("m.h", f"#pragma once\n#define READ(tile) {access}\n")
        self.warpcheck("k.cu", status=1)


class Diff(Repository):
    def touched(self):
        kernels = self.sarif(".", "--diff", "HEAD", status=None)["properties"]["kernels"]
        return {kernel["name"] for kernel in kernels}

    def test_launchers_macros_and_constants(self):
        sizes = "#pragma once\n#define SLOTS 64\nnamespace n { enum { kHalf = 32 }; }\nconst int kUnused = 7;\n"
        kernel = NO_RACE.replace("[64]", "[SLOTS]").replace("64>>>", "threads>>>")
        kernel = kernel.replace("run(int *data) {", "run(int *data, int extra) {\n  int threads = 2 * n::kHalf;\n")
        kernel += "void outer(int *p) { run(p, 5); }\n"
        files = {
            "sizes.h": sizes,
            "k.cu": '#include "sizes.h"\n' + kernel + OVERFLOW.replace("run", "other"),
            "k.py": TRITON,
            "launcher.py": LAUNCHER,
            ".gitattributes": "*.cu -diff\n",
        }
        for name, text in files.items():
            self.write(name, text)
        self.commit()
        for name, old, new, expected in (
            ("sizes.h", "64", "32", {"reverse"}),
            ("sizes.h", "= 32", "= 64", {"reverse"}),
            ("sizes.h", "7", "8", set()),
            ("k.cu", "2 * n", "4 * n", {"reverse"}),
            ("k.cu", "p, 5", "p, 6", {"reverse"}),
            ("k.py", "(1)", "(2)", {"k"}),
            ("launcher.py", "2**31", "2**40", {"k"}),
        ):
            with self.subTest(new):
                self.write(name, files[name].replace(old, new))
                self.assertEqual(self.touched(), expected)
                self.write(name, files[name])

    def test_submodule(self):
        self.write("../lib/k.cu", NO_RACE)
        self.commit("../lib")
        self.git("init", "-q")
        self.git("submodule", "add", "-q", "../lib", "lib")
        self.commit()
        self.assertEqual(self.touched(), set())
        self.write("lib/k.cu", RACE)
        self.commit("lib")
        self.write("lib/new.cu", OVERFLOW)
        self.assertEqual(self.touched(), {"reverse", "clear"})


class Cache(Workspace):
    def test_new_triton_launcher(self):
        self.write("k.py", TRITON)
        self.write("guarded.py", LAUNCHER)
        self.warpcheck("k.py", status=0)
        self.assertIn("1 from the cache", self.warpcheck("k.py", "--stats", status=0).stderr)
        self.write("unguarded.py", UNGUARDED)
        self.warpcheck("k.py", status=1)


class Shards(Repository):
    def setUp(self):
        super().setUp()
        self.write("common.cuh", "#pragma once\nstatic " + OVERFLOW.replace("void run", "inline void launch"))
        for name in "abc":
            self.write(f"{name}.cu", '#include "common.cuh"\n' + (RACE if name == "b" else NO_RACE))
        self.write("unread.cuh", RACE)
        self.write("k.py", TRITON)
        self.commit()

    def shards(self, count):
        names = [f"../{number}.{'json' if number % 2 else 'sarif'}" for number in range(1, count + 1)]
        for number, name in enumerate(names, 1):
            self.warpcheck(".", f"--shard={number}/{count}", "--format", name.split(".")[-1], "-o", name, status=None)
        return names

    def test_merged_report_equals_that_of_one_run(self):
        whole = self.sarif(".")
        self.assertIn("unread.cuh", {place_of(result)[0] for result in whole["results"]})
        for count in (2, 5):
            names = self.shards(count)
            merged = self.warpcheck("merge", *reversed(names), "--format", "sarif", status=1)
            self.assertEqual(merged.stdout, self.warpcheck(".", "--format", "sarif", status=1).stdout)
        self.root = shutil.move(self.root, self.root.with_name("elsewhere"))
        self.assertEqual(self.warpcheck("merge", *names, status=1).stdout, self.warpcheck(".", status=1).stdout)

    def test_shards_that_do_not_make_a_whole(self):
        first, second = self.shards(2)
        self.warpcheck(".", "--format", "json", "-o", "../whole.json", status=1)
        self.write("d.cu", NO_RACE)
        self.warpcheck(".", "--shard", "2/2", "--format", "json", "-o", "../other.json", status=None)
        for names, cause in (
            ([first], "shard 2/2 is missing"),
            ([first, second, first], "shard 1 is given twice"),
            ([first, "../other.json"], "different runs"),
            (["../whole.json"], "written with --shard"),
        ):
            self.assertIn(cause, self.warpcheck("merge", *names, status=2).stderr)
        self.assertIn("from 1 to N", self.warpcheck(".", "--shard", "0/2", status=2).stderr)
