#include "analyzer/ranges/Footprint.h"

#include "analyzer/smt/Assignment.h"
#include "analyzer/smt/Variables.h"

#include <cmath>
#include <map>

namespace warpcheck::ranges {
namespace {

using Variables = std::set<const smt::Node *>;

constexpr double kOuterSize = 4;     // a batch, or the heads of a small model
constexpr double kBlocks = 8;        // along an axis of the grid, or rounds of a loop
constexpr double kLanes = 32;        // in a tile or a block
constexpr double kWorkPerEntry = 64; // the elements that a block has to show for one entry of a side table
constexpr int64_t kUsualSize = 256;  // large enough to survive a division by a group's size
constexpr int64_t kModestSize = 16;  // of a size that only the larger tensor has

Variables variablesOf(Thread &thread, const Monomial &term) {
  Variables variables;
  for (const OpId extent : term.extents)
    for (const smt::Node *variable : smt::variablesOf(thread.value(extent)))
      variables.insert(variable);
  return variables;
}

double strideOf(const Dataflow &flow, Thread &thread, const Monomial &term, const Variables &usual) {
  smt::Assignment sizes;
  for (const smt::Node *variable : variablesOf(thread, term))
    sizes.variables[variable] = std::clamp(usual.contains(variable) ? kUsualSize : kModestSize,
                                           variable->range.lo, variable->range.hi);
  smt::Evaluator valueOf(sizes);
  double stride = static_cast<double>(term.coefficient) * (term.tile != 0 ? double{kTileSize} : 1);
  // The row of a triangle shrinks as its index grows, and is as long as any on the whole.
  for (const OpId extent : term.extents)
    stride *= flow.has(extent, kGrowing) ? kUsualSize
                                         : std::max(1.0, static_cast<double>(valueOf(thread.value(extent))));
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

/// Of a flat index of either width.
bool isCoordinate(const Dataflow &flow, const Monomial &term) {
  return flow.has(term.index, kSplit) || (flow.kernel.ops[term.index].width == 64 &&
                                          flow.has(term.index, kLane) && flow.dividesAtRunTime(term.index));
}

double elementRatioOf(const TensorAccess &other, const TensorAccess &own) {
  return static_cast<double>(other.elementSize) / static_cast<double>(own.elementSize);
}

/// A loaded index has at most one value for each entry of its table, so it counts as that table's dimensions.
double elementsBeyond(const TensorAccess &more, const TensorAccess &fewer) {
  const auto resolved = [](const TensorAccess &access) {
    Dimensions all = access.dimensions;
    all.insert(access.underlying.begin(), access.underlying.end());
    std::erase_if(all, [](const Dimension &dimension) { return dimension.kind == Dimension::Kind::Loaded; });
    return all;
  };
  return sizeBeyond(resolved(more), resolved(fewer)) / sizeBeyond(resolved(fewer), resolved(more));
}

/// The bytes of `other` for each byte of `own`, given the steps that they take along one root.
double ratioOf(const Dataflow &flow, Thread &thread, const TensorAccess &other, const Monomial &theirs,
               const TensorAccess &own, const Monomial &mine) {
  const double elements = elementRatioOf(other, own);
  const Variables usual = variablesOf(thread, mine);
  const Variables others = variablesOf(thread, theirs);
  if (!std::ranges::includes(others, usual) && !std::ranges::includes(usual, others))
    return elements * elementsBeyond(other, own);
  const double steps = strideOf(flow, thread, theirs, usual) / strideOf(flow, thread, mine, usual);
  // An axis of the grid may lie outside the root's, where the strides do not show it.
  const bool covers = std::ranges::includes(other.dimensions, own.dimensions) && steps >= 1;
  return elements * std::max(steps, covers ? sizeBeyond(other.dimensions, own.dimensions, true) : 0);
}

/// Where a block gathers many rows for each of its own, they are taken to be different ones. A table with one
/// row looked up for each can be of any size, and does not count.
double gatheredRatioOf(const TensorAccess &gathered, const TensorAccess &own) {
  const double rows = elementsBeyond(gathered, own);
  return rows <= 1 ? 0 : rows * elementRatioOf(gathered, own);
}

} // namespace

/// A stride that is a multiple of another is the outer one. Strides that nothing relates are listed outermost
/// first, but what one block walks lies inside a page or a matrix whose number it has loaded.
bool Footprint::isOuter(Thread &thread, const Monomial &other, const Monomial &own) const {
  const Variables theirs = variablesOf(thread, other);
  const Variables mine = variablesOf(thread, own);
  if (std::ranges::includes(mine, theirs))
    return mine == theirs && other.grows() && own.tile != 0 && other.tile > own.tile;
  const int64_t position = layout.lastArgumentIn(other);
  const bool isWalked =
      flow.has(own.index, kLoadedIndex) && !(other.grows() && flow.has(other.index, kBlock | kLoadedIndex));
  return std::ranges::includes(theirs, mine) ||
         (!isWalked && other.extents.size() == 1 && position >= 0 && position < layout.lastArgumentIn(own));
}

Footprint::Outside Footprint::outsideOf(Thread &thread, const Candidate &candidate, OpId address) {
  Outside outside;
  const Monomial *own = layout.leading(candidate.value);
  if (own == nullptr)
    return outside;
  // What steps by a multiple of the factor, and is no part of the product, steps over all of it, unless the
  // product's own longest step is a multiple of that.
  const auto stepsOver = [&](const Monomial &other) {
    return !std::ranges::includes(own->extents, other.extents) &&
           llvm::none_of(layout.expand(candidate.value),
                         [&](const Monomial &part) { return part.extents == other.extents; }) &&
           llvm::any_of(layout.expand(candidate.value), [&](const Monomial &part) {
             return !part.extents.empty() && std::ranges::includes(other.extents, part.extents);
           });
  };

  const auto isPartOfIt = [&](const Monomial &other) {
    return (other.grows() && other.index == own->index) ||
           llvm::any_of(layout.expand(candidate.value), [&](const Monomial &part) {
             return part.index == other.index && part.lane == other.lane && part.extents == other.extents;
           });
  };
  for (const Monomial &other : layout.expand(address)) {
    if ((!other.grows() && !other.lane) || isPartOfIt(other) ||
        (!isOuter(thread, other, *own) && !stepsOver(other)))
      continue;
    outside.isTiled |= !other.grows();
    if (other.grows())
      outside.indices.insert(other.index);
  }
  return outside;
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
  return llvm::any_of(layout.accesses(), isIndexedByIt) ||
         (llvm::any_of(layout.expand(own.address), isDense) && layout.expand(own.address).size() > 1);
}

std::map<OpId, double> Footprint::ratiosAlong(Thread &thread, const Dimension &root, const TensorAccess &own,
                                              const Monomial *step) {
  const auto movesAlong = [&](const TensorAccess &access) { return access.dimensions.contains(root); };
  std::map<OpId, double> ratios;
  for (const TensorAccess &access : layout.accesses()) {
    double &ratio = ratios[access.tensor];
    // The stride of a coordinate says nothing beside that of the flat index from which it is taken.
    if (const Monomial *theirs = stepOf(access.address, root);
        movesAlong(access) && theirs != nullptr && step != nullptr)
      ratio = std::max(ratio, isCoordinate(flow, *theirs) == isCoordinate(flow, *step)
                                  ? ratioOf(flow, thread, access, *theirs, own, *step)
                                  : elementRatioOf(access, own));
    else if (!movesAlong(access) && access.underlying.contains(root))
      ratio = std::max(ratio, gatheredRatioOf(access, own));
  }
  ratios[own.tensor] = 1;
  return ratios;
}

TensorAccess Footprint::wholeAlong(const Dimension &root, TensorAccess own) {
  for (const TensorAccess &access : layout.accesses())
    if (access.tensor == own.tensor && access.dimensions.contains(root))
      own.dimensions.insert(access.dimensions.begin(), access.dimensions.end());
  return own;
}

double Footprint::sumAlong(Thread &thread, const Dimension &root, const TensorAccess &part,
                           const Monomial *step) {
  const TensorAccess own = wholeAlong(root, part);
  double sum = 0;
  for (const auto &[tensor, ratio] : ratiosAlong(thread, root, own, step))
    sum += ratio;
  // What the blocks along some axis share, such as weights, is rarely the largest tensor.
  const bool isShared = llvm::any_of(layout.accesses(), [&](const TensorAccess &other) {
    return sizeBeyond(other.dimensions, own.dimensions, true) > 1;
  });
  return std::max(sum, isShared ? kOuterSize : 1);
}

std::optional<double> Footprint::growthOverFlatIndex(Thread &thread, const Candidate &candidate) {
  const Monomial &term = *layout.leading(candidate.value);
  const Variables own = variablesOf(thread, term);
  const Variables flat = variablesOf(thread, *candidate.divisor);
  if (own.empty() != flat.empty() || (!std::ranges::includes(own, flat) && !std::ranges::includes(flat, own)))
    return std::nullopt;
  return strideOf(flow, thread, term, flat) / strideOf(flow, thread, *candidate.divisor, flat);
}

bool Footprint::isScratch(Thread &thread, const Candidate &candidate, const Route &route) {
  const model::Op &access = flow.kernel.ops[route.access];
  if (flow.kernel.language != model::Language::Triton || access.size < 4)
    return false;
  // Integers are counts or indices, whatever their shape. The model has no use for any other value.
  const bool movesIntegers = access.has(model::Role::Value) || !flow.users(route.access).empty();
  const TensorAccess &own = layout.accessAt(route.access, route.address);
  const std::optional<Dimension> root = dimensionOf(flow, candidate.root);
  auto inputs = llvm::make_filter_range(layout.accesses(), [&](const TensorAccess &other) {
    return other.contents == Contents::Data && flow.kernel.ops[other.access].size == 0;
  });
  const auto growsToo = [&](const TensorAccess &input) { return input.underlying.contains(*root); };
  if (!root || movesIntegers || llvm::none_of(inputs, growsToo))
    return !inputs.empty();
  auto ratios = ratiosAlong(thread, *root, wholeAlong(*root, own), stepOf(own.address, *root));
  return llvm::any_of(inputs, [&](const TensorAccess &input) {
    return growsToo(input) && (ratios[input.tensor] == 0 || ratios[input.tensor] > 1 / kLanes);
  });
}

double Footprint::multipleFor(Thread &thread, const Candidate &candidate, const Route &route) {
  const TensorAccess &own = layout.accessAt(route.access, route.address);
  const std::optional<Dimension> root = dimensionOf(flow, candidate.root);
  if (!root)
    return 1;
  // A quotient hides the product in it from the address.
  double sum = sumAlong(thread, *root, own,
                        route.divided ? layout.leading(candidate.value) : stepOf(own.address, *root));
  // Loaded starts of 64 bits say that their author expects a table to be that large.
  if (isSideTable(own) && (candidate.kind != Candidate::Kind::NarrowedStart || candidate.slot))
    sum = std::max(sum, kWorkPerEntry);
  // An inner offset wraps after the outer ones, so it needs all that they need.
  const Outside outside = outsideOf(thread, candidate, route.address);
  for (const OpId index : outside.indices)
    if (const std::optional<Dimension> outer = dimensionOf(flow, layout.rootOf(index)))
      sum = std::max(sum, sumAlong(thread, *outer, own, stepOf(own.address, *outer)));
  return sum * std::pow(kOuterSize, outside.indices.size()) * (outside.isTiled ? kLanes : 1);
}

} // namespace warpcheck::ranges
