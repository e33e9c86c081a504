"""Code that is meant to be too much, on the command line and in the editor."""

import os
import unittest

from lsp_client import Client

from harness import CLANGD, NO_RACE, RACE, Workspace

# The name of a kernel, its helpers, its body, and the reason for which it is partial.
HARD = [
    (
        "recursion",
        "__device__ void walk(int *t, int n) { if (n) { __syncthreads(); walk(t, n - 1); walk(t, n - 2); } }",
        "walk(tile, n);",
        "recursive call to 'walk'",
    ),
    ("pointer", "__device__ void (*table[2])(int *);", "table[n](tile);", "function pointer"),
    ("method", "struct Base { __device__ virtual void f(int *); };", "((Base *)data)->f(tile);", "function pointer"),
    ("computed", "", "void *to[] = {&&a, &&b}; goto *to[n & 1]; a: tile[threadIdx.x]++; b:;", "computed goto"),
    ("endless", "", "for (;;) { __syncthreads(); tile[threadIdx.x]++; }", "loop"),
    (
        "unrolled",
        "",
        'asm volatile("bar.arrive 1, 64;");'  # No proof is tried for this.
        + "".join(f'_Pragma("unroll") for (int {i} = 0; {i} < 8; {i}++) ' for i in "abcdefghij")
        + "{ tile[threadIdx.x] += a * j; __syncthreads(); }",
        "budget",
    ),
    (
        "doubling",
        "template <int N> __device__ void twice(int *t) {"
        " if constexpr (N) { twice<N - 1>(t); twice<N - 1>(t); } else t[threadIdx.x]++; }",
        "twice<40>(tile);",
        "limit on a kernel's size",
    ),
]
IRREDUCIBLE = "if (n > 3) goto b; a: n -= data[n]; b: tile[63 - threadIdx.x]++; if (n > 0) goto a;"
BRACKETS = f"int nested = {'(' * 5000}1{')' * 5000};\n"
BOTTOMLESS = "template <int N> __device__ void f() { f<N + 1>(); }\n__global__ void k() { f<0>(); }\n"
EXPLODING = "template <int N, long M> struct T : T<N - 1, 2 * M>, T<N - 1, 2 * M + 1> {};\n" + (
    "template <long M> struct T<0, M> {};\nT<40, 0> t;\n"
)


def kernel(name, helpers, body):
    return f"""{helpers}
__global__ void {name}(int *data, int n) {{
  __shared__ int tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  {body}
  __syncthreads();
  data[threadIdx.x] = tile[63 - threadIdx.x];
}}
void run_{name}(int *data, int n) {{ {name}<<<1, 64>>>(data, n); }}
"""


ALL_HARD = "".join(kernel(*row[:3]) for row in HARD)


class CommandLine(Workspace):
    def test_hard_kernels_are_partial_with_their_reason(self):
        self.write("k.cu", ALL_HARD)
        run = self.sarif("k.cu", "--memory-limit", "1GiB", "--budget", "0.1", status=0)
        verdicts = {verdict["name"]: verdict for verdict in run["properties"]["kernels"]}
        for name, _, _, reason in HARD:
            with self.subTest(name):
                self.assertEqual(verdicts[name]["status"], "partial")
                self.assertIn(reason, verdicts[name]["reason"])

    def test_race_inside_a_loop_with_two_entries(self):
        self.write("k.cu", kernel("k", "", IRREDUCIBLE))
        self.assertEqual(self.bugs("k.cu"), {("k.cu", "warpcheck-shared-race")})

    def test_what_the_compiler_refuses(self):
        for cause, text in {"bracket nesting level": BRACKETS, "exceeded maximum depth": BOTTOMLESS}.items():
            self.assertIn(cause, self.warpcheck(self.write("k.cu", text), status=2).stderr)

    def test_endless_unit_meets_the_time_limit(self):
        os.mkfifo(self.root / "silent.h")
        self.write("k.cu", '#define HEADER "silent.h"\n#include HEADER\n')
        self.assertIn("time limit of 1 s", self.warpcheck("k.cu", "--time-limit", "1", status=2).stderr)

    @unittest.skipIf("ASAN_OPTIONS" in os.environ, "AddressSanitizer cannot run under a limit on memory")
    def test_exploding_template_meets_the_memory_limit(self):
        self.write("k.cu", EXPLODING)
        self.assertIn("ran out of memory", self.warpcheck("k.cu", "--memory-limit", "200MiB", status=2).stderr)


class Editor(Workspace):
    def test_server_outlives_them_all(self):
        self.write(".warpcheck.yaml", "budget: 0.4\n")
        path = self.write("k.cu", ALL_HARD)
        client = self.enterContext(Client([CLANGD], self.root))
        names = [item["message"].split("'")[1] for item in client.open(path) if item["code"] == "warpcheck-partial"]
        self.assertEqual(names, [name for name, *_ in HARD])
        for text in (BRACKETS, BOTTOMLESS, '#include "k.cu"\n', "\0\x7f" + NO_RACE[::-1]):
            client.edit(path, text)
        client.change(path, {"text": RACE})
        self.assertEqual([diagnostic["code"] for diagnostic in client.settled_diagnostics()], ["warpcheck-shared-race"])
