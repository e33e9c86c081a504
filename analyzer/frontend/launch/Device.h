#pragma once

#include "analyzer/smt/Term.h"

#include <vector>

namespace warpcheck::frontend::launch {

/// Something that the host can ask about a device, and what the devices of one architecture answer.
struct DeviceProperty {
  llvm::StringRef field;     ///< of cudaDeviceProp
  llvm::StringRef attribute; ///< of cudaDeviceAttr, without "cudaDevAttr"
  smt::Range values;
  unsigned element = 0; ///< if the field is an array
};

/// `architecture` is a name such as "sm_90a".
std::vector<DeviceProperty> deviceProperties(llvm::StringRef architecture);

} // namespace warpcheck::frontend::launch
