"""The program id also feeds a hash that relies on wrapping."""

import triton
import triton.language as tl


@triton.jit
def dither(dst_ptr, src_ptr, pitch, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    lane = tl.arange(0, WIDTH)
    noise = (line * 1664525 * 4099 + 7) >> 24
    tl.store(dst_ptr + line * pitch + lane, tl.load(src_ptr + lane) + noise)
