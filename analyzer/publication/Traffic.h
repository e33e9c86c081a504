#pragma once

#include "analyzer/model/PointsTo.h"
#include "analyzer/publication/Addresses.h"
#include "analyzer/publication/Order.h"

#include <llvm/ADT/DenseSet.h>

namespace warpcheck::publication {

struct Access {
  model::OpId id = 0;
  model::OpId first = 0; ///< of the scalars of the same vector access
  Region region;
};

/// A read of a flag that decides whether the thread goes on.
struct Observation {
  enum class Kind : uint8_t {
    Poll,   ///< repeated until it changes
    Test,   ///< an atomic or volatile load that is tested once
    Ticket, ///< a counter that tells the last block to arrive
  };
  Kind kind = Kind::Poll;
  const Access *access = nullptr;
  uint32_t loop = model::kNone;        ///< of a poll
  std::vector<model::OpId> conditions; ///< that end the poll, or that depend on the test or the ticket
  uint64_t testedBits = ~uint64_t{0};
};

bool canTakeLock(const model::Op &op);

/// The accesses of a kernel to global memory, and the flags among them.
class Traffic {
public:
  Traffic(const model::Kernel &kernel, const model::PointsTo &pointsTo);
  Traffic(const Traffic &) = delete;

  /// Whether the kernel has any read that could observe a flag; cheap.
  static bool mayObserveFlags(const model::Kernel &kernel, const model::PointsTo &pointsTo);

  const model::Kernel &kernel;
  const model::PointsTo &pointsTo;
  Addresses addresses;
  Order order;
  std::vector<Access> reads; ///< atomics are both reads and writes
  std::vector<Access> writes;
  std::vector<Observation> observations;
  llvm::DenseSet<model::OpId> polled; ///< the reads that end a polling loop, and the first of their vectors

private:
  void addAccesses(const model::Block &block);
  void findPolls(uint32_t index);
  void findTest(const Access &read);

  bool canPoll(const model::Op &op, const model::Loop &loop) const;
  bool triesLock(const Access &read) const;
  bool waitsForRoom(const model::Loop &loop) const;
  bool countsArrivals(model::OpId comparison, const model::Op &counter) const;
  std::vector<bool> dependents(model::OpId source) const;
};

} // namespace warpcheck::publication
