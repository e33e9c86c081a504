#pragma once

#include "analyzer/frontend/ptx/Step.h"

namespace warpcheck::ptx {

/// Lowers any instruction but a branch, through the table in Instructions.cpp.
void lower(Step &step);

// The entries of that table.

/// An uninterpreted function of the operands.
void lowerOpaque(Step &step);
void lowerUnmodelled(Step &step);

// Arithmetic.cpp
void lowerMove(Step &step);
void lowerConvert(Step &step);
void lowerBinary(Step &step);
void lowerWithCarry(Step &step);
void lowerUnary(Step &step);
void lowerMultiply(Step &step);
void lowerCompare(Step &step);
void lowerSelect(Step &step);

// Bits.cpp
void lowerShift(Step &step);
void lowerFunnelShift(Step &step);
void lowerBitCount(Step &step);
void lowerFindBit(Step &step);
void lowerFindNthBit(Step &step);
void lowerExtractField(Step &step);
void lowerInsertField(Step &step);
void lowerBitMask(Step &step);
void lowerPermute(Step &step);
void lowerLookUp(Step &step);

// Memory.cpp
void lowerLoad(Step &step);
void lowerStore(Step &step);
void lowerAtomic(Step &step);
void lowerTensorMap(Step &step);
void lowerFence(Step &step);
void lowerSpaceTest(Step &step);
void lowerMapToRank(Step &step);

// Matrix.cpp
void lowerMatrixRows(Step &step);
void lowerMatrixTile(Step &step);
void lowerAcrossLanes(Step &step);

// TensorCores.cpp
void lowerWarpgroupProduct(Step &step);
void lowerTensorCore(Step &step);

// Collectives.cpp
void lowerBarrier(Step &step);
void lowerShuffle(Step &step);
void lowerVote(Step &step);
void lowerMatch(Step &step);
void lowerWarpReduce(Step &step);
void lowerElect(Step &step);
void lowerActiveMask(Step &step);

// Async.cpp
void lowerMbarrier(Step &step);
void lowerAsyncCopy(Step &step);
void lowerAsyncStore(Step &step);
void lowerLaunchControl(Step &step);
void lowerGridDependency(Step &step);

// Shared by the entries.
model::AtomicOp atomicOpOf(const Step &step);
/// From a modifier such as `.m64n128k16`.
struct MatrixShape {
  unsigned m = 0, n = 0, k = 1;
};
std::optional<MatrixShape> shapeOf(const Step &step);
/// model::kForPair if the instruction is for a pair of blocks, or else 0.
inline int64_t pairVariant(const Step &step) { return step.has("cta_group::2") ? model::kForPair : 0; }
/// The register in which `.cc` leaves its carry. No PTX can spell it.
inline constexpr llvm::StringLiteral kCarry = "carry flag";
inline bool takesCarry(llvm::StringRef opcode) {
  return opcode == "addc" || opcode == "subc" || opcode == "madc";
}

template <class Mode>
constexpr uint8_t modeOf(Mode mode) {
  return static_cast<uint8_t>(mode);
}

} // namespace warpcheck::ptx
