#include "analyzer/ranges/Doubts.h"

namespace warpcheck::ranges {
namespace {

/// An element that is larger than the unit of its offset lies in a record, and the factor is that one's size.
bool stepsOverRecords(const Dataflow &flow, const Route &route) {
  return route.bytes > 0 && flow.kernel.ops[route.access].size > route.bytes;
}

/// Whether each thread touches one element for each step of the candidate's stride, and never the ones
/// between. That is a vector with an increment, which is 1 in nearly every call.
bool isStridedVector(const Dataflow &flow, Layout &layout, const Candidate &candidate, const Route &route) {
  const Monomial *own = layout.leading(candidate.value);
  if (candidate.kind != Candidate::Kind::Product || own == nullptr || own->extents.size() != 1 ||
      !flow.has(candidate.index, kLane) || !candidate.plane.empty() || layout.isBound(own->extents.front()))
    return false;
  // A loop over the dimensions of a tensor shows only one of its strides.
  const bool isOneOfTable = flow.kernel.ops[own->extents.front()].kind == model::OpKind::Load &&
                            !model::slotOf(flow.kernel, own->extents.front());
  if (stepsOverRecords(flow, route) || flow.handsOn(route.access, route.address) ||
      (isOneOfTable && flow.dividesAtRunTime(own->index)))
    return false;
  const OpId tensor = layout.accessAt(route.access, route.address).tensor;
  return llvm::all_of(layout.accesses(), [&](const TensorAccess &access) {
    return access.tensor != tensor || (flow.kernel.ops[access.access].is(model::kScalarAccess) &&
                                       llvm::all_of(layout.expand(access.address), [&](const Monomial &term) {
                                         return term.extents == own->extents || (!term.grows() && !term.lane);
                                       }));
  });
}

bool hasShortRows(Layout &layout, const Candidate &candidate, Term factor) {
  const Monomial *own = layout.leading(candidate.value);
  return candidate.factorKind == Candidate::Factor::Extent && own != nullptr && own->extents.size() == 1 &&
         layout.expand(candidate.factor).size() == 1 && !layout.expand(candidate.factor)[0].extents.empty() &&
         factor.range().hi < kSmallestEvidentConstant;
}

/// Whether the index is a coordinate of a flat loop that one block walks, as over a token's heads, while the
/// block's own row is picked by another addend.
bool walksRowOfBlock(const Dataflow &flow, Layout &layout, const Candidate &candidate, const Route &route) {
  const Monomial *own = layout.leading(candidate.value);
  if (own == nullptr || !flow.dividesAtRunTime(own->index) || !flow.has(own->index, kLane) ||
      flow.has(own->index, kBlock | kLoadedIndex))
    return false;
  return llvm::any_of(layout.expand(route.address), [&](const Monomial &other) {
    if (!other.grows() || !flow.has(other.index, kBlock | kLoadedIndex) ||
        std::ranges::includes(own->extents, other.extents))
      return false;
    // Strides that nothing relates are listed outermost first.
    return std::ranges::includes(other.extents, own->extents) ||
           (llvm::none_of(other.extents, [&](OpId extent) { return layout.isBound(extent); }) &&
            layout.lastArgumentIn(other) < layout.lastArgumentIn(*own));
  });
}

/// Whether a block takes a tile of the rows of an operand in a batch of matrix products: the stride that is
/// listed before theirs picks the matrix, and a loop walks the one after it.
bool tilesOneOperand(const Dataflow &flow, Layout &layout, const Candidate &candidate, const Route &route) {
  const Monomial *own = layout.leading(candidate.value);
  const int64_t position = own != nullptr && own->extents.size() == 1 ? layout.lastArgumentIn(*own) : -1;
  const auto growsAt = [&](int64_t place, bool inLoop) {
    return llvm::any_of(layout.expand(route.address), [&](const Monomial &other) {
      return other.grows() && other.extents.size() == 1 && layout.lastArgumentIn(other) == place &&
             flow.isLoopVariable(other.index) == inLoop;
    });
  };
  return position > 0 && candidate.index != kNone && flow.has(candidate.index, kLane) &&
         !flow.has(candidate.index, kLoadedIndex) && growsAt(position - 1, false) &&
         growsAt(position + 1, true);
}

} // namespace

Doubt doubtAbout(const Dataflow &flow, Layout &layout, Footprint &footprint, Thread &thread,
                 const Candidate &candidate, const Route &route, Term factor) {
  if (flow.kernel.isUnused)
    return Doubt::Unused;
  if (isStridedVector(flow, layout, candidate, route))
    return Doubt::StridedVector;
  if (route.isInner || tilesOneOperand(flow, layout, candidate, route))
    return Doubt::InnerMatrix;
  if (candidate.isPickedByArgument)
    return Doubt::PickedByArgument;
  // A 64-bit count or start in a kernel says that the author expects that many elements, of whatever kind. On
  // the host, a library gives every size in 64 bits.
  if (candidate.slot && route.contents == Contents::Indices)
    return Doubt::Indices;
  const bool isProduct = candidate.kind == Candidate::Kind::Product ||
                         candidate.kind == Candidate::Kind::Accumulation ||
                         candidate.kind == Candidate::Kind::Count;
  if (!isProduct ||
      (candidate.factorKind == Candidate::Factor::Tile && flow.kernel.language != model::Language::Triton))
    return Doubt::None;
  // The values that go with written indices, as in a top-k, are as few as those.
  const auto writesIndices = [&](const Route &other) {
    return other.contents == Contents::Indices && flow.kernel.ops[other.access].kind == model::OpKind::Store;
  };
  if (route.contents == Contents::Indices || (flow.kernel.ops[route.access].kind == model::OpKind::Store &&
                                              llvm::any_of(candidate.routes, writesIndices)))
    return Doubt::Indices;
  if (route.contents == Contents::PackedWords && route.bytes >= 4)
    return Doubt::PackedWords;
  if (footprint.isScratch(thread, candidate, route))
    return Doubt::Scratch;
  const bool isSizeOfRecord = route.bytes == 1 && stepsOverRecords(flow, route);
  if (!isSizeOfRecord && hasShortRows(layout, candidate, factor))
    return Doubt::ShortRow;
  if (walksRowOfBlock(flow, layout, candidate, route))
    return Doubt::LongRow;
  return Doubt::None;
}

} // namespace warpcheck::ranges
