#pragma once

#include "analyzer/model/Claims.h"
#include "analyzer/model/Obligations.h"
#include "analyzer/simt/exec/Events.h"
#include "analyzer/simt/exec/Reach.h"
#include "analyzer/simt/exec/Scenario.h"
#include "analyzer/simt/exec/Trace.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/Sequence.h>

#include <set>

namespace warpcheck::simt {

/// The launch and the inputs under which a hazard occurs.
struct Witness {
  Setting setting;
  Shape cluster{1, 1, 1};
  std::vector<std::string> values;
  bool isDoubtful = false; ///< the program may never use this shape or these arguments
};

/// One thread at one operation.
struct Endpoint {
  OpId op = kNone;
  uint32_t rank = 0;   ///< of its block in the cluster
  uint32_t thread = 0; ///< within the block
  Iterations iterations{};
  bool writes = false;
  bool asynchronous = false;
};

struct Element {
  uint32_t object = kNone;
  int64_t offset = 0;
};

/// Threads that synchronize with each other, and where.
struct Group {
  llvm::BitVector threads;
  OpId synchronizer = kNone;
};

/// Two accesses to the same bytes that nothing orders. `first` comes first in the program.
struct Conflict {
  Endpoint first;
  Endpoint second;
  Element element;
  bool needsEqualData = false; ///< two writes that meet only for particular contents of memory
  OpId jump = kNone;           ///< a continue or break that skipped a barrier between the two
  OpId skippedBarrier = kNone;
  OpId lastWait = kNone;         ///< on an mbarrier, by the second thread
  OpId release = kNone;          ///< the next arrival on one in the first thread's warpgroup
  bool usesGroupBarrier = false; ///< the first thread waits for several warps, but not for the block
  std::optional<std::array<Group, 2>> groups; ///< set if the threads' groups are disjoint
  Witness witness;
};

struct Divergence {
  using Kind = Mismatch::Kind;

  Kind kind = Kind::OtherBarrier;
  Endpoint waiting;
  Endpoint other;
  BlockId branch = kNone; ///< where the two parted
  OpId jump = kNone;
  bool paired = false; ///< each side of the branch has its own barrier, and hardware lets them meet
  int64_t expected = 0;
  Witness witness;
};

struct OutOfBounds {
  Endpoint access;
  Element element;
  uint32_t size = 0;
  int64_t capacity = 0;
  Witness witness;
};

struct ProtocolError {
  Fault fault;
  Endpoint at;
  std::vector<Endpoint> related;
  Element element;
  std::optional<PhaseCounts> counts;
  model::SiteId exit = kNone; ///< of the block that leaves too early
  Witness witness;
};

/// What the runs of one kernel found.
struct Hazards {
  explicit Hazards(const model::Kernel &kernel) : reach(kernel) {}

  std::map<std::pair<OpId, OpId>, Conflict> conflicts; ///< by their operations, the lower first
  std::map<OpId, Divergence> divergences;
  std::map<OpId, OutOfBounds> outOfBounds;
  std::vector<ProtocolError> protocolErrors;
  std::set<OpId> halts; ///< the faults because of which some accesses were not judged
  model::Ledger ledger;
  model::Obligations obligations;
  Reach reach;
  /// Stores whose values a verdict depends on, though the slice left them out.
  llvm::DenseSet<OpId> wantedStores;

  std::optional<model::Claims>
      claims; ///< that hold under each launch and block shape so far, if there was any

  uint64_t steps = 0;        ///< what the exploration cost
  double proofSeconds = 0;   ///< in the solvers of proofs and their leads
  bool someRunEnded = false; ///< without a trap
  bool neededLeads = false;  ///< for some finding

  /// Adds what other runs have assumed, dropped, reached and judged, but not what they found.
  void mergeCoverage(const Hazards &other) {
    ledger.merge(other.ledger);
    obligations.merge(other.obligations);
    reach.merge(other.reach);
    someRunEnded |= other.someRunEnded;
    if (other.claims)
      restrictClaims(*other.claims);
  }

  void restrictClaims(model::Claims others) { claims = others &= claims.value_or(model::Claims::all()); }

  /// Of two findings at one place the earlier is kept, unless only the later is sure.
  void addFindings(Hazards other);

  void merge(Hazards other) {
    mergeCoverage(other);
    halts.merge(other.halts);
    addFindings(std::move(other));
  }

  /// Makes notes of all that was found.
  void doubt();

  /// Visits what is wrong for any data, sure or not.
  void forEachFault(llvm::function_ref<void(OpId, const Witness &)> visit) const;
  bool hasWarnings() const;
  bool hasFindings() const {
    return !conflicts.empty() || !divergences.empty() || !outOfBounds.empty() || !protocolErrors.empty();
  }
  /// Whether the same fault is known at the same operation.
  bool has(const ProtocolError &error) const;
};

} // namespace warpcheck::simt
