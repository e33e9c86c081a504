// Tensors as a launcher sees them.
#pragma once
#pragma clang system_header

#include "accessors.h"
#include "checks.h"
#include "scalars.h"
#include "streams.h"

#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace __warpcheck {
struct Value;
}

namespace c10 {

using std::make_optional;
using std::nullopt;
using std::optional;
using std::string_view;

enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
enum class Layout : int8_t { Strided, Sparse };
constexpr Layout kStrided = Layout::Strided;

template <class __T>
struct ArrayRef {
  __WARPCHECK_ANY ArrayRef(const __Args &...);
  ArrayRef(std::initializer_list<__T>);
  size_t size() const;
  bool empty() const;
  const __T &operator[](size_t) const;
  const __T *begin() const;
  const __T *end() const;
  std::vector<__T> vec() const;
};

template <class __T>
ArrayRef<__T> irange(__T end);
template <class __First, class __T>
ArrayRef<__T> irange(__First first, __T end);

/// Sizes or strides. They are held by value, so the analysis of host code can tell which is which.
struct IntArrayRef {
  static constexpr int kKept = 6;
  int64_t front_[kKept]; ///< by axis
  int64_t back_[kKept];  ///< from the last axis, since the rank is not known
  int64_t rank_;

  IntArrayRef();
  IntArrayRef(const std::vector<int64_t> &);
  IntArrayRef(const int64_t *, size_t);
  template <class... __Sizes,
            std::enable_if_t<(std::is_integral_v<__Sizes> && ...) && sizeof...(__Sizes) <= kKept, int> = 0>
  IntArrayRef(__Sizes... sizes) : front_{static_cast<int64_t>(sizes)...}, rank_(sizeof...(sizes)) {
    int axis = sizeof...(sizes);
    ((back_[--axis] = sizes), ...);
  }

  size_t size() const { return rank_; }
  int64_t operator[](int64_t axis) const { return axis < 0 ? back_[-1 - axis] : front_[axis]; }
  int64_t at(int64_t axis) const { return (*this)[axis]; }
  int64_t front() const { return front_[0]; }
  int64_t back() const { return back_[0]; }
  bool empty() const;
  const int64_t *data() const;
  const int64_t *begin() const;
  const int64_t *end() const;
  std::vector<int64_t> vec() const;
  IntArrayRef slice(size_t, size_t = 0) const;
  bool equals(IntArrayRef) const;
  bool operator==(IntArrayRef) const;
  bool operator!=(IntArrayRef) const;
};
template <class __Stream>
__Stream &operator<<(__Stream &, IntArrayRef);

struct Scalar {
  template <class __T>
  Scalar(__T);
  template <class __T>
  __T to() const;
  double toDouble() const;
  float toFloat() const;
  int toInt() const;
  int64_t toLong() const;
};

/// What `dtype()` and the old `type()` give.
struct TypeMeta {
  ScalarType type_;
  TypeMeta(ScalarType type) : type_(type) {}
  operator ScalarType() const { return type_; }
  ScalarType scalarType() const { return type_; }
  ScalarType toScalarType() const { return type_; }
  size_t itemsize() const;
  bool is_cuda() const;
};

struct TensorOptions {
  __WARPCHECK_ANY TensorOptions(const __Args &...);
  __WARPCHECK_ANY TensorOptions dtype(const __Args &...) const;
  __WARPCHECK_ANY TensorOptions device(const __Args &...) const;
  TensorOptions layout(Layout) const;
  TensorOptions memory_format(MemoryFormat) const;
  TensorOptions requires_grad(bool) const;
  TensorOptions pinned_memory(bool) const;
};
TensorOptions dtype(ScalarType);
TensorOptions device(Device);

} // namespace c10

namespace at {

using namespace c10;

/// Dense, and not empty.
struct __attribute__((annotate("warpcheck_open"))) Tensor {
  IntArrayRef sizes_, strides_;
  int64_t count_;
  int64_t itemsize_;
  ScalarType type_;

  Tensor();
  /// From what a placeholder returns.
  template <class __T, std::enable_if_t<std::is_same_v<__T, ::__warpcheck::Value>, int> = 0>
  Tensor(const __T &);

  int64_t dim() const { return sizes_.rank_; }
  int64_t ndimension() const { return dim(); }
  int64_t size(int64_t axis) const { return sizes_[axis]; }
  int64_t stride(int64_t axis) const { return strides_[axis]; }
  IntArrayRef sizes() const { return sizes_; }
  IntArrayRef strides() const { return strides_; }
  /// A limit on this count is one on the sizes. Axes past the rank count as 1.
  int64_t numel() const {
    const int64_t *size = sizes_.front_;
    __builtin_assume(size[0] > 0 && size[1] > 0 && size[2] > 0 && size[3] > 0);
    __builtin_assume(size[0] * size[1] * size[2] * size[3] <= count_);
    __builtin_assume(size[0] * strides_.front_[0] <= count_ && sizes_.back_[0] <= count_);
    return count_;
  }

  ScalarType scalar_type() const { return type_; }
  TypeMeta dtype() const { return type_; }
  TypeMeta type() const { return type_; }
  TensorOptions options() const;
  Device device() const;
  DeviceIndex get_device() const;
  DeviceIndex get_device_index() const;
  int64_t element_size() const {
    __builtin_assume(itemsize_ >= 1 && itemsize_ <= 16);
    return itemsize_;
  }
  size_t itemsize() const { return element_size(); }
  size_t nbytes() const { return numel() * element_size(); }
  bool defined() const;
  bool is_cuda() const;
  bool is_cpu() const;
  bool is_contiguous(MemoryFormat = MemoryFormat::Contiguous) const;
  bool requires_grad() const;

  template <class __T = void>
  __T *data_ptr() const;
  template <class __T = void>
  __T *mutable_data_ptr() const;
  template <class __T = void>
  const __T *const_data_ptr() const;
  template <class __T>
  __T *data() const;
  template <class __T = Scalar>
  __T item() const;

  template <class __T, size_t __Rank>
  TensorAccessor<__T, __Rank> accessor() const;
  template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits,
            class __Index = int64_t>
  GenericPackedTensorAccessor<__T, __Rank, __Traits, __Index> generic_packed_accessor() const {
    GenericPackedTensorAccessor<__T, __Rank, __Traits, __Index> view{data_ptr<__T>()};
    for (size_t axis = 0; axis < __Rank; ++axis) {
      view.sizes_[axis] = size(axis);
      view.strides_[axis] = stride(axis);
    }
    return view;
  }
  template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits,
            class __Index = int64_t>
  auto packed_accessor() const {
    return generic_packed_accessor<__T, __Rank, __Traits, __Index>();
  }
  template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits>
  auto packed_accessor64() const {
    return generic_packed_accessor<__T, __Rank, __Traits, int64_t>();
  }
  template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits>
  auto packed_accessor32() const {
    TORCH_CHECK(numel() <= INT32_MAX);
    return generic_packed_accessor<__T, __Rank, __Traits, int32_t>();
  }

  // These keep the sizes.
  __WARPCHECK_ANY Tensor contiguous(const __Args &...) const { return *this; }
  __WARPCHECK_ANY Tensor clone(const __Args &...) const { return *this; }
  __WARPCHECK_ANY Tensor to(const __Args &...) const { return __like(); }
  Tensor toType(ScalarType) const { return __like(); }
  Tensor detach() const { return *this; }
  Tensor cpu() const { return *this; }
  Tensor cuda() const { return *this; }
  const Tensor &zero_() const { return *this; }
  const Tensor &fill_(Scalar) const { return *this; }
  const Tensor &copy_(const Tensor &, bool = false) const { return *this; }

  // A size of -1 leaves the sizes open, but for their product.
  Tensor view(IntArrayRef) const { return __reshaped(); }
  Tensor view(ScalarType) const;
  Tensor reshape(IntArrayRef) const { return __reshaped(); }
  Tensor expand(IntArrayRef) const;
  Tensor permute(IntArrayRef) const;
  Tensor sum(IntArrayRef = {}, bool = false) const;
  const Tensor &resize_(IntArrayRef) const;
  __WARPCHECK_ANY Tensor new_empty(IntArrayRef sizes, const __Args &...) const { return __sized(sizes); }
  __WARPCHECK_ANY Tensor new_zeros(IntArrayRef sizes, const __Args &...) const { return __sized(sizes); }
#define __WARPCHECK_METHOD(name) __WARPCHECK_ANY Tensor name(const __Args &...) const;
  __WARPCHECK_METHOD(flatten)
  __WARPCHECK_METHOD(narrow)
  __WARPCHECK_METHOD(select)
  __WARPCHECK_METHOD(slice)
  __WARPCHECK_METHOD(squeeze)
  __WARPCHECK_METHOD(t)
  __WARPCHECK_METHOD(transpose)
  __WARPCHECK_METHOD(unsqueeze)
  __WARPCHECK_METHOD(view_as)
  __WARPCHECK_METHOD(max)
  __WARPCHECK_METHOD(min)
  __WARPCHECK_METHOD(operator+=)
  __WARPCHECK_METHOD(operator-=)
  __WARPCHECK_METHOD(operator*=)
  __WARPCHECK_METHOD(operator/=)
  template <class __Index>
  Tensor operator[](const __Index &) const;

  /// With the same count of elements.
  Tensor __reshaped() const {
    Tensor other;
    other.count_ = count_;
    other.numel();
    return other;
  }
  /// With the same sizes, and a type of its own.
  Tensor __like() const {
    Tensor other;
    other.sizes_ = sizes_;
    other.count_ = count_;
    return other;
  }
  static Tensor __sized(const IntArrayRef &sizes) {
    Tensor made;
    // A short list leaves zeros past its rank.
    for (int axis = 0; axis < IntArrayRef::kKept; ++axis)
      if (axis < sizes.rank_) {
        made.sizes_.front_[axis] = sizes.front_[axis];
        made.sizes_.back_[axis] = sizes.back_[axis];
      }
    made.sizes_.rank_ = sizes.rank_;
    return made;
  }

#ifdef __warpcheck_members_Tensor
  __warpcheck_members_Tensor
#endif
};
using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;

#define __WARPCHECK_FACTORY(name)                                                                            \
  __WARPCHECK_ANY Tensor name(IntArrayRef sizes, const __Args &...) { return Tensor::__sized(sizes); }       \
  __WARPCHECK_ANY Tensor name##_like(const Tensor &other, const __Args &...) { return other.__like(); }
__WARPCHECK_FACTORY(empty)
__WARPCHECK_FACTORY(zeros)
__WARPCHECK_FACTORY(ones)
__WARPCHECK_FACTORY(full)
__WARPCHECK_FACTORY(rand)
__WARPCHECK_FACTORY(randn)

#define __WARPCHECK_TENSOR_OPERATOR(symbol)                                                                  \
  template <class __A, class __B,                                                                            \
            std::enable_if_t<std::is_same_v<__A, Tensor> || std::is_same_v<__B, Tensor>, int> = 0>           \
  Tensor operator symbol(const __A &, const __B &);
__WARPCHECK_TENSOR_OPERATOR(+)
__WARPCHECK_TENSOR_OPERATOR(-)
__WARPCHECK_TENSOR_OPERATOR(*)
__WARPCHECK_TENSOR_OPERATOR(/)
__WARPCHECK_TENSOR_OPERATOR(<)
__WARPCHECK_TENSOR_OPERATOR(<=)
__WARPCHECK_TENSOR_OPERATOR(>)
__WARPCHECK_TENSOR_OPERATOR(>=)
__WARPCHECK_TENSOR_OPERATOR(==)
__WARPCHECK_TENSOR_OPERATOR(!=)

std::optional<Device> device_of(const Tensor &);

} // namespace at
