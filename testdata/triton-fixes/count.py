"""The count reaches no address, and wraps as soon as the index does."""

import triton
import triton.language as tl


@triton.jit
def transpose(dst_ptr, src_ptr, rows, cols, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    inside = at < rows * cols
    row, col = at // cols, at % cols
    tl.store(dst_ptr + col * rows + row, tl.load(src_ptr + row * cols + col, mask=inside), mask=inside)
