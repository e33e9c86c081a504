#include "analyzer/ranges/Counts.h"

#include "analyzer/model/Operands.h"
#include "analyzer/ranges/HostCuts.h"
#include "analyzer/ranges/Products.h"

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;
using Kind = Candidate::Kind;

namespace {

constexpr int64_t kLongestVector = 16;

class Finder {
public:
  Finder(const Dataflow &flow, Layout &layout, llvm::ArrayRef<model::Launch> launches,
         model::Recorder &ledger)
      : flow(flow), kernel(flow.kernel), layout(layout), launches(launches), ledger(ledger) {}

  std::vector<Candidate> run() && {
    std::vector<OpId> narrowSizes;
    for (const model::Block &block : kernel.blocks) {
      for (const OpId id : block.ops) {
        const Op &op = kernel.ops[id];
        if (op.is(model::kInequality)) {
          considerBound(op.left(), op.right());
          considerBound(op.right(), op.left());
        } else if (op.kind == OpKind::Trunc && op.width == 32) {
          considerStart(id);
        } else if (op.kind == OpKind::Mul && isSize(id)) {
          (op.width == 64 ? wideSizes : narrowSizes).push_back(id);
        } else if (op.kind == OpKind::Mul && op.width == 32 && !flow.has(id, kGrowing)) {
          considerPlaneOfLane(id);
        } else if (op.width == 32 && flow.induction(id) != nullptr && !flow.hasRunTimeLength(block.loop)) {
          considerPlaneSteps(id, *flow.induction(id));
        }
      }
    }
    for (const OpId id : narrowSizes)
      considerPlane(id);
    return std::move(found);
  }

private:
  bool isSize(OpId value) const { return flow.has(value, kExtent) && !flow.has(value, kGrowing | kLane); }

  OpId withoutExtension(OpId value) const {
    const Op &op = kernel.ops[value];
    return op.kind == OpKind::SExt || op.kind == OpKind::ZExt ? op.input() : value;
  }

  llvm::ArrayRef<OpId> extentsOf(OpId size) {
    const Polynomial &parts = layout.expand(size);
    return parts.size() == 1 ? llvm::ArrayRef(parts.front().extents) : llvm::ArrayRef<OpId>();
  }

  /// The ways on which `index` walks a whole tensor. Beside an addend that steps over rows it walks one row.
  std::vector<Route> flatRoutesFrom(OpId index) {
    std::vector<Route> routes = routesFrom(flow, layout, index, {}, ledger);
    std::erase_if(routes, [&](const Route &route) {
      return route.divided || llvm::any_of(layout.expand(route.address), [](const Monomial &term) {
               return (term.grows() || term.lane) && !term.extents.empty();
             });
    });
    return routes;
  }

  /// The ways on which it does so by being taken apart into coordinates, which are put together again.
  std::vector<Route> joinedRoutesFrom(OpId index) {
    const auto isCoordinate = [&](const Monomial &term) {
      return term.grows() && flow.dividesAtRunTime(term.index) && isComputedFrom(kernel, term.index, index);
    };
    const auto stepsOverRows = [&](const Monomial &term) {
      return (term.grows() || term.lane) && !term.extents.empty() &&
             !(term.grows() && isComputedFrom(kernel, term.index, index));
    };
    std::vector<Route> routes = routesFrom(flow, layout, index, {}, ledger);
    std::erase_if(routes, [&](const Route &route) {
      const Polynomial &address = layout.expand(route.address);
      return route.bytes != 0 || llvm::count_if(address, isCoordinate) < 2 ||
             llvm::any_of(address, stepsOverRows);
    });
    for (Route &route : routes) {
      route.divided = false;
      route.bytes = static_cast<double>(layout.accessAt(route.access, route.address).elementSize);
    }
    return routes;
  }

  void add(Candidate candidate, OpId index, std::vector<Route> routes) {
    if (routes.empty() || std::ranges::count(found, candidate.op, &Candidate::op) != 0)
      return;
    candidate.root = layout.rootOf(index);
    candidate.routes = std::move(routes);
    found.push_back(std::move(candidate));
  }

  bool startsTile(OpId index) {
    const Monomial *term = layout.leading(index);
    return term != nullptr && term->extents.empty() &&
           (term->tile != 0 || term->coefficient >= kSmallestEvidentConstant);
  }

  /// The 32-bit count in a struct's table, of which `bound` is all or what a chunk leaves.
  OpId tableEntryIn(OpId bound, unsigned depth = 0) const {
    const Op &op = kernel.ops[withoutExtension(bound)];
    if (op.width == 32 && model::tableSlotOf(kernel, withoutExtension(bound)))
      return withoutExtension(bound);
    const size_t sides = op.kind == OpKind::Sub                               ? 1
                         : op.kind == OpKind::SMin || op.kind == OpKind::UMin ? 2
                                                                              : 0;
    for (const OpId operand : llvm::ArrayRef(op.operands).take_front(depth < 2 ? sides : 0))
      if (const OpId entry = tableEntryIn(operand, depth + 1); entry != kNone)
        return entry;
    return kNone;
  }

  /// Whether some entry of the same table is a factor.
  bool holdsRowLengths(OpId entry) {
    const auto isOfTable = [&](OpId extent) {
      return model::tableSlotOf(kernel, model::withoutCasts(kernel, extent)) ==
             model::tableSlotOf(kernel, entry);
    };
    const bool holds =
        someAccessSteps([&](const Monomial &term) { return llvm::any_of(term.extents, isOfTable); });
    if (holds)
      ledger.record(model::Reason::SmallOffset, kernel.ops[entry].site);
    return holds;
  }

  void considerBound(OpId compared, OpId bound) {
    const OpId index = withoutExtension(compared);
    if (const OpId entry = tableEntryIn(bound);
        entry != kNone && flow.has(index, kLane) && !holdsRowLengths(entry))
      add({.kind = Kind::NarrowedCount,
           .op = entry,
           .value = entry,
           .bounded = index,
           .slot = model::tableSlotOf(kernel, entry)},
          flow.has(index, kGrowing) ? index : entry, routesFrom(flow, layout, index, {}, ledger));
    if (!flow.has(index, kBlock | kLoadedIndex))
      return;
    const Induction *induction = flow.induction(index);
    if (induction != nullptr && index != compared && withoutExtension(bound) == bound &&
        flow.has(bound, kExtent | kLoadedIndex))
      add({.kind = Kind::Counter, .op = induction->update, .value = index}, index, flatRoutesFrom(index));
    else if (flow.has(index, kBlock) && isSize(bound) && (flow.has(index, kLane) || startsTile(index)))
      considerCount(withoutExtension(bound), index);
  }

  /// The count, and how many of its elements make a vector, in a bound such as `n / 4` or `(n + 3) >> 2`.
  std::pair<OpId, int64_t> countInVectors(OpId bound) const {
    const Op &op = kernel.ops[bound];
    const bool shifts = op.kind == OpKind::LShr || op.kind == OpKind::AShr;
    const int64_t by = shifts || op.kind == OpKind::SDiv || op.kind == OpKind::UDiv
                           ? constantOf(kernel, op.right()).value_or(0)
                           : 0;
    if (by <= 0 || by > (shifts ? int64_t{llvm::Log2_64(kLongestVector)} : kLongestVector))
      return {bound, 1};
    return {withoutConstantAddend(kernel, op.left()), shifts ? int64_t{1} << by : by};
  }

  bool someAccessSteps(llvm::function_ref<bool(const Monomial &)> accepts) {
    return llvm::any_of(layout.accesses(), [&](const TensorAccess &access) {
      return llvm::any_of(layout.expand(access.address),
                          [&](const Monomial &term) { return term.grows() && accepts(term); });
    });
  }

  /// Then the product with the row's number wraps long before `size` does.
  bool isRowLength(OpId size) {
    const llvm::ArrayRef<OpId> extents = extentsOf(size);
    return !extents.empty() && someAccessSteps([&](const Monomial &term) {
      return std::ranges::includes(term.extents, extents);
    });
  }

  bool numbersRows(OpId index) {
    const Monomial *own = layout.leading(index);
    return own != nullptr && someAccessSteps([&](const Monomial &term) {
             return term.index == own->index &&
                    (term.extents.size() > own->extents.size() ||
                     term.coefficient / kSmallestEvidentConstant >= own->coefficient);
           });
  }

  void considerCount(OpId bound, OpId index) {
    const auto [count, vector] = countInVectors(bound);
    const Op &op = kernel.ops[count];
    const bool isWidenedAgain =
        op.width == 64 && model::slotOf(kernel, count) && isCutBySome(kernel, launches, count);
    if (op.width != 32 && !isWidenedAgain)
      return;
    const auto routes = [&] {
      std::vector<Route> all = flatRoutesFrom(index);
      if (all.empty())
        all = joinedRoutesFrom(index);
      for (Route &route : all)
        route.bytes /= static_cast<double>(vector);
      return all;
    };
    const auto slot = isWidenedAgain ? model::slotOf(kernel, count) : narrowSlotOf(kernel, count);
    if (slot && (isRowLength(count) || isRowLength(bound)))
      ledger.record(model::Reason::SmallOffset, kernel.ops[index].site);
    else if (slot || op.kind == OpKind::Trunc)
      add({.kind = Kind::NarrowedCount,
           .op = count,
           .value = count,
           .bounded = index,
           .slot = slot,
           .isUsuallyNarrow = slot && numbersRows(index)},
          index, routes());
    else if (op.kind == OpKind::Mul && extentsOf(count).size() > 1)
      add({.kind = Kind::Count,
           .op = count,
           .value = count,
           .index = op.left(),
           .factor = op.right(),
           .bounded = index},
          index, routes());
  }

  /// Whether an index other than `start` walks all of the row that `row` picks. Then `start` is no column.
  bool isRowCovered(const Monomial &row, OpId address, OpId start) {
    llvm::SmallVector<OpId> columns;
    for (const Op &op : kernel.ops)
      for (const OpId end : op.is(model::kInequality) ? llvm::ArrayRef(op.operands) : llvm::ArrayRef<OpId>())
        if (isSize(end) && llvm::equal(extentsOf(end), row.extents))
          columns.push_back(withoutExtension(otherOperand(op, end)));
    const auto hasStart = [&](OpId value) { return isComputedFrom(kernel, value, start); };
    return row.grows() && !hasStart(row.index) && llvm::none_of(columns, hasStart) &&
           llvm::any_of(columns, [&](OpId column) {
             return flow.has(column, kLane) && isComputedFrom(kernel, address, column);
           });
  }

  /// A loaded number that is used as it stands may be a label or a row, which are few. One that another index
  /// is added to is the start of a range.
  void considerStart(OpId narrowed) {
    const OpId wide = kernel.ops[narrowed].input();
    if (!flow.has(wide, kLoadedIndex) || wideProductIn(flow, wide) != kNone)
      return;
    std::vector<Route> routes = routesFrom(flow, layout, narrowed, {}, ledger);
    std::erase_if(routes, [&](const Route &route) {
      const Polynomial &address = layout.expand(route.address);
      const auto moves = [](const Monomial &term) { return term.grows() || term.lane; };
      const auto leavesRoomInRow = [&](const Monomial &term) {
        return moves(term) && !term.extents.empty() && !isRowCovered(term, route.address, narrowed);
      };
      return route.divided || llvm::count_if(address, moves) < 2 || llvm::any_of(address, leavesRoomInRow);
    });
    add({.kind = Kind::NarrowedStart, .op = narrowed, .value = narrowed}, narrowed, std::move(routes));
  }

  /// Whether the kernel counts the elements of a part of this product in 64 bits.
  bool hasWidePart(llvm::ArrayRef<OpId> extents) {
    return llvm::any_of(wideSizes, [&](OpId wide) {
      const llvm::ArrayRef<OpId> part = extentsOf(wide);
      return part.size() > 1 && part.size() < extents.size() && std::ranges::includes(extents, part);
    });
  }

  /// Whether the grid covers one plane of these extents, as in a structure of arrays, and nothing steps over
  /// planes. A product that is divided again is a size in other units, such as bits.
  bool isPlaneOfGrid(llvm::ArrayRef<OpId> extents, const Route &route) {
    const Polynomial &address = layout.expand(route.address);
    const auto walksOuterSide = [&](const Monomial &term) {
      return term.grows() && term.extents.size() > 1 && term.extents.size() + 1 == extents.size() &&
             std::ranges::includes(extents, term.extents);
    };
    return !route.divided && flow.has(route.address, kBlock) &&
           (llvm::all_of(extents, [&](OpId extent) { return layout.isBound(extent); }) ||
            llvm::any_of(address, walksOuterSide)) &&
           llvm::none_of(address, [&](const Monomial &term) {
             return (term.grows() || term.lane) && std::ranges::includes(term.extents, extents);
           });
  }

  /// Whether one factor is a size that the kernel covers, and the other an argument that is none. Makes that
  /// the index.
  bool picksPlaneByArgument(Candidate &candidate) {
    const auto isNumber = [&](OpId factor) {
      const llvm::ArrayRef<OpId> extents = extentsOf(factor);
      return model::slotOf(kernel, factor) && extents.size() == 1 && !layout.isBound(extents.front()) &&
             !someAccessSteps(
                 [&](const Monomial &term) { return llvm::is_contained(term.extents, extents.front()); });
    };
    if (isNumber(candidate.factor) && flow.has(candidate.index, kExtent))
      std::swap(candidate.index, candidate.factor);
    return isNumber(candidate.index) && !extentsOf(candidate.factor).empty();
  }

  void considerPlane(OpId product) {
    const Op &op = kernel.ops[product];
    llvm::ArrayRef<OpId> extents = extentsOf(product);
    if (op.width != 32 || extents.empty())
      return;
    Candidate candidate{.op = product, .value = product, .index = op.left(), .factor = op.right()};
    if (!flow.has(candidate.factor, kExtent))
      std::swap(candidate.index, candidate.factor);
    std::vector<Route> routes = routesFrom(flow, layout, product, {}, ledger);
    if (!hasWidePart(extents)) {
      bool counts = layout.expand(product).front().coefficient >= kFewestPlanes;
      model::walkOperands(kernel, product, [&](OpId id) { return !(counts |= flow.isLoopVariable(id)); });
      const bool isPicked = !counts && picksPlaneByArgument(candidate);
      if (isPicked)
        extents = extentsOf(candidate.factor);
      std::erase_if(routes, [&](const Route &route) {
        return !(counts || isPicked) || !isPlaneOfGrid(extents, route);
      });
      candidate.plane.assign(extents);
      candidate.isPickedByArgument = isPicked;
    }
    add(candidate, candidate.index, std::move(routes));
  }

  /// A lane mostly picks one of a few short rows. But where the grid walks along such a row in 64 bits, the
  /// author expects it to be long.
  void considerPlaneOfLane(OpId product) {
    const Op &op = kernel.ops[product];
    const OpId stride = isSize(op.left()) ? op.left() : op.right();
    const OpId lane = otherOperand(op, stride);
    if (!isSize(stride) || !flow.has(lane, kLane))
      return;
    std::vector<Route> routes = routesFrom(flow, layout, product, {}, ledger);
    const llvm::ArrayRef<OpId> extents = extentsOf(stride);
    const auto walksPlane = [&](const Monomial &term) {
      return term.grows() && term.extents.empty() && term.tile + term.coefficient > 1 &&
             isWidened(term.index);
    };
    const auto stepsByPlanes = [&](const Monomial &term) {
      return term.grows() && std::ranges::includes(term.extents, extents);
    };
    std::erase_if(routes, [&](const Route &route) {
      const Polynomial &address = layout.expand(route.address);
      return route.divided || llvm::none_of(address, walksPlane) || llvm::any_of(address, stepsByPlanes);
    });
    Candidate candidate{.op = product, .value = product, .index = lane, .factor = stride};
    candidate.plane.assign(extents);
    add(candidate, lane, std::move(routes));
  }

  /// Whether a block's number is only used in 64 bits.
  bool isWidened(OpId block) const {
    return kernel.ops[block].kind == OpKind::Special && llvm::all_of(flow.users(block), [&](OpId user) {
             return kernel.ops[user].is(model::kCasts) && kernel.ops[user].width == 64;
           });
  }

  /// The same as a product, but a short loop adds one plane after the other.
  void considerPlaneSteps(OpId phi, const Induction &induction) {
    const OpId step = extentAddedBy(flow, induction);
    const llvm::ArrayRef<OpId> extents = step != kNone ? extentsOf(step) : llvm::ArrayRef<OpId>();
    if (extents.empty())
      return;
    std::vector<Route> routes = routesFrom(flow, layout, phi, {}, ledger);
    std::erase_if(routes, [&](const Route &route) { return !isPlaneOfGrid(extents, route); });
    Candidate candidate{.kind = Kind::Accumulation, .op = induction.update, .value = phi, .factor = step};
    candidate.plane.assign(extents);
    add(candidate, phi, std::move(routes));
  }

  const Dataflow &flow;
  const model::Kernel &kernel;
  Layout &layout;
  llvm::ArrayRef<model::Launch> launches;
  model::Recorder &ledger;
  std::vector<OpId> wideSizes;
  std::vector<Candidate> found;
};

} // namespace

std::vector<Candidate> findCounts(const Dataflow &flow, Layout &layout,
                                  llvm::ArrayRef<model::Launch> launches, model::Recorder &ledger) {
  return Finder(flow, layout, launches, ledger).run();
}

} // namespace warpcheck::ranges
