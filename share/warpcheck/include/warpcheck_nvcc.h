// Included before every CUDA unit: what nvcc provides and Clang does not.
#pragma once
#pragma clang system_header

// Clang's wrapper begins in the same way. It declares the device's malloc too late for CUDA 13, whose headers
// include <new> earlier than it expects.
#ifndef __CLANG_CUDA_RUNTIME_WRAPPER_H__
#include <__clang_cuda_math_forward_declares.h>
#define __CUDACC__
#include <cmath>
#include <cstdlib>
#include <stdlib.h>
#undef __CUDACC__
extern "C" __attribute__((device, nothrow, malloc)) void *malloc(size_t);
extern "C" __attribute__((device, nothrow)) void free(void *);
#endif

#include <cuda.h>

#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#endif
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#ifdef __CLANG_RDC__
#define __CUDACC_RDC__ 1
#endif
#if __CUDA_ARCH__ >= 900
#define _CG_CLUSTER_INTRINSICS_AVAILABLE 1
#endif

// CUDA 13 dropped fields of cudaDeviceProp that older projects read. They ride in on one that stayed.
#if __CUDACC_VER_MAJOR__ >= 13
#define unifiedFunctionPointers                                                                              \
  unifiedFunctionPointers, clockRate, memoryClockRate, computeMode, deviceOverlap, kernelExecTimeoutEnabled, \
      maxTexture1DLinear, singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch
#endif

// The wrapper reads a header of cuRAND's, which only the host pass needs, and which makes macros of names
// such as THREAD_NUM.
#if defined(__CUDA_ARCH__) && !defined(CURAND_MTGP32_KERNEL_H)
#define CURAND_MTGP32_KERNEL_H
#include <__clang_cuda_runtime_wrapper.h>
#undef CURAND_MTGP32_KERNEL_H
#else
#include <__clang_cuda_runtime_wrapper.h>
#endif

#undef unifiedFunctionPointers
#if __CUDACC_VER_MAJOR__ >= 13
extern "C" cudaError_t cudaThreadSynchronize();
extern "C" cudaError_t cudaThreadExit();
#endif

// nvcc includes these unasked.
#include <assert.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "warpcheck_intrinsics.h"
#include "warpcheck_nvcc_atomics.h"

// Clang knows `managed` only in HIP.
#undef __managed__
#define __managed__ __attribute__((device))

// The rest needs warpcheck's frontend plugin, which stock tools lack.
#if __has_attribute(warpcheck_shared)
#undef __shared__
#define __shared__ __attribute__((warpcheck_shared))
#define asm _Pragma("warpcheck_asm") asm
#define __asm _Pragma("warpcheck_asm") __asm
#define __asm__ _Pragma("warpcheck_asm") __asm__
// Stands for an asm statement that nvcc refuses only if it is instantiated.
#define __WARPCHECK_ABSENT_OPERAND                                                                           \
  [](auto __type) -> void {                                                                                  \
    static_assert(!sizeof(__type), "invalid operand number in inline asm string");                           \
  }(0)
#endif
