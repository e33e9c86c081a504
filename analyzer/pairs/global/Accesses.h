#pragma once

#include "analyzer/model/Recorder.h"
#include "analyzer/pairs/global/TwoThreads.h"

namespace warpcheck::pairs {

/// Bytes of global memory that the first thread touches.
struct Access {
  enum class Kind : uint8_t { Read, Write, Atomic };

  OpId op = kNone;
  Kind kind = Kind::Read;
  Term address;
  int64_t size = 0;
  std::vector<Term> guards;
  llvm::SmallVector<const Node *, 1> pointers; ///< that the address may start from
  OpId origin = kNone;                         ///< the first of those
  /// Its guards compare an index with a number that the block has loaded, such as the end of its own range.
  bool isBoundedByBlock = false;
  /// Its guards compare data with other data, as the thread does that has the largest value or the right bin.
  bool comparesData = false;
};

/// The pointers that a kernel starts from. Those that the launch shows to be equal name one buffer.
class Buffers {
public:
  explicit Buffers(TwoThreads &threads) : threads(threads) {}

  /// Notes the pointers of an access through `address`.
  void trace(OpId address, Access &access);
  bool overlap(const Access &a, const Access &b) const;
  /// Lays the buffers out far apart.
  void place(smt::Rewriter &rewriter) const;
  bool has(const Node *variable) const { return starts.contains(variable); }

private:
  int64_t startOf(OpId pointer);

  TwoThreads &threads;
  llvm::DenseMap<const Node *, int64_t> starts; ///< 0 for a null pointer
  llvm::DenseMap<uint32_t, int64_t> startOfBuffer;
};

/// The plain and atomic accesses to buffers that the kernel writes, in program order. Those whose address or
/// guards are not followed go into the ledger instead. Volatile loads and releasing stores are a matter of
/// publication.
std::vector<Access> findGlobalAccesses(TwoThreads &threads, Buffers &buffers, model::Recorder &ledger);

} // namespace warpcheck::pairs
