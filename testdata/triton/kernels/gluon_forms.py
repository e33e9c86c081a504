"""Gluon's ways to global memory. Each line marked "wraps" is where one finding stands."""

from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.nvidia.ampere import async_copy
from triton.experimental.gluon.language.nvidia.hopper import tma


@gluon.jit
def copies_asynchronously(x, stride, N: gl.constexpr, LAYOUT: gl.constexpr, SHARED: gl.constexpr):
    stages = gl.allocate_shared_memory(gl.float32, [2, N], SHARED)
    source = x + gl.program_id(0) * stride + gl.arange(0, N, layout=LAYOUT)  # wraps
    async_copy.async_copy_global_to_shared(stages.index(0), source)


@gluon.jit
def stores_to_buffer(x, value, stride, N: gl.constexpr, LAYOUT: gl.constexpr):
    gl.amd.cdna3.buffer_store(value, x, gl.program_id(0) * stride + gl.arange(0, N, layout=LAYOUT))  # wraps


@gluon.jit
def converts_layout(x, stride, N: gl.constexpr, A: gl.constexpr, B: gl.constexpr):
    offsets = gl.program_id(0) * stride + gl.arange(0, N, layout=A)  # wraps
    gl.store(x + gl.convert_layout(offsets, B), 0)


@gluon.jit
def stays_on_chip(tiles, barrier, N: gl.constexpr, LAYOUT: gl.constexpr, SHARED: gl.constexpr):
    stages = gl.allocate_shared_memory(gl.float32, [2, N], SHARED)
    tma.async_copy_global_to_shared(tiles, [gl.program_id(0) * N, 0], barrier, stages.index(0))
    stages.index(1).store(stages.index(0).load(LAYOUT))


@gluon.jit
def producer(x, stride, N: gl.constexpr, LAYOUT: gl.constexpr):
    gl.store(x + gl.program_id(0) * stride + gl.arange(0, N, layout=LAYOUT), 0)  # wraps


@gluon.jit
def specializes_warps(x, stride, N: gl.constexpr, LAYOUT: gl.constexpr):
    gl.warp_specialize([(producer, (x, stride, N, LAYOUT))], [], [])


@gluon.jit
def moves_descriptor(x, stride, N: gl.constexpr, SHARED: gl.constexpr):
    base = x + gl.program_id(0) * stride  # wraps
    tile = gl.amd.gfx1250.tdm.make_tensor_descriptor(base, (N, N), (N, 1), (N, N), SHARED)
    tile = gl.amd.gfx1250.tdm.update_tensor_descriptor(tile, add_offsets=[0, N])
    gl.amd.gfx1250.tdm.async_load(tile, [0, 0], gl.allocate_shared_memory(gl.float32, [N, N], SHARED))


@gluon.jit
def copies_indices_to_chip(x, ids, stride, N: gl.constexpr, LAYOUT: gl.constexpr, SHARED: gl.constexpr):
    stages = gl.allocate_shared_memory(gl.int32, [2, N], SHARED)
    async_copy.async_copy_global_to_shared(stages.index(0), ids + gl.arange(0, N, layout=LAYOUT))
    gl.store(x + stages.index(0).load(LAYOUT) * stride, 0)  # wraps


@gluon.jit
def keeps_offsets_on_chip(x, stride, N: gl.constexpr, LAYOUT: gl.constexpr, SHARED: gl.constexpr):
    offsets = gl.allocate_shared_memory(gl.int64, [N], SHARED)
    offsets.store((gl.program_id(0) * stride + gl.arange(0, N, layout=LAYOUT)).to(gl.int64))  # wraps
    gl.store(x + offsets.load(LAYOUT), 0)


@gluon.jit
def keeps_wide_rows_on_chip(x, ids, stride, N: gl.constexpr, LAYOUT: gl.constexpr, SHARED: gl.constexpr):
    rows = gl.allocate_shared_memory(gl.int64, [N], SHARED, gl.load(ids + gl.arange(0, N, layout=LAYOUT)).to(gl.int64))
    gl.store(x + rows.load(LAYOUT) * stride, 0)
