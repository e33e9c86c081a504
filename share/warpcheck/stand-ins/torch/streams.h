// Devices, streams and their guards.
#pragma once
#pragma clang system_header

#include <cstdint>

#define __WARPCHECK_ANY template <class... __Args>

namespace c10 {

enum class DeviceType : int8_t { CPU, CUDA };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
using DeviceIndex = int8_t;

struct Device {
  Device(DeviceType, DeviceIndex = -1);
  Device(const char *);
  DeviceType type() const;
  DeviceIndex index() const;
  bool is_cuda() const;
  bool is_cpu() const;
  bool operator==(const Device &) const;
  bool operator!=(const Device &) const;
};

struct DeviceGuard {
  __WARPCHECK_ANY DeviceGuard(const __Args &...);
  __WARPCHECK_ANY void set_device(const __Args &...);
  __WARPCHECK_ANY void set_index(const __Args &...);
};
using OptionalDeviceGuard = DeviceGuard;
using NoGradGuard = DeviceGuard;

namespace cuda {

using CUDAGuard = DeviceGuard;
using OptionalCUDAGuard = DeviceGuard;
using CUDAStreamGuard = DeviceGuard;

struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
  void synchronize() const;
  DeviceIndex device_index() const;
};
CUDAStream getCurrentCUDAStream(DeviceIndex = -1);
CUDAStream getDefaultCUDAStream(DeviceIndex = -1);
DeviceIndex current_device();
void set_device(DeviceIndex);
constexpr int warp_size() { return 32; }

/// Filled by the runtime's query, so that its limits are known.
inline cudaDeviceProp *getCurrentDeviceProperties() {
  static cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  return &properties;
}
inline cudaDeviceProp *getDeviceProperties(DeviceIndex) { return getCurrentDeviceProperties(); }

} // namespace cuda
} // namespace c10
