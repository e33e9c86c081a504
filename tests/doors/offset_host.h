// Runs kernels of offset_kernels.py as host code. A Tensor stands in for each pointer, and notes the offsets.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <type_traits>

#define __global__
#define __device__

inline struct {
  unsigned x;
} blockIdx, threadIdx, gridDim;

inline struct Trace {
  uint64_t digest = 0;
  int accesses = 0;
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;

  void add(uint64_t word) { digest = (digest ^ word ^ (digest >> 29)) * 0x9e3779b97f4a7c15 + 1; }
} trace;

struct Endless {};

struct Tensor {
  bool hasRows = false;
  int64_t offset = 0;

  Tensor operator+(int64_t index) const { return {hasRows, offset + index}; }
  float &operator[](int64_t index) const { return *(*this + index); }
  float &operator*() const {
    if (++trace.accesses > 1000) // a counter that wraps may never reach its bound
      throw Endless();
    trace.add(offset);
    if (hasRows && offset < trace.lowest)
      trace.lowest = offset;
    if (hasRows && offset > trace.highest)
      trace.highest = offset;
    static float element;
    return element;
  }
};

template <class T>
void see(T value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  trace.add(bits);
  trace.add(sizeof value * 4 + std::is_signed_v<T> * 2 + std::is_integral_v<T>);
}

int which(int) { return 1; }
int which(unsigned) { return 2; }
int which(long) { return 3; }
int which(unsigned long) { return 4; }
int which(float) { return 5; }

// CUDA's overloads for mixed operands follow the usual conversions.
template <class A, class B, class Common = std::common_type_t<A, B>>
Common min(A a, B b) {
  return Common(a) < Common(b) ? a : b;
}
template <class A, class B, class Common = std::common_type_t<A, B>>
Common max(A a, B b) {
  return Common(a) < Common(b) ? b : a;
}

template <class Kernel, class... Arguments>
void traceOf(Kernel kernel, Arguments... arguments) {
  trace = {};
  try {
    kernel(Tensor{true}, Tensor{}, arguments...);
  } catch (Endless) {
    trace.lowest = -1;
  }
}

/// Prints the digest of each thread on small tensors, or "-" for one that goes out of range. The last word
/// says whether a block whose row starts beyond 2^32 elements stays in or behind that row.
template <class Kernel>
void run(const char *name, Kernel kernel) {
  std::printf("%s", name);
  gridDim.x = 4;
  for (const int sign : {1, -1})
    for (const unsigned block : {0, 1, 3})
      for (const unsigned thread : {0, 1, 5, 31}) {
        blockIdx.x = block;
        threadIdx.x = thread;
        // A negative stride stays within the tensor: an unsigned remainder of less than 0 means nothing.
        traceOf(kernel, 100, 3, 250, 310, 128, 2 * sign, block == 0 ? 1 : sign, 4,
                0xfedcba98 + block * 0x3779b1);
        const bool inRange = trace.lowest >= 0 && trace.highest < 1 << 20;
        std::printf(inRange ? " %lx" : " -", trace.digest);
      }
  constexpr int kWidth = 1 << 16;
  gridDim.x = 100001;
  blockIdx.x = 100000;
  threadIdx.x = 5;
  traceOf(kernel, kWidth, 3, INT32_MAX, int64_t{1} << 40, kWidth, 2, 1, 4, 7);
  std::puts(trace.lowest >= int64_t{blockIdx.x - 1} * kWidth ? " reaches" : " wraps");
}
