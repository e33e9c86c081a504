"""What a finding says of shapes, arguments and names."""

from harness import Workspace

CARVED = """\
__global__ void rank(int *data) {
  extern __shared__ char pool[];
  int *ranks = (int *)(pool + 1024);
  ranks[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = ranks[63 - threadIdx.x];
}
void run(int *data) { rank<<<1, 64, 2048>>>(data); }
"""
UNINITIALIZED = """\
#include <cuda_awbarrier_primitives.h>
struct Storage { float tile[64]; __mbarrier_t empty[2]; };
__global__ void release(int q) {
  __shared__ Storage storage;
  __mbarrier_arrive(&storage.empty[q & 1]);
}
void run() { release<<<1, 32>>>(1); }
"""
COPY = """\
#include <cuda_pipeline_primitives.h>
__global__ void stage(int *data) {
  extern __shared__ char pool[];
  int *staged = (int *)(pool + 1024);
  __pipeline_memcpy_async(&staged[threadIdx.x], &data[threadIdx.x], 4);
  __pipeline_commit();
  data[threadIdx.x] = staged[63 - threadIdx.x];
}
void run(int *data) { stage<<<1, 64, 2048>>>(data); }
"""
NO_LAUNCH = """\
__global__ void mirror(int *data) {
  __shared__ int row[192];
  row[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = row[191 - threadIdx.x];
}
"""
LAUNCHER = """\
__global__ void shift(int *data, bool mirrors) {
  __shared__ int row[64];
  row[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = row[mirrors ? 63 - threadIdx.x : threadIdx.x];
}
void launch(int *data, bool mirrors) { shift<<<1, 64>>>(data, mirrors); }
"""


class Wording(Workspace):
    def said(self, source, status):
        self.write("k.cu", source)
        return self.warpcheck("k.cu", status=status).stdout

    def test_part_of_a_buffer_is_named_as_its_line_does(self):
        text = self.said(CARVED, 1)
        self.assertIn("warning: 'ranks[63 - threadIdx.x]' is read", text)
        self.assertRegex(text, r"writing ranks\[threadIdx.x\] \(byte \d+ of pool\)")

    def test_argument_of_a_library_call_is_named_too(self):
        self.assertIn("storage.empty[q & 1] (byte 264 of storage)", self.said(UNINITIALIZED, 1))

    def test_copy_is_named_by_its_shared_side(self):
        self.assertRegex(self.said(COPY, 1), r"writing staged\[threadIdx.x\] \(byte \d+ of pool\)")

    def test_template_of_a_header_is_judged_for_any_arguments(self):
        self.write("shift.cuh", LAUNCHER.replace("void launch(int *", "template <class T> void launch(T *"))
        self.assertIn("mirrors = ", self.said('#include "shift.cuh"\nvoid warm(int *p) { launch(p, false); }\n', 1))

    def test_inferred_shape_is_named(self):
        self.assertIn("with block (192,1,1), assumed since no launch is in sight", self.said(NO_LAUNCH, 1))

    def test_rows_of_a_kernel_with_matrix_instructions_are_warps(self):
        source = """__global__ void __launch_bounds__(128) k(int *p) {
          __shared__ int rows[4][32];
          int fragment;
          p[200 + threadIdx.y * 1024 + threadIdx.x * 64] = 0;
          rows[threadIdx.y][threadIdx.x] = p[0];
          asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(fragment) : "l"(rows[threadIdx.y ^ 1]));
          p[1 + threadIdx.y * 32 + threadIdx.x] = fragment;
        }"""
        self.assertIn("with block (32,4,1), assumed", self.said(source, 1))

    def test_block_that_must_be_a_multiple_is_no_overrun(self):
        source = """__global__ void k(int *p) {
          __shared__ int rows[20][64];
          const int width = blockDim.x / 20;
          rows[threadIdx.x / width][threadIdx.x % width] = p[threadIdx.x];
        }"""
        self.assertIn("no block shape that was guessed fits it", self.said(source, 0))

    def test_other_arguments_give_a_warning_in_a_library(self):
        self.assertIn("mirrors = 1", self.said(LAUNCHER + "void warm_up(int *data) { launch(data, false); }\n", 1))

    def test_other_arguments_give_a_note_in_a_program(self):
        text = self.said(LAUNCHER + "int main() { launch(nullptr, false); }\n", 0)
        self.assertRegex(text, r"note: 'row' is read while")
        self.assertIn("the calls in this program do not lead to it", text)

    def test_lane_that_its_mask_lacks(self):
        source = "__global__ void k(int *p) { p[threadIdx.x] = __shfl_sync(0xffff, *p, 0); }\n"
        self.assertIn("lane 16 is not in its own mask, 0x0000ffff", self.said(source, 1))
