"""The program id is also the value of a 32-bit compare-and-swap."""

import triton
import triton.language as tl


@triton.jit
def claim_first(dst_ptr, src_ptr, winner_idx, pitch, WIDTH: tl.constexpr):
    line = tl.program_id(0)
    lane = tl.arange(0, WIDTH)
    tl.atomic_cas(winner_idx, -1, line)
    tl.store(dst_ptr + line * pitch + lane, tl.load(src_ptr + lane))
