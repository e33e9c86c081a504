#include "analyzer/pairs/global/Samples.h"

#include "analyzer/smt/Variables.h"

namespace warpcheck::pairs {
namespace {

using model::Special;
using Kind = Samples::Variation::Kind;

/// Powers of two, since a kernel may need its sizes aligned without saying so; the first spans several
/// blocks.
constexpr std::array<int64_t, 10> kSizes{4096, 1024, 256, 128, 64, 32, 16, 8, 4, 2};
constexpr std::array<int64_t, 3> kTimesLarger{4096, 64, 4};
constexpr std::array<int64_t, 7> kFew{2, 3, 4, 8, 16, 32, 64};
constexpr std::array<int64_t, 4> kTinySizes{8, 16, 32, 64};
constexpr std::array<int64_t, 6> kLesserSizes{64, 32, 16,
                                              8,  4,  2}; // beside one that is to be larger, and is limited
constexpr int64_t kSmallestTile = 16;                     // half of a smaller one is no whole vector
constexpr std::array<int64_t, 6> kUsualWidths{64, 128, 256, 32, 16, 8};

void makeSmall(smt::Draft &draft, Term size, int64_t unit) {
  if (unit == 1 || !draft.fix({{size, unit}}))
    draft.fixToFirst(size, kFew);
}

} // namespace

Samples::Samples(TwoThreads &threads, smt::Solver &solver) : threads(threads), solver(solver) {
  for (const Term fact : threads.first.givenFacts())
    if (threads.second(fact) == fact)
      known.push_back(fact);
}

bool Samples::canBeLarge(const Node *input) {
  const auto [entry, isNew] = large.try_emplace(input);
  if (isNew) {
    std::vector<Term> constraints = known;
    constraints.push_back(threads.terms.le(Term::constant(model::kWarpSize), {input, 0}));
    smt::Assignment any;
    entry->second = solver.solve(constraints, any, smt::Method::Quick) != smt::Answer::Unsat;
  }
  return entry->second;
}

bool Samples::reads(Special x, unsigned axis) const {
  return llvm::any_of(llvm::enumerate(threads.kernel.ops), [&](const auto &op) {
    return op.value().isSpecial(x) && model::axisOf(op.value().template as<Special>()) == axis &&
           !threads.flow.users(op.index()).empty();
  });
}

/// A test for the first thread, as in a grid's barrier, names all axes and says nothing of the block.
bool Samples::onlyTests(unsigned threadAxis) const {
  const model::Kernel &kernel = threads.kernel;
  llvm::SetVector<OpId> reached;
  for (const auto [id, op] : llvm::enumerate(kernel.ops))
    if (op.isSpecial(Special::ThreadX) && model::axisOf(op.as<Special>()) == threadAxis)
      reached.insert(id);
  for (size_t next = 0; next < reached.size(); ++next)
    for (const OpId user : threads.flow.users(reached[next])) {
      const model::Op &op = kernel.ops[user];
      if (op.kind == model::OpKind::Add || op.kind == model::OpKind::Or)
        reached.insert(user);
      else if (op.kind != model::OpKind::Eq && op.kind != model::OpKind::Ne)
        return false;
    }
  return reached.size() > 1;
}

/// A launch that rounds a size up to whole tiles expects a last one that is not full. It gets half a tile.
int64_t Samples::raggedPartOf(llvm::ArrayRef<const Node *> sizes) const {
  int64_t part = 0;
  for (unsigned axis = 0; axis < 3; ++axis)
    smt::walk(threads.first.gridSize(axis), [&](const Node &node) {
      if (node.kind == smt::Kind::Div && node.operands[1].isConstant() && node.operands[0].offset != 0 &&
          llvm::is_contained(sizes, node.operands[0].base) && node.operands[1].offset >= kSmallestTile)
        part = part == 0 ? node.operands[1].offset / 2 : std::min(part, node.operands[1].offset / 2);
      return !node.isVariable();
    });
  return part;
}

bool Samples::fixSizes(smt::Draft &draft, llvm::ArrayRef<const Node *> sizes, int64_t ragged,
                       Variation variation) {
  const Term odd{variation.size, 0};
  const auto fixOthers = [&](int64_t value, int64_t oddValue) {
    llvm::SmallVector<std::pair<Term, int64_t>> wanted;
    for (const Node *size : sizes)
      wanted.emplace_back(Term{size, 0}, size == variation.size ? oddValue : value);
    return draft.fix(wanted);
  };
  if (variation.kind == Kind::Tiny)
    return llvm::any_of(kTinySizes, [&](int64_t value) { return fixOthers(value, value); });
  llvm::SmallVector<int64_t> times{1};
  if (variation.kind == Kind::Larger)
    times.assign(kTimesLarger.begin(), kTimesLarger.end());
  const bool isSmaller = variation.kind == Kind::Smaller;
  if (isSmaller)
    makeSmall(draft, odd, variation.value);
  // Below a warp's width, one size that is limited would keep all the others from spanning anything.
  for (const int64_t size : llvm::make_filter_range(
           kSizes, [](int64_t each) { return std::cmp_greater_equal(each, model::kWarpSize); }))
    for (const int64_t extra : {ragged, int64_t{0}})
      for (const int64_t factor : times)
        if (fixOthers(size + extra, isSmaller ? draft.valueOf(odd) : (size * factor) + extra))
          return true;
  if (variation.kind == Kind::Larger)
    draft.fixToFirst(odd, kSizes);
  for (const Node *size : sizes)
    if (size != variation.size)
      draft.fixToFirst({size, 0},
                       variation.kind == Kind::Larger ? llvm::ArrayRef<int64_t>(kLesserSizes) : kSizes);
  return draft.isSolved();
}

/// An axis that no size decides gets the fewest threads and blocks that can race, and 1 if the kernel does
/// not tell them apart. A kernel that flattens all three axes may well be launched along one.
void Samples::fixShape(smt::Draft &draft, llvm::ArrayRef<const Node *> sizes, Kind kind) {
  const bool isSmall = kind == Kind::SmallBlock;
  const auto isOpen = [&](Term extent) {
    return llvm::any_of(smt::magnitudesOf(extent),
                        [&](const Node *size) { return !llvm::is_contained(sizes, size); });
  };
  const auto flattens = [&](Special index, Special size) {
    return reads(index, 1) && reads(index, 2) && reads(size, 1);
  };
  for (unsigned axis = 0; axis < 3; ++axis)
    if (const Term extent = threads.first.blockSize(axis); isOpen(extent)) {
      const bool isOne =
          !reads(Special::ThreadX, axis) ||
          (axis > 0 && (isSmall || onlyTests(axis) || flattens(Special::ThreadX, Special::BlockDimX)));
      const bool isWarp = kind == Kind::WarpWideBlock && axis == 0;
      if ((!isOne && !isWarp) || !draft.fix({{extent, isOne ? 1 : model::kWarpSize}}))
        draft.fixToFirst(extent, isSmall || axis > 0 ? llvm::ArrayRef<int64_t>(kFew) : kUsualWidths);
    }
  for (unsigned axis = 0; axis < 3; ++axis)
    if (const Term extent = threads.first.gridSize(axis); isOpen(extent)) {
      const bool isOne =
          !reads(Special::BlockX, axis) || (axis > 0 && flattens(Special::BlockX, Special::GridDimX));
      if (!isOne || !draft.fix({{extent, 1}}))
        draft.fixToFirst(extent, kFew);
    }
}

std::optional<Samples::Values> Samples::choose(llvm::ArrayRef<const Node *> sizes, int64_t ragged,
                                               Variation variation) {
  smt::Draft draft(threads.terms, solver, known);
  if (variation.kind == Kind::Given && !draft.fix({{{variation.size, 0}, variation.value}}))
    return std::nullopt;
  if (variation.kind == Kind::FlatGrid &&
      !draft.fix({{threads.first.gridSize(1), 1}, {threads.first.gridSize(2), 1}}))
    return std::nullopt;
  if (!fixSizes(draft, sizes, ragged, variation))
    return std::nullopt;
  fixShape(draft, sizes, variation.kind);
  llvm::SetVector<const Node *> fixed(sizes.begin(), sizes.end());
  if (variation.kind == Kind::Given)
    fixed.insert(variation.size);
  for (const Term extent : threads.extents())
    fixed.insert_range(smt::magnitudesOf(extent));
  Values values;
  for (const Node *variable : fixed)
    values.emplace_back(variable, draft.valueOf({variable, 0}));
  return values;
}

const std::optional<Samples::Values> &Samples::valuesFor(llvm::ArrayRef<const Node *> sizes,
                                                         llvm::ArrayRef<const Node *> compared,
                                                         Variation variation) {
  const int64_t ragged = raggedPartOf(compared);
  std::vector<uint32_t> key{static_cast<uint32_t>(variation.value), static_cast<uint32_t>(ragged),
                            static_cast<uint32_t>(variation.kind),
                            variation.size != nullptr ? variation.size->id : kNone};
  for (const Node *size : sizes)
    key.push_back(size->id);
  const auto [entry, isNew] = chosen.try_emplace(std::move(key));
  if (isNew)
    entry->second = choose(sizes, ragged, variation);
  return entry->second;
}

} // namespace warpcheck::pairs
