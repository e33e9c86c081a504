"""A header that no flag leads to, and errors in the host code around a launch."""

import json

from harness import Workspace

OVERRUN = """\
template <int Size> __global__ void stage(int *data, int n) {
  __shared__ int row[Size];
  row[threadIdx.x] = data[threadIdx.x] + n;
}
__global__ void plain(int *data, int n) {
  __shared__ int row[64];
  row[threadIdx.x] = data[threadIdx.x] + n;
}
"""
# Each launches 128 threads at 64 elements.
AMONG_ERRORS = {
    "statement": "void run(int *p) { int threads = 128; absent(p); plain<<<1, threads>>>(p, 1); }",
    "grid": "void run(int *p) { plain<<<absent(4), 128>>>(p, 1); }",
    "stream": "void run(int *p) { int threads = 128; plain<<<1, threads, 0, absent()>>>(p, 1); }",
    "condition": "void run(int *p) { if (absent()) plain<<<1, 128>>>(p, 1); }",
    "switch": "void run(int *p) { switch (absent()) { case 1: plain<<<1, 128>>>(p, 1); } }",
    "parameter": "void run(int *p, Absent a) { plain<<<1, 128>>>(p, 1); }",
    "result": "Absent run(int *p) { plain<<<1, 128>>>(p, 1); return {}; }",
    "variable": "void run(int *p) { Absent a(p); dim3 block(128); plain<<<a.blocks, block>>>(p, a.n); }",
    "callback": "void run(int *p) { absent(1, [&] { plain<<<1, 128>>>(p, 1); }); }",
    "loop": "void run(int *p) { for (int i = 0; i < absent; ++i) plain<<<1, 128>>>(p, i); }",
}
# The compiler keeps nothing of these launches, or nothing that leads to them.
DROPPED = {
    "argument": "void run(int *p) { plain<<<1, 128>>>(p, absent); }",
    "label": "void run(int *p, int n) { switch (n) { case absent: plain<<<1, 128>>>(p, 1); } }",
    "range": "void run(int *p) { plain<<<1, 64>>>(p, 1); for (int n : absent) plain<<<1, 128>>>(p, n); }",
}
MIRROR = """\
#include <absent/common.h>
namespace filters {
DEVICE_INLINE int mirrored(int lane) { return 63 - lane; }
template <class T> __global__ void mirror(Image<T> image, int rows) {
  __shared__ int row[64];
  for (int tile = 0; tile < absent::ceil_div<int>(rows, 4); ++tile) {
    int *pixels = image.data + tile * image.pitch;
    row[threadIdx.x] = pixels[threadIdx.x];
    __syncthreads();
    pixels[threadIdx.x] = row[mirrored(threadIdx.x)];
    BARRIER
  }
}
EXPORTED void run(const Image<int> &image, absent::Stream stream) {
  LOG(INFO) << "rows: " << image.rows;
  DISPATCH(image.type(), [&] { mirror<element_t><<<divUp(image.rows, 4), 64, 0, stream>>>(image, image.rows); });
}
}
REGISTER(mirror, filters::run);
"""


def gaps_of(kernel):
    return {entry["reason"] for entry in kernel["coverage"] if entry["weight"] == "gap"}


class HostErrors(Workspace):
    def test_launch_survives(self):
        for name, launcher in AMONG_ERRORS.items():
            self.write(f"{name}.cu", OVERRUN + launcher + "\n")
        run = self.sarif(".", status=2)
        found = {result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in run["results"]}
        self.assertEqual(found, {f"{name}.cu" for name in AMONG_ERRORS})

    def test_name_of_a_later_architecture_gets_advice(self):
        kernel = "__global__ void k() { cooperative_groups::this_cluster().sync(); }\n"
        self.write("k.cu", "#include <cooperative_groups.h>\n" + kernel)
        self.assertIn("sm_80 lacks this name; give --arch sm_90", self.warpcheck("k.cu", status=2).stderr)
        self.warpcheck("k.cu", "--arch", "sm_90", status=0)

    def test_launch_that_clang_drops_is_a_gap(self):
        for name, launcher in DROPPED.items():
            with self.subTest(name):
                self.write("k.cu", OVERRUN + launcher + "\n")
                kernels = {kernel["name"]: kernel for kernel in self.sarif("k.cu", status=0)["properties"]["kernels"]}
                self.assertEqual(gaps_of(kernels["plain"]), {"lost-launch"})

    def test_without_its_header_every_launch_survives(self):
        launchers = {**AMONG_ERRORS, "argument": DROPPED["argument"]}
        for name, launcher in launchers.items():
            self.write(f"{name}.cu", "#include <absent.h>\n" + OVERRUN + launcher.replace("plain", "stage<64>") + "\n")
        results = self.sarif(".", status=1)["results"]
        self.assertEqual(len(results), len(launchers))


class MissingHeaders(Workspace):
    def test_header_is_found_by_the_end_of_its_path(self):
        self.write("third_party/tiles/include/tiles/size.h", "#pragma once\nconstexpr int kSize = 64;\n")
        self.write("other/size.h", "#error not this one\n")
        launcher = "void run(int *p) { stage<kSize><<<1, 128>>>(p, 1); }\n"
        self.write("src/k.cu", "#include <tiles/size.h>\n" * 2 + OVERRUN + launcher)
        text = self.warpcheck("src/k.cu", status=1).stdout
        self.assertIn("write outside 'row', which has 256 bytes", text)
        self.assertNotIn("not found", text)

    def test_nearest_of_several_is_taken(self):
        launcher = "void go() { stage<kSize><<<1, 128>>>(0, 1); }\n"
        for part, size in ("small", 64), ("large", 128):
            self.write(f"{part}/include/size.h", f"constexpr int kSize = {size};\n")
            self.write(f"{part}/src/k.cu", '#include "size.h"\n' + OVERRUN + launcher)
        self.warpcheck("small/src/k.cu", status=1)
        self.warpcheck("large/src/k.cu", status=0)

    def test_absent_header_is_named_once_and_is_a_gap(self):
        for name in "ab":
            self.write(f"{name}.cu", f"#include <absent/log.h>\n__global__ void {name}(int *p) {{ *p = 1; }}\n")
        output = self.warpcheck(".", status=0)
        self.assertEqual((output.stdout + output.stderr).count("absent/log.h"), 1)
        self.assertIn("2 analysed without it and 0 not", output.stdout)
        for kernel in self.sarif(".", "--fail-on-partial", status=1)["properties"]["kernels"]:
            self.assertEqual((kernel["status"], gaps_of(kernel)), ("partial", {"missing-header"}))

    def test_header_that_appears_later_is_used(self):
        self.write("k.cu", "#include <late.h>\n__global__ void k(int *p) { p[threadIdx.x] = 1; }\n")
        self.warpcheck("k.cu", "--fail-on-partial", status=1)
        self.write("deep/down/late.h", "\n")
        self.warpcheck("k.cu", "--fail-on-partial", status=0)

    def test_result_is_kept_until_a_nearer_header_appears(self):
        launcher = "void go() { stage<kSize><<<1, 128>>>(0, 1); }\n"
        self.write("far/away/size.h", "constexpr int kSize = 128;\n")
        self.write("src/k.cu", "#include <absent.h>\n#include <size.h>\n" + OVERRUN + launcher)
        self.assertIn("0 from the cache", self.warpcheck("src/k.cu", "--stats", status=0).stderr)
        self.write("src/unrelated.h", "\n")
        self.assertIn("1 from the cache", self.warpcheck("src/k.cu", "--stats", status=0).stderr)
        self.write("src/include/size.h", "constexpr int kSize = 64;\n")
        self.warpcheck("src/k.cu", status=1)

    def test_placeholders_follow_a_precompiled_header(self):
        self.write("k.cu", "#include <vector>\n" + MIRROR.replace("BARRIER", ""))
        plain = self.warpcheck("k.cu", "--no-cache", "--no-precompile", status=1)
        quick = self.warpcheck("k.cu", status=1)
        self.assertEqual((quick.stdout, quick.stderr), (plain.stdout, plain.stderr))

    def test_errors_and_repairs_read_the_same_behind_precompiled_headers(self):
        self.write("bytes.h", "#pragma once\ntemplate <class T> __device__ void *past(T p) { return p + 4; }\n")
        self.write(
            "k.cu",
            '#include <vector>\n#include "bytes.h"\n#include <absent.h>\n'
            "__global__ void k(void *p) { *static_cast<int *>(past(p)) = 0; }\n"
            "constexpr int kSize = 4;\n__global__ void tiled() { absent::Tile<kSize> tile; }\n",
        )
        plain = self.warpcheck("k.cu", "--no-cache", "--no-precompile", status=2)
        quick = self.warpcheck("k.cu", status=2)
        self.assertIn("<built-in>", plain.stderr)
        self.assertIn("1 partial, 1 skipped", plain.stdout)
        self.assertEqual((quick.stdout, quick.stderr), (plain.stdout, plain.stderr))

    def test_precompiled_header_knows_what_it_lacks(self):
        text = "#include <vector>\n#include <late.h>\n__global__ void k(int *p) { p[threadIdx.x] = %d; }\n"
        for value in 1, 2:
            self.write("k.cu", text % value)
            output = self.warpcheck("k.cu", "--fail-on-partial", "--stats", status=1)
            self.assertIn("'late.h' was not found", output.stdout)
        self.assertNotIn("precompiled headers", output.stderr)
        self.write("deep/late.h", "\n")
        self.write("k.cu", text % 3)
        self.warpcheck("k.cu", "--fail-on-partial", status=0)

    def test_fix_is_checked_with_the_same_placeholders(self):
        kernel = "__global__ void k(float *p, int n) { p[blockIdx.x * n + threadIdx.x] = 0; }\n"
        launcher = "void go(absent::View v, int rows, int n) { k<<<rows, 32>>>(v.data(), n); }\n"
        self.write("k.cu", "#include <absent.h>\n" + kernel + launcher)
        self.assertTrue(self.sarif("k.cu")["results"][0]["fixes"])

    def test_absent_element_type_counts_as_two_bytes(self):
        kernel = "__global__ void k(Half *p, int n) { p[int(blockIdx.x) * n + int(threadIdx.x)] = 0; }\n"
        self.write("k.cu", "#include <absent.h>\n" + kernel)
        self.assertIn("then take about 4 GiB", self.warpcheck("k.cu", status=1).stdout)

    def test_absent_base_and_absent_template_arguments(self):
        launcher = (
            "struct Plan : absent::Holder { int *data; };\ntemplate <class A, class B> constexpr int kWidth = 128;\n"
            "void run(Plan plan) {\n  constexpr int wide = kWidth<int, absent::Context *>;\n"
            "  plain<<<1, (wide + kWidth<int, absent::Shape>) / 2>>>(plan.data, 1);\n}\n"
        )
        self.write("k.cu", "#include <absent.h>\n" + OVERRUN + launcher)
        output = self.warpcheck("k.cu", status=1)
        self.assertIn("block (128,1,1)", output.stdout)
        self.assertNotIn("error", output.stderr)

    def test_absent_function_may_return_a_tuple(self):
        launcher = "void run(int *p) { auto order = std::get<1>(absent::sort(p)); stage<64><<<1, 128>>>(order, 1); }\n"
        self.write("k.cu", "#include <tuple>\n#include <absent.h>\n" + OVERRUN + launcher)
        self.assertNotIn("error", self.warpcheck("k.cu", status=1).stderr)

    def test_kernel_is_analysed_with_placeholders(self):
        self.write("k.cu", MIRROR.replace("BARRIER", ""))
        self.assertIn("'row' is written while", self.warpcheck("k.cu", status=1).stdout)
        self.write("k.cu", MIRROR.replace("BARRIER", "__syncthreads();"))
        self.warpcheck("k.cu", status=0)

    def test_absent_procedure_may_be_the_barrier(self):
        self.write("k.cu", MIRROR.replace("BARRIER", "absent::sync(0);"))
        kernel = self.sarif("k.cu", status=0)["properties"]["kernels"][0]
        self.assertEqual(gaps_of(kernel), {"missing-header", "unmodelled"})

    def test_kernel_that_needs_it_is_lost_and_the_rest_gets_a_baseline(self):
        needy = "__global__ void needy() { __shared__ Cell cells[kAbsent]; cells[0] = {}; }\n"
        self.write("k.cu", "#include <absent.h>\n" + OVERRUN + needy + "void go() { plain<<<1, 128>>>(0, 1); }\n")
        output = self.warpcheck("k.cu", "--write-baseline", "known.json", status=2)
        self.assertIn("kernel 'needy' cannot be analysed", output.stderr)
        self.assertEqual(len(json.loads((self.root / "known.json").read_text())["findings"]), 1)

    def test_kernel_that_the_parser_skips_is_an_error(self):
        self.write("k.cu", "#include <absent.h>\nint broken = (1\n__global__ void hidden(int *p) { *p = 1; }\n;\n")
        self.assertIn("k.cu:3:1: error: this kernel cannot be analysed", self.warpcheck("k.cu", status=2).stderr)

    def test_launch_behind_a_cast_of_an_imported_type(self):
        launcher = (
            "using absent::View;\ntemplate <int Size> void go(int *p) { stage<Size><<<1, 128>>>(p, 1); }\n"
            "void run(View view) { go<64>(reinterpret_cast<int *>(view.data())); }\n"
        )
        self.write("k.cu", "#include <absent.h>\n" + OVERRUN + launcher)
        self.assertIn("stage<64>", self.warpcheck("k.cu", status=1).stdout)
