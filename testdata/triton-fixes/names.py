"""No name in this file stands for the language's module, and `tl` is taken."""

from triton import jit
from triton.language import core


@jit
def no_module(dst_ptr, pitch, tl):
    core.store(dst_ptr + core.program_id(0) * pitch, tl)
