#pragma once

#include "analyzer/simt/exec/Accesses.h"
#include "analyzer/simt/exec/Descriptors.h"

namespace warpcheck::simt {

/// The reads of shared memory by wgmma and tcgen05, and the groups in which wgmma ends.
///
/// Each warp reads its own rows of A and all of B. A group is done only once all four warps have issued it,
/// so one warp's wait covers the others' reads, and what they did before. Libraries rely on that: one thread
/// frees a stage for its warpgroup.
class Products : RunPart {
public:
  Products(const RunPart &run, Choices &choices, MemoryOrder &order, Accesses &accesses)
      : RunPart(run), choices(choices), order(order), accesses(accesses), commitsOf(warps.size()) {}

  void read(Warp &warp, const Strand &strand, OpId id);
  void commit(const Warp &warp, const Strand &strand);
  /// Gives the lanes that go on.
  LaneMask wait(const Warp &warp, const Strand &strand, OpId id);

private:
  struct Group {
    std::shared_ptr<Clock> issued = std::make_shared<Clock>();
    uint32_t warps = 0;
  };
  struct Warpgroup {
    uint32_t slot = 0;
    uint32_t warps = 0;
    std::vector<Group> groups;
  };

  Warpgroup &warpgroupOf(const Warp &warp);
  std::optional<MatrixPart> partOf(const Warp &warp, OpId id, unsigned lane);
  void record(const Warp &warp, OpId id, unsigned lane, const MatrixBytes &bytes, unsigned rank);

  Choices &choices;
  MemoryOrder &order;
  Accesses &accesses;
  std::vector<uint32_t> commitsOf;          ///< by warp
  std::map<uint32_t, Warpgroup> warpgroups; ///< by first warp
  std::map<MatrixPart, MatrixBytes> decoded;
};

} // namespace warpcheck::simt
