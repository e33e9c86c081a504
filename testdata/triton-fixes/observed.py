"""An index that is also something else: a random counter, a stored value, a type, a range check."""

import triton
import triton.language as tl


@triton.jit
def random_counter(dst_ptr, pitch, seed, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    lane = tl.arange(0, WIDTH)
    tl.store(dst_ptr + line * pitch + lane, tl.rand(seed, line * WIDTH + lane))


@triton.jit
def flat_hash(dst_ptr, seed, WIDTH: tl.constexpr):
    at = tl.program_id(0) * 4096 + tl.arange(0, WIDTH)
    keep = at * 1103515245 + seed > 0
    tl.store(dst_ptr + at, keep, mask=at < seed)


@triton.jit
def sum_with_seed(dst_ptr, pitch, seed, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    tl.store(dst_ptr + line * pitch + tl.arange(0, WIDTH), ((line + seed) % 7).to(tl.float32))


@triton.jit
def polynomial_hash(dst_ptr, pitch, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    tl.store(dst_ptr + line * pitch + tl.arange(0, WIDTH), (line * 4093 * 4091 * 4079 % 7).to(tl.float32))


@triton.jit
def seeded_threshold(dst_ptr, pitch, seed, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    tl.store(dst_ptr + line * pitch + tl.arange(0, WIDTH), 1.0, mask=line * seed > 0)


@triton.jit
def borrowed_type(dst_ptr, pitch, seed, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    big = tl.full((WIDTH,), 2000000000, line.dtype)
    tl.store(dst_ptr + line * pitch + tl.arange(0, WIDTH), big + big)


@triton.jit
def unsigned_range_check(dst_ptr, rows_idx, pitch, WIDTH: tl.constexpr):
    row = tl.load(rows_idx + tl.program_id(0)).to(tl.uint32)
    tl.store(dst_ptr + row * pitch + tl.arange(0, WIDTH), 1.0, mask=row - 1 < 2)


@triton.jit
def fallback_value(dst_ptr, src_idx, pitch, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    lane = tl.arange(0, WIDTH)
    bits = tl.load(src_idx + lane, mask=lane < 2, other=line.to(tl.float32, bitcast=True).to(tl.int32))
    tl.store(dst_ptr + line * pitch + lane, bits)


@triton.jit
def read_next_time_round(dst_ptr, pitch, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    state = 1
    for _ in tl.static_range(3):
        tl.store(dst_ptr + line * pitch + tl.arange(0, WIDTH), state * 1103515245 >> 8)
        state = line + 3


@triton.jit
def beside_block_offsets(dst_ptr, src_ptr, pitch, count, WIDTH: tl.constexpr):
    first = tl.program_id(0) * count
    block = tl.make_block_ptr(src_ptr, (1024,), (pitch,), (first,), (WIDTH,), (0,))
    tl.store(dst_ptr + first * pitch + tl.arange(0, WIDTH), tl.load(block))
