#pragma once

#include "analyzer/model/PointsTo.h"
#include "analyzer/pairs/shared/Inputs.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>

namespace warpcheck::proof {

/// An operation that bears on races in shared memory. A copy within it is two events.
struct Event {
  enum class Kind : uint8_t {
    Access,
    Meeting, ///< a barrier or a warp collective
    Commit,
    Wait,
    Foreign, ///< what no proof is tried for
  };
  Kind kind;
  OpId op;
  OpId pointer = kNone;
  bool writes = false;
};

/// What a proof needs to know of a kernel's control flow, whatever the launch.
///
/// A level is the kernel's body or one loop's. Its nodes are its own blocks, and the headers of the loops
/// directly inside it, which stand for those loops. Nodes in rising order are in the order of time.
class Outline {
public:
  Outline(const model::Kernel &kernel, const model::PointsTo &pointsTo);

  /// The loop directly inside `level` that holds `block`; kNone if the block is the level's own.
  uint32_t loopWithin(uint32_t level, BlockId block) const;
  llvm::SmallVector<BlockId> nodesOf(uint32_t level) const;
  /// An earlier node of `level` that the same threads come to; kNone if there is none.
  BlockId twinOf(BlockId node, uint32_t level) const;

  bool hasEvents(uint32_t loop) const;
  bool hasEvent(uint32_t loop, Event::Kind kind) const;
  bool orders(uint32_t loop) const;
  /// Whether a thread that comes to the loop's header may be turned away there, before any event.
  bool testsFirst(uint32_t loop) const;
  bool mayLieElsewhere(OpId sharedPointer) const;
  bool isWritten(uint32_t object) const { return written[object]; }

  const model::Kernel &kernel;
  const model::PointsTo &pointsTo;
  std::vector<std::vector<Event>> events; ///< by block
  /// The edges by which a thread returns early. No event follows them, and no barrier waits for it.
  std::vector<std::pair<BlockId, BlockId>> departures;
  std::vector<llvm::SmallVector<OpId, 1>> assertions; ///< by block
  bool mayTrap = false;

private:
  void survey(OpId id);
  void findDepartures();
  bool anyEvent(uint32_t loop, llvm::function_ref<bool(const Event &)> holds) const;

  llvm::BitVector written;
};

} // namespace warpcheck::proof
