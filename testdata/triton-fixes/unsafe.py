"""Kernels whose fixes may change a result. They must still compile."""

import triton
import triton.language as tl


@triton.jit
def hashed_offset(dst_ptr, pitch, seed, WIDTH: tl.constexpr):
    # The offset itself is hashed, and has 64 bits already when the pitch has.
    at = tl.program_id(0) * pitch + tl.arange(0, WIDTH)
    bits = (at * 1103515245 + seed) >> 16
    tl.store(dst_ptr + at, bits.to(tl.float32, bitcast=True))


@triton.jit
def hashed_row(dst_ptr, src_ptr, pitch, seed, WIDTH: tl.constexpr):
    # The product that picks the row is meant to wrap.
    lane = tl.arange(0, WIDTH)
    row = (tl.program_id(0) * seed >> 28) + 8
    tl.store(dst_ptr + tl.program_id(0) * pitch + lane, tl.load(src_ptr + row * pitch + lane))
