#pragma once

#include "analyzer/pairs/shared/Team.h"

namespace warpcheck::proof {

/// Where one thread goes. But for reaches(), a condition is relative to its frame: it says what the thread
/// does if it begins that iteration. Loops are taken to end.
class Control {
public:
  explicit Control(Thread &thread);

  /// That it comes to a node of the frame's level.
  Term comesTo(BlockId node, const Frame &frame);
  /// That it takes an edge which starts in the frame's level, or ends the loops in which it starts.
  Term takes(BlockId from, BlockId to, const Frame &frame);
  Term goesOn(const Frame &frame);
  /// That it returns early, from a node of the frame's level before `end`.
  Term departs(BlockId end, const Frame &frame);
  /// What holds whenever it is at `block` in `frame`, from the kernel's start on.
  Term reaches(BlockId block, const Frame &frame);

  /// The value of a phi that a forward edge into its block brings.
  Term choose(OpId phi, const Frame &frame) { return merge(phi, frame, false); }
  /// The value that a loop's phi gets for the iteration after `frame`.
  Term update(OpId phi, const Frame &frame) { return merge(phi, frame, true); }

private:
  struct Route {
    const Frame *source;
    Term condition;
  };

  llvm::SmallVector<Route, 1> routes(BlockId from, BlockId to, const Frame &frame);
  Term merge(OpId phi, const Frame &frame, bool ofBackEdges);
  Term begins(const Frame &frame);
  Term asserted(BlockId block, const Frame &frame);

  Thread &thread;
  Team &team;
  smt::Terms &terms;
  const model::Kernel &kernel;
  llvm::DenseMap<std::pair<BlockId, const Frame *>, Term> arrivals;
  llvm::DenseMap<std::pair<BlockId, const Frame *>, Term> reached;
};

/// `condition` where `known` holds, as far as their conjuncts show.
Term given(smt::Terms &terms, Term known, Term condition);

} // namespace warpcheck::proof
