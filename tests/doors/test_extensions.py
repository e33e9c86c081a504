"""PyTorch extensions, with the stand-in and with the real headers."""

import os
import re
import unittest

from harness import SOURCE, Workspace, place_of

EXTENSION = SOURCE / "testdata/extension/ops.cu"
REAL_HEADERS = os.environ.get("WARPCHECK_TORCH_INCLUDE")
CLEAR = """\
#include <torch/extension.h>
__global__ void clear(float *x, int cols) { x[int(blockIdx.x) * cols + int(threadIdx.x)] = 0; }
void run(torch::Tensor x) {
  x.some_newer_method(torch::some_newer_function(x, 1));
  CHECK
  clear<<<x.size(0), 32>>>(x.data_ptr<float>(), x.size(1));
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("run", &run, py::arg("x")); }
"""
IN_A_RANGE = """\
#include <torch/extension.h>
__global__ void mark(int *flags, int part) { flags[threadIdx.x] = part; }
at::Tensor run(at::Tensor flags, int parts) {
  at::Tensor marked = at::lacking_in_the_stand_in(flags);
  for (const auto part : c10::irange(parts))
    mark<<<1, 32>>>(marked.data_ptr<int>(), part);
  return marked;
}
"""
ACCESSOR = """\
#include <torch/extension.h>
__global__ void clear(torch::PackedTensorAccessor32<float, 2> x) { x[blockIdx.x][threadIdx.x] = 0; }
void run(torch::Tensor x) { clear<<<x.size(0), 32>>>(x.packed_accessor32<float, 2>()); }
"""
SHORT_FLOATS = """\
#include <torch/extension.h>
__global__ void stage(const at::Half *x, __half *y) { y[threadIdx.x] = STORED; }
"""
OF_THE_ENVIRONMENT = """\
#include <ATen/ATen.h>
#include <Python.h>
__global__ void fill(int *x) { x[threadIdx.x] = kFromTorch + kFromPython; }
"""


def reasons_of(kernel):
    return {entry["reason"] for entry in kernel["coverage"]}


class Extensions(Workspace):
    def setUp(self):
        super().setUp()
        for name in "VIRTUAL_ENV", "CONDA_PREFIX":
            self.environment.pop(name, None)

    def outcome(self, *flags):
        run = self.sarif(self.write("ops.cu", EXTENSION.read_text()), "--", *flags)
        findings = {(result["ruleId"], place_of(result)[1]) for result in run["results"]}
        return findings, run["properties"]["kernels"]

    def test_marked_bugs_are_found(self):
        lines = enumerate(EXTENSION.read_text().splitlines(), 1)
        marks = {number: re.search(r"; // (\S+)$", line) for number, line in lines}
        marked = {("warpcheck-" + mark[1], number) for number, mark in marks.items() if mark}
        findings, kernels = self.outcome()
        self.assertEqual(findings, marked)
        self.assertEqual([kernel["status"] for kernel in kernels], ["checked"] * 4)
        self.assertTrue(all("stand-in" in reasons_of(kernel) for kernel in kernels))

    @unittest.skipUnless(REAL_HEADERS, "WARPCHECK_TORCH_INCLUDE does not name PyTorch's include folder")
    def test_real_headers_give_the_same(self):
        findings, kernels = self.outcome("-isystem", REAL_HEADERS)
        expected, with_stand_in = self.outcome()
        self.assertEqual(findings, expected)
        self.assertEqual([kernel["status"] for kernel in kernels], [kernel["status"] for kernel in with_stand_in])
        self.assertFalse(any("stand-in" in reasons_of(kernel) for kernel in kernels))

    def test_check_on_the_count_limits_the_sizes(self):
        self.write("k.cu", CLEAR.replace("CHECK", ""))
        self.assertIn("1 kernel: 1 checked", self.warpcheck("k.cu", status=1).stdout)
        self.write("k.cu", CLEAR.replace("CHECK", 'TORCH_CHECK(x.numel() <= INT_MAX, "too large");'))
        self.warpcheck("k.cu", "--fail-on-partial", status=0)
        throws = 'if (x.numel() > INT_MAX) throw c10::ValueError({__func__, __FILE__, __LINE__}, c10::str("large"));'
        self.write("k.cu", CLEAR.replace("CHECK", throws))
        self.warpcheck("k.cu", "--fail-on-partial", status=0)

    def test_launch_in_a_range_of_integers(self):
        self.write("k.cu", IN_A_RANGE)
        self.warpcheck("k.cu", "--fail-on-partial", status=0)

    def test_narrow_accessor_cannot_wrap(self):
        self.warpcheck(self.write("k.cu", ACCESSOR), "--fail-on-partial", status=0)

    def test_halves_compile_with_the_macros_of_the_build_and_without(self):
        for stored in "x[threadIdx.x]", "__half(x[threadIdx.x]) + __half(1.5)":
            self.write("k.cu", SHORT_FLOATS.replace("STORED", stored))
            self.assertIn("1 kernel: 1 checked", self.warpcheck("k.cu", status=0).stdout)

    def test_headers_of_the_environment_are_used(self):
        self.write("k.cu", OF_THE_ENVIRONMENT)
        self.warpcheck("k.cu", status=2)
        self.write("base/include/python3.12/Python.h", "constexpr int kFromPython = 1;\n")
        for environment in "elsewhere", ".venv":
            self.write(f"{environment}/pyvenv.cfg", f"home = {self.root}/base/bin\n")
            headers = f"{environment}/lib/python3.12/site-packages/torch/include"
            self.write(f"{headers}/ATen/ATen.h", "constexpr int kFromTorch = 1;\n")
            self.environment["VIRTUAL_ENV"] = str(self.root / "elsewhere") if environment == "elsewhere" else ""
            kernel = self.sarif("k.cu", status=0)["properties"]["kernels"][0]
            self.assertEqual((kernel["status"], "stand-in" in reasons_of(kernel)), ("checked", False))
