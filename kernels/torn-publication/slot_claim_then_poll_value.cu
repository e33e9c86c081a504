// arch: sm_80
// why: A slot is claimed by a CAS on its tag; the losers match the tag first and then poll the id, which is its own flag. The tag is no payload of the id: it is read before it.
#include <cuda_runtime.h>

__device__ unsigned look_up(volatile unsigned* tags, volatile unsigned* ids, unsigned tag, unsigned slots) {
  for (unsigned s = tag % slots;; s = (s + 1) % slots) {
    if (tags[s] == tag) return ids[s];
    if (tags[s] == 0) return ~0u;
  }
}

__global__ void intern_words(const unsigned* words, unsigned* tags, unsigned* ids, unsigned* out, unsigned count, unsigned slots) {
  for (unsigned me = blockIdx.x * blockDim.x + threadIdx.x; me < count; me += gridDim.x * blockDim.x) {
    const unsigned tag = words[me];
    unsigned id = look_up(tags, ids, tag, slots);
    if (id == ~0u) {
      for (unsigned s = tag % slots;; s = (s + 1) % slots) {
        const unsigned owner = atomicCAS(tags + s, 0u, tag);
        if (owner == 0) {
          ((volatile unsigned*)ids)[s] = me;
          break;
        }
        if (owner == tag) break;
      }
      __threadfence();
      do {
        id = look_up(tags, ids, tag, slots);
        __threadfence();
      } while (id == ~0u);
    }
    out[me] = id;
  }
}

void run(const unsigned* words, unsigned* tags, unsigned* ids, unsigned* out) { intern_words<<<8, 64>>>(words, tags, ids, out, 2000, 4099); }
