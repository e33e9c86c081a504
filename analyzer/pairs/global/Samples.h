#pragma once

#include "analyzer/pairs/global/TwoThreads.h"
#include "analyzer/smt/Draft.h"

#include <map>

namespace warpcheck::pairs {

/// Values for the sizes of a launch that its facts allow. With them, addresses are linear in the indices.
///
/// Code rarely says how its sizes relate: that a row is no longer than its pitch, or a loop than its tile. So
/// a fault counts only if no sample avoids it. The first has all sizes equal; each other makes one size far
/// larger or as small as can be, or shrinks a block that nothing fixes.
class Samples {
public:
  using Values = std::vector<std::pair<const Node *, int64_t>>;
  struct Variation {
    enum class Kind : uint8_t {
      None,
      Larger,
      Smaller,  ///< but a multiple of `value`, if it can be
      Given,    ///< `size` is a flag, or an axis of the grid that nothing fixes, and gets `value`
      FlatGrid, ///< both of its upper axes get 1
      SmallBlock,
      WarpWideBlock,
      Tiny, ///< all sizes, for the solver's sake
    };
    Kind kind = Kind::None;
    const Node *size = nullptr;
    int64_t value = 0;
  };

  Samples(TwoThreads &threads, smt::Solver &solver);

  /// For `sizes`, and whatever else the grid and the block are computed from. Only those that the
  /// kernel has `compared` with an index can be ragged. Nothing if the facts rule it out.
  const std::optional<Values> &valuesFor(llvm::ArrayRef<const Node *> sizes,
                                         llvm::ArrayRef<const Node *> compared, Variation variation);

  /// False if the launch plainly keeps it below a warp's width.
  bool canBeLarge(const Node *input);

private:
  std::optional<Values> choose(llvm::ArrayRef<const Node *> sizes, int64_t ragged, Variation variation);

  static bool fixSizes(smt::Draft &draft, llvm::ArrayRef<const Node *> sizes, int64_t ragged,
                       Variation variation);
  void fixShape(smt::Draft &draft, llvm::ArrayRef<const Node *> sizes, Variation::Kind kind);
  int64_t raggedPartOf(llvm::ArrayRef<const Node *> sizes) const;
  bool reads(model::Special x, unsigned axis) const;
  bool onlyTests(unsigned threadAxis) const;

  TwoThreads &threads;
  smt::Solver &solver;
  std::vector<Term> known;
  llvm::DenseMap<const Node *, bool> large;

  std::map<std::vector<uint32_t>, std::optional<Values>> chosen;
};

} // namespace warpcheck::pairs
