#pragma once

#include "analyzer/pairs/shared/Team.h"

namespace warpcheck::proof {

/// What loops do to one thread's variables, and how long they run.
///
/// A variable that moves by a fixed step, or repeats, has a closed form in the number of the iteration. A
/// loop that doubles or halves its counter is short, and is unrolled. Any other variable is an unknown.
class Counters {
public:
  explicit Counters(Thread &thread);

  /// Of a phi in the header of the frame's loop.
  Term valueOf(OpId phi, const Frame &frame);

  /// Every iteration that any thread can begin, if the loop is unrolled; otherwise none.
  llvm::ArrayRef<const Frame *> unrolled(uint32_t loop, const Frame &parent);
  /// Frames that together stand for each iteration in which any thread can come to an event.
  llvm::SmallVector<const Frame *, 1> iterations(uint32_t loop, const Frame &parent, Frames::Use use);
  /// The iteration in which the thread leaves the loop, or all in which it may, in order.
  llvm::SmallVector<const Frame *, 1> lastIterations(uint32_t loop, const Frame &parent);
  /// Whether it goes on just while the number of the iteration is below some count.
  bool isCounted(uint32_t loop, const Frame &parent) { return tripCount(loop, parent).has_value(); }

private:
  /// The values of the first iterations, of which those from `start` on repeat. Empty if they do not.
  struct Cycle {
    llvm::SmallVector<Term, 2> values;
    int64_t start = 0;
  };
  struct Form {
    Term start;
    std::optional<Term> step;
    Cycle cycle;
    llvm::SmallVector<Term> causes;
    smt::Range range;
  };

  const Frame &probeOf(uint32_t loop, const Frame &parent) {
    return team.frames.any(loop, parent, Frames::Use::Probe);
  }
  Term probed(OpId phi, const Frame &probe);
  std::optional<Term> stepOf(OpId phi, const Frame &probe);
  llvm::SmallVector<OpId> variablesBehind(Term term, const Frame &probe);
  llvm::SmallVector<Term> historyOf(llvm::ArrayRef<OpId> phis, const Frame &probe);
  bool areSelfContained(llvm::ArrayRef<OpId> phis, const Frame &probe);
  Cycle cycleOf(OpId phi, llvm::ArrayRef<OpId> phis, const Frame &probe);
  Term valueIn(const Cycle &cycle, Term iteration);
  smt::Range invariantOf(OpId phi, Term start, const Frame &probe);
  Form formOf(OpId phi, const Frame &probe);
  std::optional<Term> tripCount(uint32_t loop, const Frame &parent);
  std::vector<const Frame *> unroll(uint32_t loop, const Frame &parent);

  Thread &thread;
  Team &team;
  smt::Terms &terms;
  llvm::DenseMap<std::pair<OpId, const Frame *>, Form> forms;
  llvm::DenseMap<std::pair<uint32_t, const Frame *>, std::vector<const Frame *>> unrollings;
};

} // namespace warpcheck::proof
