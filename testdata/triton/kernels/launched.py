"""Kernels that only their launchers, in another folder, keep from wrapping; but for the lines marked "wraps"."""

import triton
import triton.language as tl


@triton.jit
def wrapped(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def chosen(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def bound_first(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def through_helper(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def run_method(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def renamed(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def tuned(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def vector_stride(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def column_major(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def transposed(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def copied(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)  # wraps


@triton.jit
def tuple_of_strides(x, strides, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * strides[0] + tl.arange(0, BLOCK), 0)


@triton.jit
def right_switch(x, stride, WIDE: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    if WIDE:
        row = row.to(tl.int64)
    tl.store(x + row * stride + tl.arange(0, BLOCK), 0)


@triton.jit
def wrong_switch(x, stride, WIDE: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    if WIDE:
        row = row.to(tl.int64)
    tl.store(x + row * stride + tl.arange(0, BLOCK), 0)  # wraps


@triton.jit
def rescales(x, scale):
    tl.store(x + (tl.program_id(0) * scale).to(tl.int32), 0)


autotuned = triton.autotune([triton.Config({"BLOCK": 64})], key=[])(tuned)
