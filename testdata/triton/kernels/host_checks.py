"""Launchers whose checks and arguments take some reading."""

import math

import torch
import triton
import triton.language as tl


@triton.jit
def by_bit_length(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)


@triton.jit
def by_keywords(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)


@triton.jit
def by_maximum(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)


@triton.jit
def by_method(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)


@triton.jit
def in_chunks(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)


@triton.jit
def by_one_bit_too_many(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)  # wraps


@triton.jit
def by_minimum(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)  # wraps


@triton.jit
def after_append(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)  # wraps


@triton.jit
def in_large_chunks(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)  # wraps


@triton.jit
def in_chunks_of_columns(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)  # wraps


def require_small(**tensors):
    for name, tensor in tensors.items():
        if tensor.numel() >= 2**31:
            raise ValueError(name)


def checked(a, b, c, d, e):
    rows, cols = a.shape
    assert (rows * cols).bit_length() <= 32
    by_one_bit_too_many[(rows,)](a, cols)
    assert (rows * cols).bit_length() < 32
    by_bit_length[(rows,)](a, cols)
    require_small(input=b)
    by_keywords[(b.size(0),)](b, b.size(1))
    assert min(tensor.numel() for tensor in (c, d)) < 2**31
    by_minimum[(c.size(0),)](c, c.size(1))
    assert max(tensor.numel() for tensor in (c, d)) < 2**31
    by_maximum[(c.size(0),)](c, c.size(1))
    sizes = [e.size(1)]
    sizes.append(e.size(0))
    assert sum(sizes) < 2**31
    after_append[(e.size(0),)](e, e.size(1))


class Layer:
    def require_small(self, x):
        assert x.numel() < 2**31

    def forward(self, x):
        self.require_small(x)
        by_method[(x.size(0),)](x, x.size(1))


def chunked(x):
    cols = x.shape[1]
    for _, part in enumerate(x.split(2**30 // cols)):
        in_chunks[(part.shape[0],)](part, cols)
    for part in torch.split(x, 2**33 // cols):
        in_large_chunks[(part.shape[0],)](part, cols)
    for part in x.split(2**30 // cols, dim=1):
        in_chunks_of_columns[(part.shape[0],)](part, cols)


@triton.jit
def volume(x, steps, cols):
    for step in range(steps):
        tl.store(x + (tl.program_id(0) * steps + step) * cols + tl.arange(0, 64), 0)


def checked_volume(x):
    batch, steps, cols = x.shape
    assert x.numel() < 2**31
    volume[(batch,)](x, steps, cols)


@triton.jit
def picked(x, ids, cols):
    tl.store(x + tl.load(ids + tl.program_id(0)) * cols + tl.arange(0, 64), 0)


@triton.jit
def looked_up(x, ids, COLS: tl.constexpr):
    tl.store(x + tl.load(ids + tl.program_id(0)) * COLS + tl.arange(0, COLS), 0)  # wraps


@triton.jit
def looked_up_tile(x, ids, BLOCK: tl.constexpr):
    tl.store(x + tl.load(ids + tl.program_id(0)) * BLOCK + tl.arange(0, BLOCK), 0)


def gathers(x, scores, ids):
    _, best = torch.topk(scores, 64)
    picked[(64,)](x, best, x.size(1))
    picked[(64,)](x, scores.sort().indices, x.size(1))
    looked_up[(64,)](x, ids, x.size(1))
    looked_up_tile[(64,)](x, ids, 32)


@triton.jit
def whole_row(table, ids, WIDTH: tl.constexpr):
    tl.store(table + tl.load(ids + tl.program_id(0)) * WIDTH + tl.arange(0, WIDTH), 0)  # wraps


@triton.jit
def listed_tile(x, tiles, length, BLOCK: tl.constexpr):
    at = tl.load(tiles + tl.program_id(0)) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, 0, mask=at < length)


@triton.jit
def row_after_sums(table, starts, WIDTH: tl.constexpr):
    tl.store(table + tl.load(starts + tl.program_id(0)) * WIDTH + tl.arange(0, WIDTH), 0)


@triton.jit
def row_after_narrow_sums(table, starts, WIDTH: tl.constexpr):
    tl.store(table + tl.load(starts + tl.program_id(0)) * WIDTH + tl.arange(0, WIDTH), 0)  # wraps


def rows_of_one_tile(table, ids, lengths, width):
    whole_row[(64,)](table, ids.int(), width)
    listed_tile[(64,)](table, ids.int(), width, 128)
    row_after_sums[(64,)](table, lengths.int().cumsum(0), width)
    row_after_sums[(64,)](table, torch.cumsum(lengths.int(), 0), width)
    row_after_narrow_sums[(64,)](table, lengths.long().cumsum(0, dtype=torch.int32), width)


@triton.jit
def behind_a_shape(x, rows, cols, stride):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, 64), 0)


@triton.jit
def never_wide(x, cols, WIDE: tl.constexpr):
    row = tl.program_id(0)
    if WIDE:
        row = row.to(tl.int64)
    tl.store(x + row * cols + tl.arange(0, 64), 0)  # wraps


def passes_on(x):
    behind_a_shape[(1024,)](x, *x.shape, 4096)
    never_wide[(x.size(0),)](x, x.size(1), WIDE=False)


@triton.jit
def rows_of_one_block(x, COLS: tl.constexpr):
    tl.store(x + tl.program_id(0) * COLS + tl.arange(0, COLS), 0)  # wraps


@triton.jit
def window(x, side):
    tl.store(x + tl.program_id(0) * side + tl.arange(0, 64), 0)


@triton.jit
def from_a_table(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)


@triton.jit
def channels_last(x, channel_stride):
    tl.store(x + tl.program_id(0) * channel_stride + tl.arange(0, 64), 0)


BY_NAME = {"clear": from_a_table}


def shapes(x, bias, signal, name):
    rows_of_one_block[(x.size(0),)](x, x.size(1))
    assert bias.shape == (49, 49)
    window[(bias.size(0),)](bias, bias.size(1))
    BY_NAME[name][(49,)](bias, 49)
    channels, steps = signal.shape
    is_channels_last = (signal.stride(0) == 1) & (signal.stride(1) > 1)
    assert is_channels_last
    channels_last[(channels,)](signal, signal.stride(0))


@triton.jit
def rounded_up(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)


@triton.jit
def rounded_up_too_far(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 64), 0)  # wraps


@triton.jit
def counted_when_compiled(x, COUNT: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)  # wraps
    tl.store(x + at, 0, mask=at < COUNT)


def grids(x, y):
    rows, cols = y.shape
    counted_when_compiled[(triton.cdiv(rows * cols, 128),)](y, rows * cols, 128)
    assert x.numel() < 2**31
    rounded_up[(math.ceil(x.numel() / 4096),)](x, 4096)
    rounded_up_too_far[(math.ceil(x.numel() / 1024),)](x, 4096)


@triton.jit
def of_whole_rows(x, stride):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, 64), 0)


@triton.jit
def of_last_tokens(x, stride):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, 64), 0)  # wraps


def views(x):
    whole, last = x[2:, :], x[:, -1]
    assert whole.numel() < 2**31 and last.numel() < 2**31
    of_whole_rows[(whole.size(0),)](whole, whole.stride(0))
    of_last_tokens[(last.size(0),)](last, last.stride(0))
