#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/model/PointsTo.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace warpcheck::model {

/// Finds where a thread first needs the result of an operation. Hardware goes on past a load or a product
/// until then. Moving the result about, in registers or through a local array, does not need it.
class Consumers {
public:
  using Test = llvm::function_ref<bool(const Op &)>;

  Consumers(const Kernel &kernel, const PointsTo &pointsTo);

  /// Whether the result can be needed for the first time after an operation that `releases`, with none that
  /// `settles` before that one.
  bool isFirstNeededAfter(OpId source, Test releases, Test settles) const;
  /// An operation that can need the result with none that `settles` before it, or kNone.
  OpId needsBefore(OpId source, Test settles) const;

private:
  enum class Visit : uint8_t { GoOn, Stop };

  llvm::BitVector consumersOf(OpId source) const;
  bool onlyMoves(OpId user, OpId carrier) const;
  /// Visits what can run after `starts`, once each, on every way until `visit` stops there.
  void follow(llvm::ArrayRef<OpId> starts, llvm::function_ref<Visit(OpId)> visit) const;

  const Kernel &kernel;
  const PointsTo &pointsTo;
  std::vector<llvm::SmallVector<OpId, 2>> users;
  std::vector<llvm::SmallVector<OpId, 2>> loadsOfLocal; ///< by object
  llvm::DenseSet<SiteId> productSites;
};

} // namespace warpcheck::model
