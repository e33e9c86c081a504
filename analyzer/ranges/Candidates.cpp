#include "analyzer/ranges/Candidates.h"

#include "analyzer/model/Operands.h"
#include "analyzer/ranges/HostCuts.h"
#include "analyzer/ranges/Products.h"

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;

namespace {

constexpr unsigned kMaxStepsToLoop = 4;
constexpr unsigned kMaxStepsToAddress = 6;
constexpr int64_t kSmallestExtent = 32; // below it, a constant counts the parts of one element

constexpr int64_t kSmallestRow = 128; // in bytes; below it, a constant is the size of a record

bool isGridSize(const Op &op) { return op.isSpecial(model::Special::GridDimX); }

class Finder {
public:
  Finder(const Dataflow &flow, Layout &layout, model::Recorder &ledger)
      : flow(flow), kernel(flow.kernel), layout(layout), ledger(ledger) {}

  std::vector<Candidate> run() {
    for (const model::Block &block : kernel.blocks) {
      for (const OpId id : block.ops) {
        const Op &op = kernel.ops[id];
        if (isProduct(op) && op.width == 64)
          considerStride(id);
        if (isProduct(op) && (op.width == 8 || op.width == 16))
          considerShortProduct(id);
        if (op.width == 32 && stepsUnevenly(id) && !routesFrom(flow, layout, id, {}, ledger).empty())
          ledger.record(model::Reason::OffsetsSampled, op.site);
        if (op.width != 32 || !flow.has(id, kGrowing))
          continue;
        if (isProduct(op))
          considerProduct(id);
        else if (op.kind == OpKind::Trunc)
          considerNarrowing(id);
        else if (const Induction *induction = flow.induction(id))
          considerAccumulation(id, *induction);
      }
    }
    std::erase_if(found, [&](const Candidate &candidate) { return isDwarfed(candidate); });
    return std::move(found);
  }

private:
  /// Whether the same index goes, in 64 bits, into a tensor that is many times larger: then this one, such as
  /// a vector of one loss per row, stays small as long as that one fits in memory.
  bool isDwarfed(const Candidate &candidate) {
    const Monomial *own = layout.leading(candidate.value);
    const bool onePerRow = llvm::all_of(candidate.routes, [&](const Route &route) {
      const Polynomial &address = layout.expand(route.address);
      return kernel.ops[route.access].is(model::kScalarAccess) && address.size() == 1 && !address[0].lane;
    });
    return candidate.kind == Candidate::Kind::Product && llvm::any_of(wideProducts, [&](OpId product) {
             const Monomial *wide = layout.leading(product);
             if (wide == nullptr || wide->extents.empty() || wide->index != own->index ||
                 wide->tile != own->tile)
               return false;
             return onePerRow ||
                    (!own->extents.empty() && std::ranges::includes(wide->extents, own->extents) &&
                     (wide->extents.size() > own->extents.size() ||
                      wide->coefficient / kSmallestExtent >= own->coefficient));
           });
  }

  /// Such a variable may grow without bound, but only its first value is known.
  bool stepsUnevenly(OpId value) const {
    const uint32_t loop = model::loopCarrying(kernel, value);
    return loop != kNone && flow.hasRunTimeLength(loop) && flow.induction(value) == nullptr &&
           !flow.isSearch(value) && flow.has(value, kExtent | kGrowing);
  }

  /// Whether a flat index is compared with a 32-bit product, which makes that the count, and an int.
  bool meetsNarrowCount(OpId value, unsigned depth = 0) const {
    return llvm::any_of(flow.users(value), [&](OpId user) {
      const Op &op = kernel.ops[user];
      if (!op.is(model::kInequality))
        return op.kind == OpKind::Add && depth < 2 && meetsNarrowCount(user, depth + 1);
      const OpId count = otherOperand(op, value);
      return kernel.ops[count].kind == OpKind::Mul && !flow.has(count, kGrowing);
    });
  }

  /// Whether it moves a short value to the top of a word, as when a bfloat16 is made a float.
  bool assemblesWord(const Op &product) const {
    const Op &part = kernel.ops[product.left()];
    return product.kind == OpKind::Shl && part.kind == OpKind::ZExt &&
           constantOf(kernel, product.right()) == product.width - kernel.ops[part.input()].width;
  }

  /// Whether it puts the parts of a 32-bit flat index together again, with no loaded row outside them.
  bool joinsCoordinates(OpId index) {
    const Monomial *outermost = flow.has(index, kSplit) ? layout.leading(index) : nullptr;
    return flow.has(index, kSplit) && (outermost == nullptr || !flow.has(outermost->index, kLoadedIndex) ||
                                       flow.has(outermost->index, kSplit));
  }

  /// `(i - i % n) / n` is `i / n`.
  OpId dividendOf(const Op &quotient) const {
    const Op &left = kernel.ops[quotient.left()];
    const bool isRoundedDown = left.kind == OpKind::Sub && isRemainder(kernel.ops[left.right()]) &&
                               kernel.ops[left.right()].left() == left.left();
    return isRoundedDown ? left.left() : quotient.left();
  }

  /// What a flat index was divided by, if `coordinate` is its outermost one.
  std::optional<Monomial> divisorOf(OpId coordinate) {
    Monomial all;
    for (; flow.has(coordinate, kSplit); coordinate = dividendOf(kernel.ops[coordinate])) {
      const Op &op = kernel.ops[coordinate];
      if ((op.kind != OpKind::SDiv && op.kind != OpKind::UDiv) || layout.expand(op.right()).size() != 1)
        return std::nullopt;
      const Monomial &divisor = layout.expand(op.right()).front();
      if (llvm::MulOverflow(all.coefficient, divisor.coefficient, all.coefficient) != 0)
        return std::nullopt;
      llvm::append_range(all.extents, divisor.extents);
    }
    return all.extents.empty() ? std::nullopt : std::optional(all);
  }

  void considerProduct(OpId id) {
    const auto factors = factorsOf(flow, id);
    if (!factors || assemblesWord(kernel.ops[id]))
      return;
    Candidate candidate{.op = id, .value = id, .index = factors->first, .factor = factors->second};
    if (joinsCoordinates(factors->first)) {
      const Monomial *term = layout.leading(id);
      candidate.divisor = term != nullptr ? divisorOf(term->index) : std::nullopt;
      if (!candidate.divisor)
        return;
    }
    consider(std::move(candidate));
  }

  bool isJoinedShift(OpId id) const {
    return kernel.ops[id].kind == OpKind::Shl &&
           llvm::any_of(flow.users(id), [&](OpId user) { return kernel.ops[user].kind == OpKind::Or; });
  }

  /// Fields are put into one word, as for sorting, and reach an address only once they are taken out again.
  bool packsKey(const Candidate &candidate) const {
    return isJoinedShift(candidate.op) && llvm::all_of(candidate.routes, std::mem_fn(&Route::divided));
  }

  /// A short shift that is joined with other bits, or shifted back, is meant to lose the high ones.
  bool movesField(const Candidate &candidate) const {
    return isJoinedShift(candidate.op) || (kernel.ops[candidate.op].kind == OpKind::Shl &&
                                           llvm::any_of(candidate.routes, std::mem_fn(&Route::divided)));
  }

  void considerShortProduct(OpId id) {
    const Op &op = kernel.ops[id];
    const bool isSwapped =
        constantOf(kernel, op.left()) || (flow.has(op.right(), kGrowing) && !flow.has(op.left(), kGrowing));
    const OpId index = op.kind == OpKind::Mul && isSwapped ? op.right() : op.left();
    Candidate candidate{.kind = Candidate::Kind::ShortProduct,
                        .op = id,
                        .value = id,
                        .index = index,
                        .factor = otherOperand(op, index),
                        .root = index,
                        .routes = routesFrom(flow, layout, id, {}, ledger)};
    if (!candidate.routes.empty() && !movesField(candidate))
      found.push_back(std::move(candidate));
  }

  void considerAccumulation(OpId phi, const Induction &induction) {
    const OpId step = extentAddedBy(flow, induction);
    if (step != kNone && flow.hasRunTimeLength(kernel.blocks[kernel.ops[phi].block].loop))
      consider({.kind = Candidate::Kind::Accumulation, .op = induction.update, .value = phi, .factor = step});
  }

  void considerNarrowing(OpId id) {
    if (const OpId product = wideProductIn(flow, kernel.ops[id].input()); product != kNone) {
      const auto [index, factor] = *factorsOf(flow, product);
      consider(
          {.kind = Candidate::Kind::NarrowedOffset, .op = id, .value = id, .index = index, .factor = factor});
    }
  }

  /// Whether a part of it, or a little more, ends or divides an index. Then it is the length of a row.
  bool limitsIndex(OpId size, unsigned depth = 0) const {
    return llvm::any_of(flow.users(size), [&](OpId user) {
      const Op &op = kernel.ops[user];
      if (op.is(model::kInequality) || (flow.dividesAtRunTime(user) && op.right() == size))
        return flow.has(otherOperand(op, size), kLane);
      const bool keepsUnit = llvm::is_contained(
          {OpKind::Add, OpKind::Sub, OpKind::SDiv, OpKind::UDiv, OpKind::LShr, OpKind::AShr}, op.kind);
      return keepsUnit && op.width == 32 && depth < 2 && limitsIndex(user, depth + 1);
    });
  }

  /// A 64-bit product whose stride has passed through 32 bits.
  void considerStride(OpId product) {
    const auto factors = factorsOf(flow, product);
    if (factors && flow.has(product, kExtent) && !isStrideOfFlatView(kernel, factors->second))
      wideProducts.push_back(product);
    if (!factors || !flow.has(factors->second, kExtent))
      return;

    const Op &extension = kernel.ops[factors->second];
    if (!extension.is(model::kCasts) || kernel.ops[extension.input()].width != 32)
      return;
    const OpId narrow = extension.input();
    const Monomial *term = layout.leading(product);
    const OpKind kind = kernel.ops[narrow].kind;
    if ((kind != OpKind::Trunc && kind != OpKind::Argument) || term == nullptr || term->extents.size() != 1 ||
        layout.isBound(term->extents[0]))
      return;
    Candidate candidate{Candidate::Kind::NarrowedStride,
                        Candidate::Factor::Extent,
                        narrow,
                        narrow,
                        factors->first,
                        narrow,
                        narrow};
    candidate.slot = narrowSlotOf(kernel, narrow);
    candidate.isUsuallyNarrow = true;
    candidate.routes = routesFrom(flow, layout, product,
                                  {.zeroExtended = extension.kind == OpKind::ZExt, .widened = true}, ledger);
    // Only the stride of an outer dimension can be that large.
    std::erase_if(candidate.routes,
                  [&](const Route &route) { return layout.isInner(*term, product, route.address); });
    if (!candidate.routes.empty() && !limitsIndex(narrow))
      found.push_back(std::move(candidate));
  }

  /// The addend of a loop variable that its own loop makes grow.
  const Monomial *stepOf(OpId phi) {
    const Polynomial &sum = layout.expand(phi);
    const auto *step = llvm::find_if(sum, [&](const Monomial &term) {
      return term.grows() && kernel.ops[term.index].block == kernel.ops[phi].block && !term.extents.empty();
    });
    return step != sum.end() ? step : nullptr;
  }

  /// A kernel is compiled for the sizes of a model, such as those of a head's state, and not for its inputs'.
  bool hasCompiledSize(const Monomial &term, OpId address) {
    const auto isCompiled = [&](OpId extent) {
      const Op &op = kernel.ops[extent];
      return op.kind == OpKind::Argument && kernel.parameters[op.immediate].isConstexpr;
    };
    return llvm::any_of(layout.expand(address), [&](const Monomial &outer) {
      return outer.extents.size() > term.extents.size() &&
             std::ranges::includes(outer.extents, term.extents) && llvm::all_of(outer.extents, isCompiled);
    });
  }

  /// Whether `term` steps over the rows of a matrix that the input sizes, and a block takes a tile of each.
  bool hasLongRows(const Monomial &term, OpId address) {
    return !term.extents.empty() && layout.isBound(term.extents.front()) && !hasCompiledSize(term, address) &&
           llvm::any_of(layout.expand(address), [&](const Monomial &column) {
             return column.grows() && column.extents.empty() && column.index != term.index &&
                    kernel.ops[column.index].kind == OpKind::Special && column.tile + column.coefficient > 1;
           });
  }

  void consider(Candidate candidate) {
    candidate.routes = routesFrom(flow, layout, candidate.value, {}, ledger);
    const Monomial *term = candidate.routes.empty() ? nullptr : layout.leading(candidate.value);
    if (term == nullptr)
      return;
    candidate.root = layout.rootOf(term->index);
    candidate.coefficient = term->coefficient;
    // A sum can start at an inner offset, and step along an outer one.
    if (const Monomial *step =
            candidate.kind == Candidate::Kind::Accumulation ? stepOf(candidate.value) : nullptr)
      term = step;
    for (Route &route : candidate.routes)
      route.isInner = (route.bytes != 0 || !term->extents.empty()) &&
                      layout.isInner(*term, candidate.value, route.address);
    std::erase_if(candidate.routes,
                  [&](const Route &route) { return route.isInner && !hasLongRows(*term, route.address); });
    const bool unremarkable =
        term->extents.empty() && (packsKey(candidate) || !classifyFixedFactor(candidate, *term));
    if (!unremarkable && !candidate.routes.empty())
      found.push_back(std::move(candidate));
  }

  /// Whether the product numbers the blocks of the grid, for an array with one value for each.
  bool numbersBlocks(const Candidate &candidate, const Monomial &term) const {
    return isGridSize(kernel.ops[candidate.factor]) && term.coefficient == 1 &&
           llvm::none_of(candidate.routes,
                         [&](const Route &route) { return flow.has(route.address, kLane); });
  }

  /// Only a 64-bit loop counts: a narrower one wraps on its way to a large bound, whatever the grid.
  bool startsGridStrideLoop(OpId value, unsigned depth = 0) const {
    if (const Induction *induction = flow.induction(value)) {
      bool stepsByGrid = false;
      for (const auto &step : induction->step)
        model::walkOperands(kernel, step.first,
                            [&](OpId id) { return !(stepsByGrid |= isGridSize(kernel.ops[id])); });
      return stepsByGrid && kernel.ops[value].width == 64;
    }
    return depth < kMaxStepsToLoop &&
           llvm::any_of(
               flow.users(value),
               [&](OpId user) {
                 const Op &op = kernel.ops[user];
                 return (op.kind == OpKind::Add || op.kind == OpKind::Phi || op.is(model::kCasts)) &&
                        startsGridStrideLoop(user, depth + 1);
               });
  }

  /// Whether it is compared or multiplied again, as the place of a tile along some dimension is.
  bool isPosition(OpId value, unsigned depth = 0) const {
    return depth == kMaxStepsToAddress || llvm::any_of(flow.users(value), [&](OpId user) {
             const Op &op = kernel.ops[user];
             const bool passesOn = op.kind == OpKind::Add || op.is(model::kCasts);
             return passesOn ? isPosition(user, depth + 1) : op.kind != OpKind::PointerAdd;
           });
  }

  bool isStride(OpId value) const {
    return llvm::any_of(flow.users(value), [&](OpId user) {
      const Op &op = kernel.ops[user];
      return op.kind == OpKind::Mul && flow.has(otherOperand(op, value), kGrowing | kLane);
    });
  }

  bool classifyFixedFactor(Candidate &candidate, const Monomial &term) const {
    // A loop that steps by a constant walks along one row.
    if (flow.isLoopVariable(candidate.root) || meetsNarrowCount(candidate.value) ||
        numbersBlocks(candidate, term))
      return false;
    const OpId product =
        candidate.narrows() ? wideProductIn(flow, kernel.ops[candidate.op].input()) : candidate.op;
    const int64_t constant =
        kernel.ops[product].kind == OpKind::Mul ? constantOf(kernel, candidate.factor).value_or(0) : 0;
    const bool onBytes = llvm::all_of(candidate.routes, [](const Route &route) { return route.bytes == 1; });
    if (onBytes && constant > 1 &&
        (constant < kSmallestExtent || (constant < kSmallestRow && flow.has(candidate.index, kLane))))
      candidate.factorKind = Candidate::Factor::ElementSize;
    else if (flow.has(candidate.factor, kTile) || (term.tile != 0 && constant < kSmallestExtent))
      candidate.factorKind = Candidate::Factor::Tile;
    else
      candidate.factorKind = Candidate::Factor::Constant;
    candidate.startsGridStrideLoop = startsGridStrideLoop(candidate.value);
    candidate.picksWholeRow = kernel.language == model::Language::Triton &&
                              kernel.ops[candidate.root].kind == OpKind::Load && !isStride(candidate.root) &&
                              !isPosition(candidate.value);
    return candidate.factorKind != Candidate::Factor::Constant || term.coefficient >= kSmallestExtent;
  }

  const Dataflow &flow;
  const model::Kernel &kernel;
  Layout &layout;
  model::Recorder &ledger;
  std::vector<Candidate> found;
  std::vector<OpId> wideProducts; ///< of a growing index and an extent
};

} // namespace

std::vector<Candidate> findCandidates(const Dataflow &flow, Layout &layout, model::Recorder &ledger) {
  return Finder(flow, layout, ledger).run();
}

} // namespace warpcheck::ranges
