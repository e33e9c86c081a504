#include "analyzer/ranges/UsualShape.h"

#include "analyzer/smt/Variables.h"

#include <map>

namespace warpcheck::ranges {
namespace {

constexpr int64_t kHead = 128;
constexpr int64_t kRow = 1 << 14; // also as heads times their width
constexpr int64_t kMatrix = 1 << 22;
constexpr int64_t kSample = 1 << 26; // 16,384 tokens by 4,096

/// What moves an address along one stride.
struct Axis {
  bool grows = false;
  bool hasLanes = false;
  bool loops = false;

  /// What takes several tiles or a loop is long. What one block holds whole, or takes one entry of, may be as
  /// short as a head.
  bool isLong() const { return loops || (grows && hasLanes); }
};

/// By their extents. A stride argument spans the strides that follow it, and a product those of its factors.
std::map<llvm::SmallVector<OpId, 3>, Axis> axesInside(const Dataflow &flow, Layout &layout,
                                                      const Monomial &own, OpId address) {
  std::map<llvm::SmallVector<OpId, 3>, Axis> axes;
  for (const Monomial &other : layout.expand(address)) {
    const bool isInside =
        std::ranges::includes(own.extents, other.extents) ||
        (other.extents.size() == 1 && layout.lastArgumentIn(other) > layout.lastArgumentIn(own));
    if (!isInside || other.extents == own.extents || (!other.grows() && !other.lane))
      continue;
    Axis &axis = axes[other.extents];
    axis.grows |= other.grows();
    axis.hasLanes |= other.lane;
    axis.loops |= other.grows() && flow.isLoopVariable(other.index);
  }
  return axes;
}

/// Whether `width`, one of several extents in the stride `own`, is that of a head or a tile and not of a row.
bool isHead(const Dataflow &flow, Layout &layout, const Monomial &own, const Monomial &width, OpId address) {
  const auto axes = axesInside(flow, layout, width, address);
  if (width.extents.size() != 1 || own.extents.size() < 2 || axes.size() > 1)
    return false;
  // A stride has room for two long extents, tokens and a row, and for one if its index counts tokens.
  if (own.extents.size() > 2 || own.lane || flow.has(own.index, kLoadedIndex))
    return true;
  // A block that holds many rows whole has short ones.
  return llvm::none_of(axes, [](const auto &axis) { return axis.second.isLong(); }) &&
         llvm::any_of(layout.expand(address),
                      [&](const Monomial &other) { return other.lane && other.extents == width.extents; });
}

} // namespace

int64_t usualFactor(const Dataflow &flow, Layout &layout, const Candidate &candidate, const Route &route) {
  if (candidate.factorKind == Candidate::Factor::Tile)
    return kTileSize;
  const Monomial *own = layout.leading(candidate.value);
  if (own == nullptr || own->extents.empty() || candidate.factor == kNone || candidate.index == kNone ||
      layout.expand(candidate.factor).empty())
    return kRow;
  const Monomial &factor = layout.expand(candidate.factor).front();
  if (isHead(flow, layout, *own, factor, route.address))
    return kHead;
  // An index that is loaded, or taken in tiles, counts rows or tokens.
  if (flow.has(candidate.index, kLane | kLoadedIndex))
    return kRow;
  const auto axes = axesInside(flow, layout, *own, route.address);
  const size_t spanned = std::max(axes.size(), factor.extents.size());
  const bool hasLongAxis = llvm::any_of(axes, [](const auto &axis) { return axis.second.isLong(); });
  if (spanned < 2 || (spanned == 2 && !hasLongAxis))
    return kRow;
  return spanned > 2 && hasLongAxis ? kSample : kMatrix;
}

std::vector<Term> usualRows(const Dataflow &flow, Layout &layout, Thread &thread, const Candidate &candidate,
                            const Route &route, Term factor) {
  std::vector<Term> limits{thread.terms.le(factor, Term::constant(kSample))};
  const auto limit = [&](Term length) {
    if (!length.isConstant() && !smt::contains(length, smt::Kind::Mul))
      limits.push_back(thread.terms.le(length, Term::constant(kLongestRow)));
  };
  if (usualFactor(flow, layout, candidate, route) <= kLongestRow)
    limit(factor);
  for (const Monomial &term : layout.expand(route.address))
    for (const OpId extent : term.extents)
      if (layout.isBound(extent))
        limit(thread.value(extent));
  return limits;
}

bool picksForEachRow(const Dataflow &flow, Layout &layout, const Candidate &candidate, const Route &route) {
  const std::optional<Dimension> row = dimensionOf(flow, candidate.root);
  return row && candidate.factorKind != Candidate::Factor::Tile &&
         candidate.factorKind != Candidate::Factor::ElementSize &&
         flow.kernel.ops[route.access].kind != model::OpKind::Store &&
         llvm::any_of(layout.accesses(), [&](const TensorAccess &access) {
           return access.contents == Contents::Indices && access.dimensions.contains(*row) &&
                  flow.kernel.ops[access.access].kind == model::OpKind::Store;
         });
}

} // namespace warpcheck::ranges
