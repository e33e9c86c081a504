#include "analyzer/ranges/Footprint.h"

#include "analyzer/smt/Assignment.h"
#include "analyzer/smt/Variables.h"

#include <cmath>
#include <map>

namespace warpcheck::ranges {
namespace {

using model::OpKind;
using Variables = std::set<const smt::Node *>;

constexpr double kOuterSize = 4;     // a batch, or the heads of a small model
constexpr double kBlocks = 8;        // along an axis of the grid, or rounds of a loop
constexpr double kLanes = 32;        // in a tile or a block
constexpr double kTileSize = 128;    // a factor that is the shape of a block
constexpr double kWorkPerEntry = 64; // the elements that a block has to show for one entry of a side table
constexpr int64_t kUsualSize = 256;  // large enough to survive a division by a group's size
constexpr int64_t kModestSize = 16;  // of a size that only the larger tensor has
/// By the number of dimensions that the factor spans: a long row, a matrix, a whole sample.
constexpr std::array<int64_t, 3> kUsualFactors{1 << 14, 1 << 22, 1 << 26};

Variables variablesOf(Thread &thread, const Monomial &term) {
  Variables variables;
  for (const OpId extent : term.extents)
    for (const smt::Node *variable : smt::variablesOf(thread.value(extent)))
      variables.insert(variable);
  return variables;
}

double strideOf(Thread &thread, const Monomial &term, const Variables &usual) {
  smt::Assignment sizes;
  for (const smt::Node *variable : variablesOf(thread, term))
    sizes.variables[variable] = std::clamp(usual.contains(variable) ? kUsualSize : kModestSize,
                                           variable->range.lo, variable->range.hi);
  smt::Evaluator valueOf(sizes);
  double stride = static_cast<double>(term.coefficient) * (term.tile != 0 ? kTileSize : 1);
  for (const OpId extent : term.extents)
    stride *= std::max(1.0, static_cast<double>(valueOf(thread.value(extent))));
  return stride;
}

/// Of the dimensions that `more` has and `fewer` lacks.
double sizeBeyond(const Dimensions &more, const Dimensions &fewer, bool blocksOnly = false) {
  double size = 1;
  for (const Dimension &dimension : more)
    if (!fewer.contains(dimension) && (!blocksOnly || dimension.kind == Dimension::Kind::Block))
      size *= dimension.kind == Dimension::Kind::Lane ? kLanes : kBlocks;
  return size;
}

/// The position of the last argument among the extents, or -1.
int64_t lastArgumentIn(const model::Kernel &kernel, const Monomial &term) {
  int64_t last = -1;
  for (const OpId extent : term.extents)
    if (const model::Op &op = kernel.ops[extent];
        op.kind == OpKind::Argument && !kernel.parameters[op.immediate].isTile)
      last = std::max(last, op.immediate);
  return last;
}

/// The bytes of `other` for each byte of `own`, given the steps that they take along one root.
double ratioOf(Thread &thread, const TensorAccess &other, const Monomial &theirs, const TensorAccess &own,
               const Monomial &mine) {
  const double elements = static_cast<double>(other.elementSize) / static_cast<double>(own.elementSize);
  const Variables usual = variablesOf(thread, mine);
  const Variables others = variablesOf(thread, theirs);
  if (!std::ranges::includes(others, usual) && !std::ranges::includes(usual, others))
    return elements * sizeBeyond(other.dimensions, own.dimensions) /
           sizeBeyond(own.dimensions, other.dimensions);
  const double steps = strideOf(thread, theirs, usual) / strideOf(thread, mine, usual);
  // An axis of the grid may lie outside the root's, where the strides do not show it.
  const bool covers = std::ranges::includes(other.dimensions, own.dimensions) && steps >= 1;
  return elements * std::max(steps, covers ? sizeBeyond(other.dimensions, own.dimensions, true) : 0);
}

} // namespace

/// A stride that is a multiple of another is the outer one. Strides that nothing relates are listed outermost
/// first.
bool Footprint::isOuter(Thread &thread, const Monomial &other, const Monomial &own) const {
  const Variables theirs = variablesOf(thread, other);
  const Variables mine = variablesOf(thread, own);
  if (std::ranges::includes(mine, theirs))
    return mine == theirs && other.grows() && own.tile != 0 && other.tile > own.tile;
  const int64_t position = lastArgumentIn(flow.kernel, other);
  return std::ranges::includes(theirs, mine) ||
         (other.extents.size() == 1 && position >= 0 && position < lastArgumentIn(flow.kernel, own));
}

double Footprint::outerSize(Thread &thread, const Candidate &candidate, OpId address) {
  const Monomial *own = layout.leading(candidate.value);
  if (own == nullptr)
    return 1;
  // What steps by a multiple of the factor, and is no part of the product, steps over all of it.
  const auto stepsOver = [&](const Monomial &other) {
    return llvm::none_of(layout.expand(candidate.value),
                         [&](const Monomial &part) { return part.extents == other.extents; }) &&
           llvm::any_of(layout.expand(candidate.value), [&](const Monomial &part) {
             return !part.extents.empty() && std::ranges::includes(other.extents, part.extents);
           });
  };
  std::set<OpId> indices;
  bool isTiled = false;
  for (const Monomial &other : layout.expand(address)) {
    if ((!other.grows() && !other.lane) || (other.grows() && other.index == own->index) ||
        (!isOuter(thread, other, *own) && !stepsOver(other)))
      continue;
    isTiled |= !other.grows();
    if (other.grows())
      indices.insert(other.index);
  }
  return std::pow(kOuterSize, indices.size()) * (isTiled ? kLanes : 1);
}

const Monomial *Footprint::stepOf(OpId address, const Dimension &root) {
  const Monomial *step = nullptr;
  for (const Monomial &term : layout.expand(address))
    if (term.grows() && dimensionOf(flow, layout.rootOf(term.index)) == root &&
        (step == nullptr || term.extents.size() > step->extents.size()))
      step = &term;
  return step;
}

/// Whether a whole block takes one entry at a time from a table of indices, or from one that has an entry for
/// each.
bool Footprint::isSideTable(const TensorAccess &own) {
  const auto isLane = [](const Dimension &dimension) { return dimension.kind == Dimension::Kind::Lane; };
  if (!flow.kernel.ops[own.access].is(model::kScalarAccess) || llvm::any_of(own.dimensions, isLane))
    return false;
  const auto isIndexedByIt = [&](const TensorAccess &other) {
    return other.dimensions.contains({Dimension::Kind::Loaded, own.access});
  };
  const auto isDense = [&](const Monomial &term) {
    return term.grows() && term.extents.empty() && !flow.has(term.index, kLoadedIndex);
  };
  return llvm::any_of(*accesses, isIndexedByIt) ||
         (llvm::any_of(layout.expand(own.address), isDense) && layout.expand(own.address).size() > 1);
}

double Footprint::multipleFor(Thread &thread, const Candidate &candidate, const Route &route) {
  if (!accesses)
    accesses = findTensorAccesses(flow);
  TensorAccess own = *llvm::find_if(*accesses, [&](const TensorAccess &access) {
    return access.access == route.access && access.address == route.address;
  });
  const std::optional<Dimension> root = dimensionOf(flow, candidate.root);
  if (!root)
    return 1;
  const auto movesAlong = [&](const TensorAccess &access) { return access.dimensions.contains(*root); };
  for (const TensorAccess &access : llvm::make_filter_range(*accesses, movesAlong))
    if (access.tensor == own.tensor)
      own.dimensions.insert(access.dimensions.begin(), access.dimensions.end());
  // A quotient hides the product in it from the address.
  const Monomial *mine = route.divided ? layout.leading(candidate.value) : stepOf(own.address, *root);
  std::map<OpId, double> ratios;
  for (const TensorAccess &access : llvm::make_filter_range(*accesses, movesAlong))
    if (const Monomial *theirs = stepOf(access.address, *root); theirs != nullptr && mine != nullptr)
      ratios[access.tensor] = std::max(ratios[access.tensor], ratioOf(thread, access, *theirs, own, *mine));
  ratios[own.tensor] = 1;
  double sum = 0;
  for (const double ratio : llvm::make_second_range(ratios))
    sum += ratio;
  // What the blocks along some axis share, such as weights, is rarely the largest tensor.
  const bool isShared = llvm::any_of(*accesses, [&](const TensorAccess &other) {
    return sizeBeyond(other.dimensions, own.dimensions, true) > 1;
  });
  return std::max({sum, isSideTable(own) ? kWorkPerEntry : 1, isShared ? kOuterSize : 1}) *
         outerSize(thread, candidate, route.address);
}

int64_t Footprint::usualFactor(const Candidate &candidate, const Route &route) {
  const Monomial *own = layout.leading(candidate.value);
  if (own == nullptr || own->extents.empty() || candidate.factor == kNone ||
      layout.expand(candidate.factor).empty())
    return kUsualFactors.front();
  // A stride argument spans the dimensions whose strides follow it, and the innermost may have none.
  std::set<int64_t> inner;
  for (const Monomial &other : layout.expand(route.address))
    if (const int64_t position = lastArgumentIn(flow.kernel, other);
        position > lastArgumentIn(flow.kernel, *own) || (other.lane && other.extents.empty()))
      inner.insert(position);
  const size_t spanned = std::max(inner.size(), layout.expand(candidate.factor).front().extents.size());
  return kUsualFactors[std::clamp<size_t>(spanned, 1, kUsualFactors.size()) - 1];
}

} // namespace warpcheck::ranges
