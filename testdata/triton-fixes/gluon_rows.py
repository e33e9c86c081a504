"""A Gluon file, which binds neither `triton` nor `tl`."""

from triton.experimental import gluon
from triton.experimental.gluon import language as gl


@gluon.jit
def clear_rows(dst_ptr, pitch, count, WIDTH: gl.constexpr):
    lane = gl.arange(0, WIDTH, layout=gl.BlockedLayout([1], [32], [4], [0]))
    gl.store(dst_ptr + gl.program_id(0) * pitch + lane, 0.0)
    for line in range(count):
        gl.store(dst_ptr + line * pitch + lane, 1.0)
