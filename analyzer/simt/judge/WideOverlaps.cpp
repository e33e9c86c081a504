#include "analyzer/simt/judge/WideOverlaps.h"

#include "analyzer/simt/exec/AddressMap.h"
#include "analyzer/simt/judge/Proxies.h"
#include <map>

namespace warpcheck::simt {
namespace {

using AddressOf = llvm::function_ref<std::optional<int64_t>(Touch)>;

/// The lanes of an access that lie in one block's memory.
struct Piece {
  const Access *access;
  LaneMask lanes;
  int64_t start;
  int64_t end;
};

bool touches(const Piece &wide, int64_t start, int64_t end) {
  if (end <= wide.start || wide.end <= start)
    return false;
  const Footprint *footprint = wide.access->footprint.get();
  if (!footprint)
    return true;
  const auto range =
      llvm::partition_point(*footprint, [&](const auto &each) { return wide.start + each.second <= start; });
  return range != footprint->end() && wide.start + range->first < end;
}

bool touch(const Piece &a, const Piece &b) {
  if (!a.access->footprint || !b.access->footprint)
    return a.access->footprint ? touches(a, b.start, b.end) : touches(b, a.start, a.end);
  return llvm::any_of(*a.access->footprint, [&](const auto &range) {
    return touches(b, a.start + range.first, a.start + range.second);
  });
}

/// Goes through one block's pieces in the order of the run. What is over for a thread stays so, so each warp
/// and each issuer keeps only the earlier pieces that are not yet known to be.
class Sweep {
public:
  Sweep(const Plan &plan, const Trace &trace, Budget &budget, AddressOf addressOf,
        llvm::function_ref<void(const Overlap &)> found)
      : plan(plan), trace(trace), budget(budget), addressOf(addressOf), found(found) {}

  void add(const Piece &piece) {
    const Access &access = *piece.access;
    for (const bool wide : {true, false})
      for (const bool writes : {true, false})
        if ((wide || access.isWide) && (writes || access.writes))
          compare(piece, wide, writes);
    earlier[access.isWide][access.writes].push_back(&piece);
  }

private:
  /// `open` holds lanes of whichever of the two is narrow.
  struct Pending {
    const Piece *piece;
    LaneMask open;
  };
  struct View {
    size_t seen = 0;
    std::vector<Pending> pending;
  };

  void compare(const Piece &later, bool wide, bool writes) {
    const Access &access = *later.access;
    const uint32_t observer = access.firstThread + (access.isWide ? firstLane(later.lanes) : 0);
    View &view = views[{observer, access.isWide, access.isWide ? access.completion : Completion::Immediate,
                        wide, writes}];
    for (const auto &pieces = earlier[wide][writes]; view.seen < pieces.size(); ++view.seen)
      view.pending.push_back({pieces[view.seen], access.isWide ? pieces[view.seen]->lanes : ~LaneMask{0}});
    budget.spend(1 + (view.pending.size() / 32));
    // What holds for a thread's latest access by one operation holds for its earlier ones.
    llvm::SmallDenseMap<std::pair<uint32_t, OpId>, LaneMask, 16> cleared;
    for (Pending &pending : llvm::reverse(view.pending)) {
      const Piece &old = *pending.piece;
      if (old.end <= later.start || later.end <= old.start || !mayRace(plan, old.access->op, access.op))
        continue;
      LaneMask none = 0;
      LaneMask &known = !wide && old.access->completion == Completion::Immediate
                            ? cleared[{old.access->firstThread, old.access->op}]
                            : none;
      known |= settle(old, later, pending.open & ~known);
      pending.open &= ~known;
    }
    std::erase_if(view.pending, [](const Pending &pending) { return pending.open == 0; });
  }

  /// Gives the lanes that need no further look.
  LaneMask settle(const Piece &old, const Piece &later, LaneMask open) {
    const bool laterIsNarrow = !later.access->isWide;
    const Piece &narrow = laterIsNarrow ? later : old;
    const Piece &wide = laterIsNarrow ? old : later;
    LaneMask settled = 0;
    for (const unsigned lane : EachLane{open & narrow.lanes}) {
      budget.spend(1);
      const Touch own{narrow.access, static_cast<uint8_t>(lane)};
      const Touch other{wide.access, static_cast<uint8_t>(firstLane(wide.lanes))};
      const int64_t start = addressOf(own).value_or(0);
      const bool overlaps =
          narrow.access->isWide ? touch(narrow, wide) : touches(wide, start, start + narrow.access->size);
      Overlap overlap{laterIsNarrow ? other : own, laterIsNarrow ? own : other};
      if (isOrdered(trace, overlap.earlier, overlap.later)) {
        overlap.lacks = missingFence(plan, trace, budget, overlap.earlier, overlap.later);
        if (!overlap.lacks || (overlaps && isAdvisory(*overlap.lacks)))
          settled |= laneBit(lane);
        if (!overlap.lacks)
          continue;
      }
      if (overlaps)
        found(overlap);
    }
    return settled;
  }

  const Plan &plan;
  const Trace &trace;
  Budget &budget;
  AddressOf addressOf;
  llvm::function_ref<void(const Overlap &)> found;
  std::array<std::array<std::vector<const Piece *>, 2>, 2> earlier; ///< by whether they are wide, and write
  std::map<std::tuple<uint32_t, bool, Completion, bool, bool>, View> views;
};

} // namespace

void findWideOverlaps(const Plan &plan, const Trace &trace, Budget &budget,
                      llvm::ArrayRef<const Access *> accesses, AddressOf addressOf,
                      llvm::function_ref<void(const Overlap &)> found) {
  std::map<int64_t, std::vector<Piece>> blocks;
  for (const Access *access : accesses)
    for (const unsigned lane : EachLane{access->lanes}) {
      const std::optional<int64_t> start = addressOf({access, static_cast<uint8_t>(lane)});
      if (!start)
        continue;
      std::vector<Piece> &pieces = blocks[*start >> AddressMap::kRankShift];
      if (pieces.empty() || pieces.back().access != access)
        pieces.push_back({access, 0, *start, *start});
      Piece &piece = pieces.back();
      piece = {access, piece.lanes | laneBit(lane), std::min(piece.start, *start),
               std::max(piece.end, *start + access->size)};
    }
  for (const std::vector<Piece> &pieces : llvm::make_second_range(blocks)) {
    Sweep sweep(plan, trace, budget, addressOf, found);
    for (const Piece &piece : pieces) {
      if (budget.isExhausted())
        return;
      sweep.add(piece);
    }
  }
}

} // namespace warpcheck::simt
