#pragma once

#include "analyzer/simt/exec/Choices.h"
#include "analyzer/simt/exec/Mbarrier.h"
#include "analyzer/simt/exec/MemoryOrder.h"

#include <map>

namespace warpcheck::simt {

/// The mbarriers of a run, and the operations that name nothing else.
class Mbarriers : RunPart {
public:
  /// With `peeksFail`, a test that no loop repeats finds the phase still open.
  Mbarriers(const RunPart &run, Choices &choices, MemoryOrder &order, bool peeksFail)
      : RunPart(run), choices(choices), order(order), peeksFail(peeksFail) {}

  /// Gives nothing if the lane has to wait, for the phase or for the initialization. With `forcing`, nothing
  /// else can move, so tests that need not succeed fail.
  std::optional<Term> operate(const Warp &warp, OpId id, unsigned lane, bool forcing);
  /// Counts a copy's bytes, and gives their phase.
  uint32_t deliver(Moment moment, int64_t address, Mbarrier::Bytes bytes);
  /// When nothing can move, no more copies will come for the oldest phase whose bytes are not counted.
  bool completeOneUncounted();

  /// Null if none has been initialized there.
  Mbarrier *at(int64_t address);
  Mbarrier::Bytes expectedIn(uint32_t slot, uint32_t phase) const;
  /// The ranks of an operation's multicast mask; nothing stands for the address as it is.
  llvm::SmallVector<std::optional<unsigned>, 1> ranksOf(const Warp &warp, OpId id, unsigned lane);

private:
  Term change(const Warp &warp, OpId id, unsigned lane, int64_t address);
  uint32_t arrive(const Warp &warp, OpId id, unsigned lane, int64_t address);
  bool commit(const Warp &warp, OpId id, unsigned lane, int64_t address);
  std::optional<Term> wait(const Warp &warp, OpId id, unsigned lane, int64_t address, bool forcing);
  Mbarrier::Bytes bytesOf(const Warp &warp, OpId id, unsigned lane);
  Mbarrier::Actor startUse(Moment moment, int64_t address);
  void reportViolations(int64_t address);

  Choices &choices;
  MemoryOrder &order;
  bool peeksFail;
  std::map<int64_t, std::unique_ptr<Mbarrier>> barriers;
};

} // namespace warpcheck::simt
