"""Launchers that seem to rule a wrap out, and do not."""

import torch
import triton
import triton.language as tl


@triton.jit
def overridden(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)  # wraps


@triton.jit
def checked_in_a_branch(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)  # wraps


@triton.jit
def deleted(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)  # wraps


@triton.jit
def by_key(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)  # wraps


@triton.jit
def narrowed_after_its_test(self, ids, cols):
    tl.store(self + tl.load(ids + tl.program_id(0)) * cols + tl.arange(0, 64), 0)  # wraps


class Base:
    def rows(self, x):
        return 1

    def run(self, x):
        overridden[(self.rows(x),)](x, x.size(1))


def containers(x, y, strict):
    checked = {}
    if strict:
        checked["x"] = x
    for tensor in checked.values():
        assert tensor.numel() < 2**31
    checked_in_a_branch[(x.size(0),)](x, x.size(1))
    listed = [y]
    del listed[0]
    for tensor in listed:
        assert tensor.numel() < 2**31
    deleted[(y.size(0),)](y, y.size(1))
    by_key[(min([1, y.size(0)], key=lambda rows: -rows),)](y, y.size(1))


def tests(x, ids, same):
    is_long = ids.dtype == torch.int64
    same = same and is_long
    is_long = is_long and same
    was_long = ids.dtype == torch.int64
    ids = ids.to(torch.int32)
    assert is_long and was_long
    narrowed_after_its_test[(64,)](x, ids, x.size(1))
