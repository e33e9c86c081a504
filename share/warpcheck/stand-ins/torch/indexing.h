// Tensors of any rank, as a kernel walks them.
#pragma once
#pragma clang system_header

#include "tensor.h"

#define MAX_TENSORINFO_DIMS 25

namespace at::cuda::detail {

template <class __T, class __Index>
struct TensorInfo {
  __T *data;
  __Index sizes[MAX_TENSORINFO_DIMS];
  __Index strides[MAX_TENSORINFO_DIMS];
  int dims;

  void reduceDim(int);
  int collapseDims(int = -1);
  __host__ __device__ bool isContiguous() const { return dims == 1 && strides[0] == 1; }
};

template <class __T, class __Index>
TensorInfo<__T, __Index> getTensorInfo(const Tensor &);

inline bool canUse32BitIndexMath(const Tensor &tensor, int64_t most = INT32_MAX) {
  return tensor.numel() < most;
}

/// The caller chooses the index type to fit the tensor, so the sum is not held against it.
template <class __T, class __Index, int __Rank>
struct IndexToOffset {
  __host__ __device__ static __Index get(__Index element, const TensorInfo<__T, __Index> &tensor) {
    int64_t offset = 0;
    for (int axis = (__Rank < 0 ? tensor.dims : __Rank) - 1; axis >= 0; --axis) {
      offset += int64_t(element % tensor.sizes[axis]) * tensor.strides[axis];
      element /= tensor.sizes[axis];
    }
    __builtin_assume(offset == __Index(offset));
    return offset;
  }
};

} // namespace at::cuda::detail
