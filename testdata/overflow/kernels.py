"""Each line marked "wraps" is where one finding stands."""

import torch
import triton
import triton.language as lang
from triton import jit
from triton.language import int64 as i64

from .helpers import narrow_id, wide_id

LIMIT = 2**31


@jit
def aliased(x, stride, BLOCK: lang.constexpr):
    row = lang.program_id(axis=0)
    lang.store(x + row * stride + lang.arange(0, BLOCK), 0)  # wraps


@triton.jit
def cast_spellings(x, a, b, c, wide: lang.int64, BLOCK: lang.constexpr):
    row, cols = lang.program_id(0), lang.arange(0, BLOCK)
    lang.store(x + row.to(i64) * a + cols, 0)
    lang.store(x + lang.cast(row, dtype=lang.int64) * b + cols, 0)
    lang.store(x + row * c.cast(lang.int64) + cols, 0)
    lang.store(x + row * wide + cols, 0)


@triton.jit
def annotated_int(x, stride: int, BLOCK: lang.constexpr):
    x += lang.program_id(0) * stride  # wraps
    lang.store(x + lang.arange(0, BLOCK), 0)


@triton.jit
def imported_helpers(x, y, D: lang.constexpr, BLOCK: lang.constexpr):
    cols = lang.arange(0, BLOCK)
    lang.store(x + wide_id(0) * D + cols, 0)
    lang.store(y + narrow_id(1) * D + cols, 0)  # wraps


@triton.jit
def loop_counter(x, rows, stride, BLOCK: lang.constexpr):
    for row in range(rows):
        lang.store(x + row * stride + lang.arange(0, BLOCK), 0)  # wraps
    for tap in lang.static_range(4):
        lang.store(x + tap * stride + lang.arange(0, BLOCK), 0)


@triton.jit
def block_pointer(x, T, D: lang.constexpr, BT: lang.constexpr):
    pid = lang.program_id(0)
    batch, tile = pid // 8, pid % 8
    base = x + batch * T * D  # wraps
    block = lang.make_block_ptr(base, (T, D), (D, 1), (tile * BT, 0), (BT, 64), (1, 0))
    lang.store(block, lang.load(block) * 2)


@triton.jit
def twins(x, n, LONG: lang.constexpr, BLOCK: lang.constexpr):
    pid = lang.program_id(0)
    if LONG:
        pid = pid.to(lang.int64)
    offsets = pid * BLOCK + lang.arange(0, BLOCK)
    lang.store(x + offsets, 0, mask=offsets < n)


@triton.jit
def width_by_flag(x, starts, T, D, VARLEN: lang.constexpr, BLOCK: lang.constexpr):
    pid = lang.program_id(0).to(lang.int64)
    first = lang.load(starts + pid).to(lang.int32) if VARLEN else pid * T
    lang.store(x + first * D + lang.arange(0, BLOCK), 0)  # wraps


@triton.jit
def assumed(x, stride, BLOCK: lang.constexpr):
    lang.assume(stride <= 4096)
    lang.store(x + lang.program_id(1) * stride + lang.arange(0, BLOCK), 0)


@triton.autotune([triton.Config({"BLOCK": 256}), triton.Config({"BLOCK": 1024})], key=[])
@triton.jit
def flat(x, n, BLOCK: lang.constexpr):
    offsets = lang.program_id(0) * BLOCK + lang.arange(0, BLOCK)  # wraps
    lang.store(x + offsets, 0, mask=offsets < n)


@triton.heuristics({"BLOCK": lambda args: triton.next_power_of_2(args["cols"])})
@triton.jit
def checked(x, stride, cols, BLOCK: lang.constexpr):
    lang.store(x + lang.program_id(0) * stride + lang.arange(0, BLOCK), 0)


@triton.jit
def long_ids(x, ids, stride, BLOCK: lang.constexpr):
    lang.store(x + lang.load(ids + lang.program_id(0)) * stride + lang.arange(0, BLOCK), 0)


def require_small(x: torch.Tensor) -> None:
    if x.numel() >= LIMIT:
        raise ValueError("too large")


def launch(x: torch.Tensor, y: torch.Tensor, ids: torch.Tensor) -> None:
    flat[lambda meta: (triton.cdiv(x.numel(), meta["BLOCK"]),)](x, x.numel())
    long_ids[(ids.numel(),)](x, ids.long(), x.stride(0), BLOCK=64)
    require_small(y)
    checked[(y.shape[0],)](y, y.stride(0), y.shape[1])


@triton.jit
def small_chunks(x, cols, BLOCK: lang.constexpr):
    lang.store(x + lang.program_id(0) * cols + lang.arange(0, BLOCK), 0)


@triton.jit
def large_chunks(x, cols, BLOCK: lang.constexpr):
    lang.store(x + lang.program_id(0) * cols + lang.arange(0, BLOCK), 0)  # wraps


def launch_in_chunks(x: torch.Tensor) -> None:
    rows, cols = x.shape
    step = 2**30 // cols
    for first in range(0, rows, step):
        part = x[first : first + step]
        small_chunks[(part.shape[0],)](part, cols, BLOCK=64)
        part = x[first : first + 8 * step]
        large_chunks[(part.shape[0],)](part, cols, BLOCK=64)
