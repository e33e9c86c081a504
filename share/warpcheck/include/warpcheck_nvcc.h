// Included before every CUDA unit: what nvcc provides and Clang does not.
#pragma once
#pragma clang system_header

#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDACC_EXTENDED_LAMBDA__ 1
#if __CUDA_ARCH__ >= 900
#define _CG_CLUSTER_INTRINSICS_AVAILABLE 1
#endif

#include <__clang_cuda_runtime_wrapper.h>
