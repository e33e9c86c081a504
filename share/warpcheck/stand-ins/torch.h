// Stands for every header under torch/, where PyTorch is not installed. It declares what launchers and
// kernels commonly use. Other names of its namespaces, and other members of its open classes, get
// placeholders.
#pragma once
#pragma clang system_header

#include "pybind11.h"
#include "torch/accessors.h"
#include "torch/checks.h"
#include "torch/device.h"
#include "torch/dispatch.h"
#include "torch/indexing.h"
#include "torch/random.h"
#include "torch/scalars.h"
#include "torch/streams.h"
#include "torch/tensor.h"

// PyTorch's headers bring these, and extensions rely on that.
#include <algorithm>
#include <array>
#include <cfloat>
#include <climits>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <sstream>
#include <unordered_map>

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 10
#define TORCH_VERSION_PATCH 0

#define __WARPCHECK_JOIN(a, b) a##b
#define __WARPCHECK_REGISTER(number, variable)                                                               \
  template <class __Library>                                                                                 \
  void __WARPCHECK_JOIN(__warpcheck_register, number)(__Library & variable)
#define TORCH_LIBRARY(name, variable) __WARPCHECK_REGISTER(__COUNTER__, variable)
#define TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define TORCH_LIBRARY_IMPL(name, key, variable) TORCH_LIBRARY(name, variable)
#define STABLE_TORCH_LIBRARY TORCH_LIBRARY
#define STABLE_TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define STABLE_TORCH_LIBRARY_IMPL TORCH_LIBRARY_IMPL

namespace at {
using namespace c10;
namespace cuda {
using namespace c10::cuda;
}
namespace native {}
} // namespace at

namespace torch {
using namespace at;
namespace headeronly {
using namespace c10;
}
namespace stable {
using namespace at;
}
} // namespace torch
