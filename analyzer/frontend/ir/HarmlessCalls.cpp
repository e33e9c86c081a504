#include "analyzer/frontend/ir/HarmlessCalls.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warpcheck::ir {
namespace {

constexpr llvm::StringLiteral kLibrary =
    "vprintf printf malloc free _Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm";

/// Each follows "cuda", "__cuda" or "__cudaCDP2", and may end in "_ptsz".
constexpr llvm::StringLiteral kRuntime =
    "DeviceGetAttribute DeviceGetCacheConfig DeviceGetLimit DeviceGetSharedMemConfig DeviceSynchronize "
    "DeviceSynchronizeDeprecationAvoidance EventCreateWithFlags EventDestroy EventRecord "
    "EventRecordWithFlags Free FuncGetAttributes GetDevice GetDeviceCount GetErrorName GetErrorString "
    "GetLastError GetParameterBuffer GetParameterBufferV2 GraphKernelNodeSetEnabled "
    "GraphKernelNodeSetGridDim GraphKernelNodeSetParam GraphKernelNodeUpdatesApply GraphLaunch "
    "GraphSetConditional LaunchDevice LaunchDeviceV2 Malloc Memcpy2DAsync Memcpy3DAsync MemcpyAsync "
    "Memset2DAsync Memset3DAsync MemsetAsync OccupancyMaxActiveBlocksPerMultiprocessor "
    "OccupancyMaxActiveBlocksPerMultiprocessorWithFlags PeekAtLastError RuntimeGetVersion "
    "StreamCreateWithFlags StreamDestroy StreamWaitEvent ConfigureCall PushCallConfiguration";

} // namespace

bool isHarmless(llvm::StringRef symbol) {
  if (!symbol.consume_front("__cudaCDP2") && !symbol.consume_front("__cuda") && !symbol.consume_front("cuda"))
    return llvm::is_contained(llvm::split(kLibrary, ' '), symbol);
  symbol.consume_back("_ptsz");
  return llvm::is_contained(llvm::split(kRuntime, ' '), symbol);
}

} // namespace warpcheck::ir
