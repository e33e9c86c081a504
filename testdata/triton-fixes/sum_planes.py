"""In the interpreter a range variable is a Python int, which has no `.to`."""

import triton
import triton.language as tl


@triton.jit
def sum_planes(dst_ptr, src_ptr, planes, pitch, WIDTH: tl.constexpr):
    lane = tl.arange(0, WIDTH)
    total = tl.zeros((WIDTH,), tl.float32)
    for plane in range(planes):
        total += tl.load(src_ptr + plane * pitch + lane)
    tl.store(dst_ptr + lane, total)
