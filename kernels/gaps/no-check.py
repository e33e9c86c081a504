# skipped: no-check
# options: --checks shared-race
# why: The synchronization checks do not read Triton.
import triton
import triton.language as tl


@triton.jit
def clear(rows, stride):
    tl.store(rows + tl.program_id(0) * stride, 0)
