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


@triton.jit
def column(base, first, pitch, DENSE: tl.constexpr, WIDTH: tl.constexpr):
    # Triton compiles the second return too, which a constant flag hides from the analysis.
    if DENSE:
        return tl.make_block_ptr(base, (1024,), (1,), (0,), (WIDTH,), (0,))
    return tl.make_block_ptr(base, (1024,), (pitch,), (first,), (WIDTH,), (0,))


@triton.jit
def passes_block_offset(dst_ptr, src_ptr, pitch, count, WIDTH: tl.constexpr):
    first = tl.program_id(0) * count
    tl.store(dst_ptr + first * pitch + tl.arange(0, WIDTH), tl.load(column(src_ptr, first, pitch, True, WIDTH)))
