"""Helpers that two kernels share, of which one needs the 32 bits."""

import triton
import triton.language as tl


@triton.jit
def scramble(key):
    return key * 1103515245 >> 12


@triton.jit
def own_line():
    return tl.program_id(0)


@triton.jit
def place(line, pitch):
    return line * pitch


@triton.jit
def passes_index(dst_ptr, pitch, WIDTH: tl.constexpr):
    line = own_line()
    tl.store(dst_ptr + line * pitch + tl.arange(0, WIDTH), scramble(line))


@triton.jit
def places_rows(dst_ptr, pitch, WIDTH: tl.constexpr):
    tl.store(dst_ptr + place(tl.program_id(0), pitch) + tl.arange(0, WIDTH), 1.0)


@triton.jit
def places_other_rows(dst_ptr, pitch, WIDTH: tl.constexpr):
    tl.store(dst_ptr + place(tl.program_id(1), pitch) + tl.arange(0, WIDTH), 2.0)


@triton.jit
def hashes_with_helpers(dst_ptr, seed):
    tl.store(dst_ptr + own_line(), place(own_line() + 2, seed) >> 20)
