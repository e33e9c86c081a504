#pragma once

#include "analyzer/publication/Thread.h"
#include "analyzer/publication/Traffic.h"

namespace warpcheck::publication {

/// One way for a reader to see a flag without the payload that it announces.
struct Defect {
  enum class Kind : uint8_t {
    NoRelease,       ///< nothing orders the payload's write before the flag's
    NoBarrier,       ///< the flag's writer does not wait for the threads that write the payload
    ForeignFence,    ///< the fence `culprit` is not run by the threads that write the payload, nor after them
    NarrowScope,     ///< `culprit` has a scope that leaves out other blocks
    FlagFirst,       ///< the flag is written before the payload
    CopyInFlight,    ///< the bulk copy that writes the payload has not been waited for in full
    NonCoherentRead, ///< the payload is read through the read-only cache
    NoAcquire,       ///< nothing orders the flag's read before the payload's
    ReadersDoNotWait, ///< threads read the payload without waiting for the one that polls
    SplitStore,       ///< flag and payload are read together but written apart
    UntestedUnit,     ///< a unit of the polled access holds payload and no tested flag
    SecondLoad,       ///< a packed payload is read again, apart from its flag
  };
  Kind kind;
  const Access *flagRead = nullptr;
  const Access *payloadRead = nullptr;
  const Access *flagWrite = nullptr;
  const Access *payloadWrite = nullptr;
  model::OpId culprit = model::kNone;
  /// For the kinds about threads: one that touches the flag, and another that touches the payload.
  std::array<uint32_t, 2> threads{};
  int64_t offset = 0;     ///< of the payload's byte, in an untested unit
  bool customary = false; ///< against the rules, but an idiom that today's hardware honours
};

struct Setting {
  Shape shape;
  bool shapeIsKnown;
  unsigned unit; ///< in bytes
  /// Whether a write and a read are known to meet only in threads of one block.
  std::function<bool(model::OpId write, model::OpId read)> staysInBlock;
};

/// For a payload that lies apart from its flag.
std::optional<Defect> findOrderingDefect(const Traffic &traffic, const Observation &flag,
                                         const Setting &setting);

/// For a payload that is packed with its flag.
std::optional<Defect> findPackingDefect(const Traffic &traffic, const Observation &flag,
                                        const Setting &setting);

/// The fence or access that releases `earlier` before `later`, or acquires; of several, one of the widest
/// scope.
model::OpId findRelease(const Traffic &traffic, model::OpId earlier, model::OpId later);
model::OpId findAcquire(const Traffic &traffic, model::OpId earlier, model::OpId later);

} // namespace warpcheck::publication
