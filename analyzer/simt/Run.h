#pragma once

#include "analyzer/simt/Mbarrier.h"
#include "analyzer/simt/Memory.h"
#include "analyzer/simt/Prover.h"
#include "analyzer/simt/Steering.h"
#include "analyzer/simt/Warp.h"

namespace warpcheck::simt {

/// Runs one block, or one cluster, down one path: concrete threads, symbolic data, a warp at a time. Its
/// parts are in Run*.cpp, one for each section below.
class Run {
public:
  enum class End : uint8_t { Finished, Trapped, Stopped, OutOfBudget };

  /// With `peeksFail`, an mbarrier test that is not
  /// repeated finds the phase still open.
  Run(const Context &context, Steering &steering, Path &path, bool peeksFail);
  End run();

private:
  using Op = model::Op;

  // Run.cpp: scheduling and registers.
  void startWarp(Warp &warp);
  Lanes specialFor(const Warp &warp, OpId id);
  bool advance(Warp &warp);
  bool wake(Warp &warp);
  bool wakeAnyway();
  void runStrand(Warp &warp, Strand strand);
  LaneMask execute(Warp &warp, const Strand &strand, OpId id);
  void assume(const Strand &strand, const Lanes &condition);
  const Lanes &read(const Warp &warp, OpId id) const { return warp.registers[slots[id]].value; }
  const Lanes &operand(const Warp &warp, OpId id, size_t index) const {
    return read(warp, kernel.ops[id].operands[index]);
  }
  static void assign(const Warp &warp, Register &target, const Lanes &value, LaneMask lanes);
  void write(Warp &warp, OpId id, const Lanes &value, LaneMask lanes);
  /// A value that has to be concrete. The path keeps it so, and another run tries a second value.
  int64_t pin(const Warp &warp, OpId id, size_t index, unsigned lane);
  Iterations iterationsAt(const Warp &warp, BlockId block, unsigned lane) const;
  void checkAccesses();
  void stop(End how) { ending = ending.value_or(how); }

  // RunControl.cpp: branches and loops.
  void branch(Warp &warp, const Strand &strand);
  void predicate(Warp &warp, const Strand &strand, const Lanes &condition);
  LaneMask decide(Warp &warp, const Strand &strand, const Lanes &condition);
  Fork forkAt(const Warp &warp, BlockId block, unsigned lane) const;
  void follow(Warp &warp, BlockId from, BlockId to, LaneMask lanes, const Lanes &guard);
  void enter(Warp &warp, Strand strand, llvm::ArrayRef<Lanes> phis);
  void join(Strand &into, const Strand &strand);
  bool beginBlock(Warp &warp, Strand &strand);
  bool repeatLoop(Warp &warp, Strand &strand);
  void cutLoop(Warp &warp, const Strand &strand, uint32_t loop);
  void leapLoop(Warp &warp, const Strand &strand, uint32_t loop);
  unsigned firstLeap(uint32_t loop) const;
  void exit(Warp &warp, LaneMask lanes, BlockId from);

  // RunMemory.cpp: loads, stores and atomics.
  /// The lanes whose pointer lies in one object; kNone stands for global memory.
  struct Target {
    uint32_t object;
    LaneMask lanes;
    Lanes address;
    Lanes guard;
  };
  llvm::SmallVector<Target, 1> resolve(OpId pointer, const Lanes &address, const Strand &strand);
  bool isIn(const Target &target, model::Space space) const;
  bool isTracked(const Target &target) const;
  Memory::Place placeOf(const Warp &warp, const Target &target, unsigned lane) const;
  Term backing(Term address, unsigned size);
  Term unknownOrigin(unsigned lane) const;
  Access *record(const Warp &warp, OpId id, const Target &target, uint32_t size, bool writes);
  Lanes loadFrom(const Warp &warp, OpId id, const Target &target);
  void load(Warp &warp, const Strand &strand, OpId id);
  void describeStoredValue(const Warp &warp, Access &access) const;
  void store(Warp &warp, const Strand &strand, OpId id);
  void atomic(Warp &warp, const Strand &strand, OpId id);
  void copyOrFill(Warp &warp, const Strand &strand, OpId id);
  void moveBytes(Warp &warp, OpId id, const Target &to, llvm::ArrayRef<Target> sources, uint64_t size);
  void inSpace(Warp &warp, const Strand &strand, OpId id);

  // RunOrdering.cpp: clocks, fences, and release and acquire.
  void publish(const Warp &warp, LaneMask lanes, Clock &into) const;
  void acquire(const Warp &warp, LaneMask lanes, const ClockRef &clock);
  void setClocks(const Warp &warp, LaneMask lanes, const ClockRef &clock);
  void synchronizeThroughFlag(const Warp &warp, OpId id, const Target &target);
  void fence(const Warp &warp, const Strand &strand, OpId id);
  ClockRef proxyFencedFor(uint32_t thread) const;

  // RunCollectives.cpp: shuffles, votes and the like.
  using LaneOps = std::array<OpId, kWarpSize>;
  LaneMask arriveAtCollective(Warp &warp, const Strand &strand, OpId id);
  bool matchCollectives(Warp &warp);
  LaneMask membersOf(const Warp &warp, OpId id, unsigned lane);
  void completeCollective(Warp &warp, LaneMask members, const LaneOps &ops);
  Term shuffled(const Warp &warp, LaneMask members, const LaneOps &ops, unsigned lane);
  Term reduced(const Warp &warp, LaneMask members, const LaneOps &ops, unsigned lane);

  // RunBarriers.cpp: block, named and cluster barriers.
  struct Arrival {
    uint32_t warp;
    LaneMask lanes;
    Moment moment;
  };
  struct Barrier {
    uint32_t slot = kNone;
    uint32_t generation = 0;
    int64_t expected = 0;
    int64_t counted = 0;
    std::vector<Arrival> arrivals;
    std::vector<Moment> previous;
    std::shared_ptr<Clock> clock;
    llvm::SmallDenseMap<uint32_t, LaneMask> partial;
  };
  struct ClusterPhase {
    std::shared_ptr<Clock> clock = std::make_shared<Clock>();
    Clock progress;
    bool complete = false;
  };
  LaneMask arriveAtBarrier(Warp &warp, const Strand &strand, OpId id);
  bool completeIfDue(uint32_t rank, Barrier &barrier);
  void completeBarrier(uint32_t rank, Barrier &barrier, bool wholeBlock);
  void reduceOverBarrier(const Barrier &barrier);
  void forgetOrderedAccesses(const Clock &everyone);
  void arriveAtCluster(Warp &warp, const Strand &strand, OpId id);
  LaneMask passCluster(Warp &warp, LaneMask lanes);
  llvm::MutableArrayRef<Warp> warpsOf(uint32_t rank);

  // RunAsync.cpp: mbarriers and asynchronous copies.
  static size_t mbarrierOperand(model::OpKind kind);
  Mbarrier *mbarrierAt(int64_t address);
  LaneMask useMbarrier(Warp &warp, const Strand &strand, OpId id);
  std::optional<Term> operateMbarrier(Warp &warp, OpId id, unsigned lane, int64_t address);
  std::optional<Term> waitOnMbarrier(Warp &warp, OpId id, Mbarrier &barrier, const Mbarrier::Actor &actor);
  void copyAsync(Warp &warp, const Strand &strand, OpId id);
  bool transfer(Warp &warp, OpId id, unsigned lane, int64_t mbarrier);
  void recordTransfer(Warp &warp, OpId id, unsigned lane, size_t side, Term address, int64_t size,
                      const Mbarrier *barrier, uint32_t phase);
  void closeCopyGroups(const Warp &warp, const Strand &strand, OpId id);
  void noteRemoteUse(Moment moment, int64_t address);

  // RunDiagnosis.cpp: divergence, deadlock and broken protocols.
  void checkArrivals(uint32_t rank, const Barrier &barrier);
  void checkExits(uint32_t rank, Moment waiting);
  BlockId partingBranch(Moment waiting, Moment other) const;
  void reportDivergence(Divergence::Kind kind, Moment waiting, Moment other, int64_t expected = 0);
  void reportViolation(const Mbarrier::Violation &violation, int64_t address, model::SiteId exit = kNone);
  bool diagnoseCollective(const Warp &warp, Moment waiting);
  void diagnoseDeadlock();
  void checkBlockLifetimes();

  const Context &context;
  const Plan &plan;
  const model::Kernel &kernel;
  smt::Terms &terms;
  Machine &machine;
  Steering &steering;
  Path &path;
  Budget &budget;
  bool peeksFail;

  std::vector<uint32_t> slots; ///< the register of each operation
  std::vector<Warp> warps;
  std::vector<ThreadState> threads;
  Memory memory;
  Trace trace;
  std::vector<unsigned> leaps; ///< by loop, the iteration at which it leaps
  Time now = 1;
  Time lastTogether = 0; ///< when all threads last met at one and the same barrier
  std::optional<End> ending;
  bool consequencesFollow = false; ///< a broken barrier or protocol explains whatever else this run finds

  uint32_t nextClockSlot = 0;
  std::map<std::pair<uint32_t, int64_t>, Barrier> barriers; ///< by rank and id
  std::vector<ClusterPhase> clusterPhases;
  std::map<int64_t, std::unique_ptr<Mbarrier>> mbarriers;
  llvm::DenseMap<Term, ClockRef> flagClocks; ///< what has been released through each address
  struct {
    ClockRef from, with, result;
  } lastAcquired; ///< lets the threads that pass one wait share a clock
  uint64_t flagChanges = 0;
  unsigned idleRounds = 0;
  bool forcing = false; ///< nothing else can move, so tests that need not succeed fail
  std::vector<std::pair<Moment, ClockRef>> proxyFences;
  std::vector<std::pair<Moment, int64_t>> remoteUses; ///< of other blocks' mbarriers
  struct Departure {
    Clock seen;
    Clock outlasts; ///< what the block has waited for without acquiring it
    model::SiteId site = kNone;
  };
  std::vector<Departure> departures; ///< by rank
};

} // namespace warpcheck::simt
