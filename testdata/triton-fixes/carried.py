"""Offsets that loops carry or branches choose, whose sides Triton wants to have one type."""

import triton
import triton.language as tl


@triton.jit
def starts_at_zero(dst_ptr, pitch, count, WIDTH: tl.constexpr):
    at = 0
    for _ in range(count):
        tl.store(dst_ptr + at + tl.arange(0, WIDTH), 1.0)
        at = tl.program_id(0) * pitch


@triton.jit
def summed(dst_ptr, pitch, count, WIDTH: tl.constexpr):
    at = tl.arange(0, WIDTH)
    for _ in range(count):
        tl.store(dst_ptr + at, 2.0)
        at += pitch


@triton.jit
def summed_argument(dst_ptr, start, pitch, count, WIDTH: tl.constexpr):
    while count > 0:
        tl.store(dst_ptr + start + tl.arange(0, WIDTH), 3.0)
        start += pitch
        count -= 1


@triton.jit
def strides_over_grid(dst_ptr, pitch, count, WIDTH: tl.constexpr):
    dst_ptr += tl.program_id(0) * pitch
    for _ in range(count):
        tl.store(dst_ptr + tl.arange(0, WIDTH), 4.0)
        dst_ptr += tl.num_programs(0) * pitch


@triton.jit
def persistent(dst_ptr, pitch, count, WIDTH: tl.constexpr):
    for line in tl.range(tl.program_id(0), count, tl.num_programs(0)):
        tl.store(dst_ptr + line * pitch + tl.arange(0, WIDTH), line)


@triton.jit
def backwards(dst_ptr, pitch, count, WIDTH: tl.constexpr):
    for line in range(count - 1, -1, -1):
        tl.store(dst_ptr + (line + 1) * pitch + tl.arange(0, WIDTH), line)


@triton.jit
def chosen_at_run_time(dst_ptr, pitch, count, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    if line < count:
        at = line * pitch
    else:
        at = count
    tl.store(dst_ptr + at + tl.arange(0, WIDTH), 5.0)


@triton.jit
def chosen_by_flag(dst_ptr, starts_idx, pitch, count, USE_TABLE: tl.constexpr, WIDTH: tl.constexpr):
    batch = tl.program_id(0)
    if USE_TABLE:
        first = tl.load(starts_idx + batch).to(tl.int32)
    else:
        first = batch * count
    tl.store(dst_ptr + (first + tl.program_id(1)) * pitch + tl.arange(0, WIDTH), 6.0)


@triton.jit
def cut_again(dst_ptr, pitch, WIDTH: tl.constexpr):
    at = (tl.program_id(0) * pitch).to(tl.int32)
    tl.store(dst_ptr + at + tl.arange(0, WIDTH), 7.0)
