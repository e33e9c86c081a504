"""Pointers and indices that a kernel keeps in objects of its own."""

import math

from triton.experimental import gluon
from triton.experimental.gluon import language as gl


@gluon.aggregate
class Rows:
    base: gl.tensor
    stride: gl.tensor

    @gluon.constexpr_function
    def __init__(self, stride, base, WIDTH):
        self.base = base
        self.stride = stride
        self.bases = [[1 << bit] for bit in range(int(math.log2(WIDTH)))]

    @gluon.jit
    def clear(self, row):
        gl.store(self.base + row * self.stride + gl.arange(0, 64), 0)  # wraps

    @gluon.jit
    def clear_wide(self, row):
        gl.store(self.base + row * self.stride + gl.arange(0, 64), 0)


@gluon.aggregate
class Place:
    narrow: gl.tensor
    wide: gl.tensor

    @gluon.jit
    def own():
        return Place(gl.program_id(0), wide=gl.program_id(0).to(gl.int64))


@gluon.jit
def by_methods(x, y, stride, WIDTH: gl.constexpr):
    place = Place.own()
    Rows(stride, x, WIDTH).clear(place.narrow)
    rows = Rows(stride, y, WIDTH)
    rows.clear_wide(place.wide)
