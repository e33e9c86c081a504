"""Arithmetic on indices that is no address itself, and no hash either."""

import triton
import triton.language as tl


@triton.jit
def grouped_tiles(dst_ptr, pitch, rows, group, WIDTH: tl.constexpr):
    pid = tl.program_id(0)
    tile = pid // group * group + pid % group
    lane = tl.arange(0, WIDTH)
    tl.store(dst_ptr + tile * pitch + lane, 1.0, mask=(tile * WIDTH + lane) % rows > 0)


@triton.jit
def bounded_chunk(dst_ptr, unused_ptr, pitch, gap, chunk, rows, WIDTH: tl.constexpr):
    first = tl.program_id(0) * chunk
    unused_ptr += first * gap
    lane = tl.arange(0, WIDTH)
    tl.store(dst_ptr + first * pitch + lane, 2.0, mask=lane < (tl.minimum(first + chunk, rows) - first) * rows)


@triton.jit
def nested_quotients(dst_ptr, pitch, count, group, WIDTH: tl.constexpr):
    at = 0
    for step in range(count):
        at = step * pitch // group * pitch
        tl.store(dst_ptr + at + tl.arange(0, WIDTH), 3.0)


@triton.jit
def stores_its_index(dst_ptr, pitch, chunk, rows):
    first = tl.program_id(0) * chunk
    for step in range((tl.minimum(first + chunk, rows) - first) * rows):
        line = first + step % chunk
        tl.store(dst_ptr + line * pitch, line)
