"""The command line over compile databases, folders and headers."""

import os
import re
import shutil
import subprocess
import unittest

from harness import NO_RACE, OVERFLOW, RACE, SAMPLE_BUGS, SOURCE, WARPCHECK, Workspace

RACY = "warpcheck-shared-race"
ONE_SLOT = "__global__ void k(int *p) { __shared__ int s; s = p[threadIdx.x]; p[threadIdx.x] = s; }\n"


class Databases(Workspace):
    def test_kernels_in_a_header_under_include(self):
        self.write("include/k.cuh", ONE_SLOT)
        self.write("main.cu", '#include "k.cuh"\nvoid run(int *p) { k<<<1, 64>>>(p); }\n')
        self.write("unlaunched.cu", '#include "k.cuh"\n')
        for file in ("main.cu", "unlaunched.cu"):
            self.assertEqual(len(self.bugs(file, "--", "-Iinclude")), 1, file)

    def test_kernels_in_a_header_that_a_folder_run_guesses(self):
        self.write("include/k.h", ONE_SLOT)
        self.write("main.cu", '#include "k.h"\n')
        for flags in ([], ["--", "-Iinclude"]):
            self.assertEqual(len(self.bugs(".", *flags)), 1, flags)

    def test_sample_is_the_same_however_it_is_run(self):
        self.copy_sample()
        self.assertEqual(self.bugs("-p", "build"), SAMPLE_BUGS)
        cached = self.warpcheck("-p", "build", status=1).stdout
        self.assertEqual(self.warpcheck("-p", "build", "-j1", "--no-cache", status=1).stdout, cached)
        self.assertEqual(self.warpcheck("-p", "build", "-j3", "--no-cache", "--no-precompile", status=1).stdout, cached)

    def test_fixed_sample_is_checked_and_quiet(self):
        self.copy_sample()
        done = self.warpcheck("-p", "build", "--stats", "--", "-DFIXED", status=0)
        totals = "0 warnings; 3 kernels: 3 checked, 0 partial, 0 skipped; 3 proved free of shared races\n"
        self.assertEqual(done.stdout, totals)
        self.assertIn("precompiled headers", done.stderr)

    @unittest.skipUnless(shutil.which("nvcc"), "CMake needs nvcc to configure a CUDA project")
    def test_databases_that_cmake_writes(self):
        shutil.copytree(SOURCE / "testdata/sample", self.root, dirs_exist_ok=True)
        for generator in ("Ninja", "Unix Makefiles"):
            with self.subTest(generator):
                self.run_tool("cmake", "-G", generator, "-B", generator, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
                self.assertEqual(self.bugs("-p", generator), SAMPLE_BUGS)

    def test_newest_architecture_unless_told(self):
        self.write("k.cu", f"#if __CUDA_ARCH__ < 900\n{RACE}#else\n{NO_RACE}#endif\n")
        self.database({"k.cu": "nvcc -gencode arch=compute_90,code=sm_90 -gencode arch=compute_75,code=sm_75"})
        self.warpcheck("-p", "build", status=0)
        self.assertEqual(self.bugs("-p", "build", "--arch", "sm_90", "--arch", "sm_75"), {("k.cu", RACY)})

    def test_header_borrows_the_flags_of_its_includer(self):
        self.write("include/k.cuh", "#pragma once\n" + RACE.replace("[64]", "[SIZE]"))
        self.write("include/unrelated.cu", "")
        self.write("src/user.cu", "#include <k.cuh>\n")
        self.database({"include/unrelated.cu": "nvcc", "src/user.cu": "nvcc -I../include -DSIZE=64"})
        self.assertEqual(self.bugs("-p", "build", "include/k.cuh"), {("include/k.cuh", RACY)})

    def test_stale_entry_costs_one_unit(self):
        self.write("k.cu", RACE)
        self.database({"gone.cu": "nvcc", "k.cu": "nvcc"})
        done = self.warpcheck("-p", "build", status=2)
        self.assertIn("gone.cu: No such file", done.stderr)
        self.assertIn(RACY, done.stdout)

    def test_commands_never_reach_a_shell(self):
        self.write("k.cu", NO_RACE)
        self.database({"k.cu": "nvcc $(touch ran) `touch ran` ; touch ran"})
        self.warpcheck("-p", "build", status=0)
        self.assertEqual(list(self.root.rglob("ran")), [])

    def test_export_keeps_the_original(self):
        self.copy_sample()
        self.assertIn("overwrite", self.warpcheck("export-db", "-p", "build", "-o", "build", status=2).stderr)


class Folders(Workspace):
    def test_one_finding_for_a_header_in_many_units(self):
        self.write("shared.cuh", "#pragma once\n" + RACE)
        self.write("lone.cuh", RACE.replace("reverse", "lone"))
        self.write(".hidden/k.cu", "not C++")
        self.write("setup.py", "not Python, and no kernel either (")
        for name in "abc":
            self.write(f"{name}.cu", '#include "shared.cuh"\n')
        run = self.sarif(".")
        self.assertEqual(len(run["results"]), 2)
        self.assertEqual([kernel["name"] for kernel in run["properties"]["kernels"]], ["lone", "reverse"])

    def test_unguarded_header_is_not_precompiled(self):
        self.write("twice.cuh", "#ifdef SEEN\n#define READ_TWICE\n#endif\n#define SEEN\n")
        for name in "abc":
            self.write(f"{name}.cu", f'#include "twice.cuh"\n#ifdef READ_TWICE\n{RACE}#endif\n')
        self.warpcheck(".", status=0)

    def test_headers_precompiled_on_top_of_each_other(self):
        template = "template <int N>\n" + RACE.replace("<<<", "<64><<<").replace("void run", "inline void run")
        self.write("base.cuh", "#pragma once\nstruct Cell { int value = 0; };\n")
        self.write("racy.cuh", '#pragma once\n#include "base.cuh"\n' + template)
        self.write("faulty.cuh", '#pragma once\n#include "base.cuh"\ninline int version() { return gone(); }\n')
        for name in "abc":
            for header in ("racy", "faulty"):
                self.write(f"{header}_{name}.cu", f'#include "{header}.cuh"\nCell cell;\n')
        done = self.warpcheck(".", status=1)
        self.assertIn("1 warning; 1 kernel: 1 checked", done.stdout)
        self.assertIn("undeclared identifier 'gone'", done.stderr)
        self.write("base.cuh", "#pragma once\nstruct Renamed;\n")
        self.assertIn("unknown type name 'Cell'", self.warpcheck("racy_a.cu", status=2).stderr)

    def test_more_layers_of_headers_than_one_chain_holds(self):
        for level in range(6):
            below = f"k{level - 1} + 1" if level else "1"
            self.write(f"level{level}.h", f"#pragma once\nconstexpr int k{level} = {below};\n")
            includes = "".join(f'#include "level{number}.h"\n' for number in range(level + 1))
            for name in "abc":
                self.write(f"{name}{level}.cu", f"{includes}static_assert(k{level} == {level + 1});\n{NO_RACE}")
        self.assertIn("18 kernels: 18 checked", self.warpcheck(".", status=0).stdout)
        self.write("level3.h", "#pragma once\nconstexpr int k3 = 0;\n")
        self.assertIn("a5.cu", self.warpcheck(".", status=2).stderr)

    def test_crash_costs_one_unit(self):
        self.write("crash.cu", "#pragma clang __debug crash\n")
        self.write("k.cu", RACE)
        done = self.warpcheck(".", status=2)
        self.assertRegex(done.stderr, "crash.cu was not analysed to its end: its worker (crashed|ended)")
        self.assertIn(RACY, done.stdout)

    def test_given_block_replaces_the_launch_for_unwritten_reads(self):
        self.write(
            "k.cu",
            "__global__ void k(float *out) {\n"
            "  __shared__ float tile[128];\n"
            "  tile[threadIdx.x] = 1;\n"
            "  __syncthreads();\n"
            "  out[threadIdx.x] = tile[127 - threadIdx.x];\n"
            "}\n"
            "void run(float *out) { k<<<1, 128>>>(out); }\n",
        )
        self.warpcheck("k.cu", status=0)
        self.assertEqual(self.bugs("k.cu", "--block", "32"), {("k.cu", "warpcheck-uninitialized-shared")})

    def test_instantiate(self):
        self.write("k.cu", "template <int N>\n" + RACE.split("void run")[0].replace("[64]", "[N]"))
        self.assertIn("--instantiate 'reverse<", self.warpcheck("k.cu", status=0).stdout)
        self.assertEqual(self.bugs("k.cu", "--instantiate", "reverse<64>", "--block", "64"), {("k.cu", RACY)})
        self.assertIn("matches no kernel", self.warpcheck("k.cu", "--instantiate", "other<64>", status=2).stderr)


class Cache(Workspace):
    def hits(self, *arguments, status):
        return int(self.warpcheck("--stats", *arguments, status=status).stderr.split(" units, ")[1].split()[0])

    def test_what_makes_an_entry_stale(self):
        self.write("k.cu", "#include <k.cuh>\n")
        self.write("second/k.cuh", NO_RACE)
        flags = ("k.cu", "--", "-Ifirst", "-Isecond")
        self.assertEqual(self.hits(*flags, status=0), 0)
        self.assertEqual(self.hits(*flags, status=0), 1)
        self.assertEqual(self.hits("--budget", "2", *flags, status=0), 0)
        self.write("second/k.cuh", RACE)
        self.assertEqual(self.hits(*flags, status=1), 0)
        self.write("first/k.cuh", NO_RACE)
        self.assertEqual(self.hits(*flags, status=0), 0)

    def test_change_inside_a_precompiled_header(self):
        self.write("inner.cuh", NO_RACE)
        self.write("outer.cuh", '#pragma once\n#include "inner.cuh"\n')
        for name in "abc":
            self.write(f"{name}.cu", '#include "outer.cuh"\n')
        self.warpcheck(".", status=0)
        self.assertEqual(self.hits(".", status=0), 3)
        self.write("inner.cuh", RACE)
        self.assertEqual(self.hits(".", status=1), 0)

    def is_kept_after(self, header, edited):
        """Whether a unit's result outlasts this edit. Its report is that of a run with no cache either way."""
        self.write("k.cu", '#include "k.cuh"\n')
        self.write("k.cuh", header)
        self.warpcheck("k.cu", status=None)
        self.write("k.cuh", edited)
        report = ("k.cu", "--format", "json")
        kept = self.warpcheck(*report, "--stats", status=None)
        self.assertEqual(kept.stdout, self.warpcheck(*report, "--no-cache", status=None).stdout)
        return "1 from the cache" in kept.stderr

    def test_result_follows_its_lines_past_comments(self):
        header = RACE + OVERFLOW + "#define FAIL() fail(__FILE__, __LINE__)\n"
        for edited in (
            "/* A header.\n */\n\n" + header,
            header.replace("\n", "  // NOLINT(warpcheck-shared-race)\n"),
            header.replace("\n", "\n  // more\n"),
        ):
            self.assertTrue(self.is_kept_after(header, edited), edited)

    def test_header_that_is_reached_by_two_paths_moves_once(self):
        self.write("k.cuh", "#pragma once\n" + RACE)
        self.write("first.cuh", '#pragma once\n#include "k.cuh"\n')
        self.write("sub/k.cu", '#include "../k.cuh"\n#include <first.cuh>\n')
        for name in "abc":
            self.write(f"{name}.cu", '#include "k.cuh"\n')
        run = (".", "--", "-I.")
        self.warpcheck(*run, status=1)
        self.write("k.cuh", "// Reverses.\n#pragma once\n" + RACE)
        self.assertEqual(self.hits(*run, status=1), 4)
        self.assertEqual(self.warpcheck(*run, status=1).stdout, self.warpcheck("--no-cache", *run, status=1).stdout)

    def test_what_only_looks_like_a_comment_is_a_change(self):
        synced = NO_RACE.replace("__syncthreads();", "\n__syncthreads();\n")
        macro = "#define SYNC \\\n  __syncthreads()\n" + NO_RACE.replace("__syncthreads()", "SYNC")
        by_line = "#define SYNC if (__LINE__ < 20) __syncthreads()\n" + NO_RACE.replace("__syncthreads()", "SYNC")
        for header, edited in [
            (synced, synced.replace("__syncthreads", "// wait \\\n__syncthreads")),
            (macro, macro.replace("\\\n", "\n")),
            (by_line, "\n" * 20 + by_line),
            (RACE, RACE.replace("\n", "\r\n")),
            (RACE, RACE.replace("\n", "\n/* indented */")),
            (OVERFLOW, OVERFLOW.replace(" * columns", " /* pitch */ * columns")),
        ]:
            self.assertFalse(self.is_kept_after(header, edited), edited)

    def test_concurrent_runs_and_a_corrupt_entry(self):
        self.write("k.cu", RACE)
        options = {"cwd": self.root, "env": self.environment, "stdout": subprocess.PIPE, "text": True}
        runs = [subprocess.Popen([WARPCHECK, "k.cu"], **options) for _ in range(2)]
        reports = {run.communicate()[0] for run in runs}
        for entry in self.cache.rglob("llvmcache-*"):
            entry.write_bytes(entry.read_bytes()[:-20])
        self.assertEqual(reports, {self.warpcheck("k.cu", status=1).stdout})
        self.assertEqual(self.hits("k.cu", status=1), 1)


class KeptBetweenRuns(Workspace):
    def precompiles(self, *arguments, status):
        return "precompiled headers" in self.warpcheck("--stats", "k.cu", *arguments, status=status).stderr

    def test_headers_outlast_an_edit_but_no_change_of_theirs(self):
        self.write("sync.h", "#pragma once\n#ifdef QUICK\n#define SYNC\n#else\n#define SYNC __syncthreads()\n#endif\n")
        text = '#include <vector>\n#include "sync.h"\n' + NO_RACE.replace("__syncthreads()", "SYNC")
        self.write("k.cu", text)
        self.assertTrue(self.precompiles(status=0))
        self.write("k.cu", text + "int edited;\n")
        os.utime(self.root / "sync.h", (0, 0))
        self.assertFalse(self.precompiles(status=0))
        self.assertTrue(self.precompiles("--", "-DQUICK", status=1))
        self.write("k.cu", "#define QUICK\n" + text)
        self.assertTrue(self.precompiles(status=1))
        self.write("k.cu", text)
        self.write("sync.h", (self.root / "sync.h").read_text().replace("#ifdef QUICK", "#if 1 //ICK"))
        self.assertTrue(self.precompiles(status=1))

    def test_kernel_in_a_header_beneath_a_precompiled_library(self):
        self.write("include/k.cuh", "#pragma once\n#pragma GCC system_header\n" + RACE)
        for libraries in ("", "#include <vector>\n"):
            self.write("k.cu", f'#include "k.cuh"\n{libraries}')
            self.assertTrue(self.precompiles("--", "-Iinclude", status=1))

    def test_kernel_that_only_a_virtual_function_of_a_header_launches(self):
        kernel = "template <int N>\n" + RACE[: RACE.index("void run")]
        self.write(
            "layer.cuh",
            f"#pragma once\n{kernel}"
            "template <int N> struct Layer {\n"
            "  struct State { int sizes[64]; std::string name; } now, before;\n"
            "  virtual void run(int *data) { before = now; reverse<N><<<1, 64>>>(data); }\n"
            "};\n"
            "inline void *make() { return new Layer<1>; }\n",
        )
        text = '#include <string>\n#include "layer.cuh"\n'
        self.write("k.cu", text)
        self.assertTrue(self.precompiles(status=1))
        self.write("k.cu", text + "int edited;\n")
        self.assertFalse(self.precompiles(status=1))

    def test_damaged_header_is_built_again(self):
        self.write("k.cu", RACE)
        self.precompiles(status=1)
        (header,) = self.cache.rglob("*.file")
        header.write_bytes(header.read_bytes()[:5000].ljust(header.stat().st_size, b"x"))
        self.write("k.cu", NO_RACE)
        self.assertTrue(self.precompiles(status=0))

    def test_macro_that_a_header_takes_back(self):
        self.write("reset.h", "#pragma once\n#undef BROKEN\n")
        self.write("k.cu", f'#define BROKEN\n#include "reset.h"\n#ifdef BROKEN\n{RACE}#endif\n')
        self.warpcheck("k.cu", status=0)

    def test_only_the_edited_kernel_is_run_again(self):
        self.environment["WARPCHECK_TRACE"] = "1"
        other = RACE.replace("reverse", "other").replace("run", "start")
        for second, expected in ((other, {"reverse", "other"}), (other.replace("63", "62 + 1 * 0"), {"other"})):
            self.write("k.cu", f"// {'more' * len(expected)}\n" + "\n" * len(expected) + RACE + second)
            done = self.warpcheck("k.cu", status=1)
            self.assertEqual(set(re.findall(r"^(\w+): 64 threads", done.stderr, re.M)), expected)
            self.assertIn(f"k.cu:{5 + len(expected)}:", done.stdout)

    def test_fix_in_a_header_is_the_same_however_it_is_reached(self):
        self.write("clear.cuh", "#pragma once\nstatic " + OVERFLOW.replace("void run", "inline void run"))
        for name in "abc":
            self.write(f"{name}.cu", '#include "clear.cuh"\n')
        first = self.sarif(".")["results"]
        self.assertTrue(first[0]["fixes"])
        self.assertEqual(self.sarif(".")["results"], first)
        self.assertEqual(self.sarif("c.cu", "--no-cache")["results"], first)
