"""The program id also goes into a 32-bit high multiply."""

import triton
import triton.language as tl


@triton.jit
def fast_divide(dst_ptr, src_ptr, magic, pitch, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    lane = tl.arange(0, WIDTH)
    group = tl.umulhi(line, magic)
    tl.store(dst_ptr + line * pitch + lane, tl.load(src_ptr + group.to(tl.int64) * WIDTH + lane))
