#pragma once

#include "analyzer/model/Induction.h"
#include "analyzer/model/Kernel.h"
#include "analyzer/model/PointsTo.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace warpcheck::ranges {

using model::BlockId;
using model::Induction;
using model::kNone;
using model::OpId;

/// What a value depends on.
enum Source : uint8_t {
  kLane = 1,        ///< the thread's place in its block
  kBlock = 2,       ///< a block or program id
  kLoadedIndex = 4, ///< memory that was read at a varying address
  kCounter = 8,     ///< the counter of a loop whose length is chosen at run time, or the result of a search
  kExtent = 16,     ///< an argument, or memory that was read at a fixed address
  kTile = 32,       ///< the shape of the block or the grid
  kSplit = 64,      ///< a 32-bit thread index that was taken apart into coordinates
  kFlat = 128,      ///< a 32-bit sum of a block's start and a lane
  kGrowing = kBlock | kLoadedIndex | kCounter,
};

/// Facts about a kernel's values that hold for any launch.
class Dataflow {
public:
  explicit Dataflow(const model::Kernel &kernel);

  const model::Kernel &kernel;
  const model::PointsTo pointsTo;

  bool has(OpId value, unsigned sources) const { return (origins[value] & sources) != 0; }
  llvm::ArrayRef<OpId> users(OpId value) const { return uses[value]; }
  bool isLoopVariable(OpId value) const { return model::loopCarrying(kernel, value) != kNone; }
  const Induction *induction(OpId phi) const;
  /// Whether `phi` is a bound of a bisection, which can end anywhere between its loop's first bounds.
  bool isSearch(OpId phi) const { return searches.contains(phi); }
  bool hasRunTimeLength(uint32_t loop) const { return runTimeLoops[loop]; }
  /// For a load from shared or private memory, a store that can have put the value there.
  OpId storeFeeding(OpId load) const { return feeding.lookup_or(load, kNone); }
  /// The Parameter object that `load` reads, or kNone.
  uint32_t parameterRead(OpId load) const;
  /// The Constant object that `load` reads, or kNone.
  uint32_t constantRead(OpId load) const;
  bool readsGlobal(OpId load) const { return pointsTo.mayBeGlobal(kernel.ops[load].address()); }
  /// Whether `access` uses `address` as a place in global memory.
  bool addressesGlobal(OpId access, OpId address) const;
  /// Whether `store` puts `address`, of global memory, into a table there, as for a grouped product.
  bool handsOn(OpId store, OpId address) const;
  /// The size of what a PointerAdd counts. An unknown type is taken for the most usual one.
  int64_t elementBytes(const model::Op &step) const;
  /// Whether `value` divides by something chosen at run time, by multiplying and shifting too.
  bool dividesAtRunTime(OpId value) const;

private:
  void findInductions();
  bool bisects(OpId phi, const model::Loop &loop) const;
  bool splitsFlatIndex(OpId value) const;
  bool onlyMakesRemainder(OpId part, OpId dividend, unsigned depth = 0) const;
  uint32_t objectRead(OpId load, model::Space space) const;

  void propagate();
  unsigned transfer(OpId value) const;
  unsigned transferLoad(OpId load) const;
  bool endsAtRunTime(const model::Loop &loop) const;

  std::vector<llvm::SmallVector<OpId, 2>> uses;
  std::vector<uint16_t> origins;
  std::vector<bool> runTimeLoops;
  llvm::DenseMap<OpId, Induction> inductions;
  llvm::DenseMap<OpId, OpId> feeding;
  llvm::DenseSet<OpId> searches;
};

inline bool isRemainder(const model::Op &op) {
  return op.kind == model::OpKind::SRem || op.kind == model::OpKind::URem;
}

inline OpId otherOperand(const model::Op &op, OpId one) { return op.left() == one ? op.right() : op.left(); }

} // namespace warpcheck::ranges
