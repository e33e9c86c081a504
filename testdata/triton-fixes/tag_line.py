"""The program id is also reinterpreted as a float."""

import triton
import triton.language as tl


@triton.jit
def tag_line(dst_ptr, src_ptr, pitch, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    lane = tl.arange(0, WIDTH)
    tag = line.to(tl.float32, bitcast=True)
    tl.store(dst_ptr + line * pitch + lane, tl.where(lane == 0, tag, tl.load(src_ptr + lane)))
