import torch
from torch.library import wrap_triton

from ..kernels import launched
from ..kernels.launched import renamed as other_name


def start(kernel, grid, *arguments, **options):
    kernel[grid](*arguments, **options)


def small(x, flag):
    rows = 16
    wrap_triton(launched.wrapped)[(rows,)](x, 64, BLOCK=64)
    kernel = launched.chosen if flag else other_name
    kernel[rows,](x, 64, BLOCK=64)
    launcher = launched.bound_first[(rows,)]
    launcher(x, 64, BLOCK=64)
    options = dict(stride=64, BLOCK=64)
    start(launched.through_helper, lambda meta: (rows,), x, **options)
    launched.run_method.run(x, 64, BLOCK=64, grid=(rows,), warmup=False)
    launched.autotuned[(rows,)](x, 64)
    table = torch.empty(rows, 64)
    launched.tuple_of_strides[(rows,)](table, table.stride(), BLOCK=64)


def unit_strides(count, a, b):
    ramp = torch.linspace(0, 1, count)
    launched.vector_stride[(count,)](ramp, ramp.stride(0), BLOCK=1)
    rows, columns = a.shape
    assert a.stride(0) == 1 and columns > 1
    launched.column_major[(rows,)](a, a.stride(0), BLOCK=1)
    view = b.t()
    launched.transposed[(view.shape[0],)](view, view.stride(0), BLOCK=1)
    copy = view.contiguous()
    launched.copied[(copy.shape[0],)](copy, copy.stride(0), BLOCK=64)


def unpack(packed):
    rows, columns = packed.shape
    bits = torch.empty((rows, columns * 8), dtype=torch.uint8)
    launched.right_switch[(rows,)](bits, columns * 8, WIDE=bits.numel() >= 2**31, BLOCK=64)
    launched.wrong_switch[(rows,)](bits, columns * 8, WIDE=packed.numel() >= 2**31, BLOCK=64)


def resample(x, size):
    launched.rescales[(size,)](x, x.numel() / size)
