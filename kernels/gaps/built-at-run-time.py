# skipped: built-at-run-time
# why: The size of the tile is put into the source when the function is called.
import cupy


def make_flip(size):
    source = f"""extern "C" __global__ void flip(float *v) {{
      __shared__ float tile[{size}];
      tile[threadIdx.x] = v[threadIdx.x];
    }}"""
    return cupy.RawKernel(source, "flip")
