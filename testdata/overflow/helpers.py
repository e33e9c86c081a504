import triton
import triton.language as tl


@triton.jit
def wide_id(axis: tl.constexpr):
    return tl.program_id(axis).to(tl.int64)


@triton.jit
def narrow_id(axis: tl.constexpr):
    return tl.program_id(axis)
