#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace warpcheck::ptx {

/// Replaces the inline PTX, NVVM intrinsics and device library calls of `function` with what they mean: plain
/// instructions, branches, and placeholders (Emitter.h). PTX registers become locals, for SROA to promote.
void expand(llvm::Function &function);

} // namespace warpcheck::ptx
