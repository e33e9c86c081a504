// arch: sm_90a
// why: The workspace is cleared for the next round while the kernel before can still be reading it.
// needs its launch: the predecessor is the host's
#include "../hopper.cuh"

__global__ void drain(float *out, const float *workspace) {
  cudaTriggerProgrammaticLaunchCompletion();
  for (const long long start = clock64(); clock64() - start < 2000000;) {}
  out[threadIdx.x] = __ldcg(workspace + threadIdx.x);
}

__global__ void finish(float *out, float *workspace) {
#ifdef FIXED
  cudaGridDependencySynchronize();
#endif
  workspace[threadIdx.x] = 0.f;  // expect: dependent-launch
  cudaGridDependencySynchronize();
  out[threadIdx.x] *= 2.f;
}

void run(float *out, float *workspace) {
  cudaLaunchAttribute overlap;
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {dim3(1), dim3(32), 0, 0, &overlap, 1};
  drain<<<1, 32>>>(out, workspace);
  cudaLaunchKernelEx(&config, finish, out, workspace);
}

int main() {
  float *out = upload(std::vector<float>(32));
  // The first pass loads the kernels, which keeps them from overlapping.
  for (int pass = 0; pass < 2; ++pass) run(out, upload(std::vector<float>(32, 1.f)));
  return check(out, std::vector<float>(32, 2.f));
}
