// Views of a tensor that a kernel indexes by dimension.
#pragma once
#pragma clang system_header

#include <cstddef>
#include <cstdint>

namespace at {

template <class __T>
struct DefaultPtrTraits {
  using PtrType = __T *;
};
template <class __T>
struct RestrictPtrTraits {
  using PtrType = __T *__restrict__;
};

/// Offsets have 64 bits whatever the index type, since `packed_accessor32` refuses a tensor in which 32 would
/// wrap.
template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits,
          class __Index = int64_t>
struct TensorAccessor {
  __T *data_;
  const __Index *sizes_, *strides_;

  __host__ __device__ __T *data() const { return data_; }
  __host__ __device__ __Index size(__Index axis) const { return sizes_[axis]; }
  __host__ __device__ __Index stride(__Index axis) const { return strides_[axis]; }
  __host__ __device__ decltype(auto) operator[](__Index index) const {
    __T *start = data_ + static_cast<int64_t>(index) * strides_[0];
    if constexpr (__Rank == 1)
      return *start;
    else
      return TensorAccessor<__T, __Rank - 1, __Traits, __Index>{start, sizes_ + 1, strides_ + 1};
  }
};

template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits,
          class __Index = int64_t>
struct GenericPackedTensorAccessor {
  __T *data_;
  __Index sizes_[__Rank], strides_[__Rank];

  __host__ __device__ __T *data() const { return data_; }
  __host__ __device__ __Index size(__Index axis) const { return sizes_[axis]; }
  __host__ __device__ __Index stride(__Index axis) const { return strides_[axis]; }
  __host__ __device__ decltype(auto) operator[](__Index index) const {
    return TensorAccessor<__T, __Rank, __Traits, __Index>{data_, sizes_, strides_}[index];
  }
};

template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits,
          class __Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<__T, __Rank, __Traits, __Index>;
template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<__T, __Rank, __Traits, int32_t>;
template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<__T, __Rank, __Traits, int64_t>;

} // namespace at
