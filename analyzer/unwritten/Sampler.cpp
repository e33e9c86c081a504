#include "analyzer/unwritten/Sampler.h"

#include "analyzer/model/Assumptions.h"
#include "analyzer/model/LaunchFacts.h"
#include "analyzer/smt/Variables.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/MathExtras.h>

namespace warpcheck::unwritten {
namespace {

using model::Slot;
using smt::Term;

/// Within a warp, past one, and past the largest block. They are whole vectors of eight.
constexpr std::array<int64_t, 3> kSizes{8, 40, 1064};
constexpr std::array<int64_t, 3> kPowersOfTwo{8, 64, 1024};
constexpr std::array<int64_t, 12> kOtherSizes{16, 32, 64, 128, 256, 512, 1024, 8, 4, 3, 2, 1};

/// As in `i & (size - 1)`, which is meant for powers of two.
bool masksWithSize(const model::Kernel &kernel) {
  const auto isDecrement = [&](OpId id) {
    const model::Op &op = kernel.ops[id];
    return (op.kind == model::OpKind::Sub || op.kind == model::OpKind::Add) &&
           kernel.ops[op.right()].kind == model::OpKind::Constant &&
           kernel.ops[op.right()].immediate == (op.kind == model::OpKind::Sub ? 1 : -1);
  };
  return llvm::any_of(kernel.ops, [&](const model::Op &op) {
    return op.kind == model::OpKind::And && llvm::any_of(op.operands, isDecrement);
  });
}

/// The largest constant that the kernel divides a size by without rounding up, such as the length of a block
/// of quantized values. Its sizes are multiples of that.
int64_t unitOfSizes(const model::Kernel &kernel) {
  constexpr int64_t kLargestUnit = 256;
  const llvm::BitVector varies = model::computedFrom(kernel, [&](OpId id) {
    return kernel.ops[id].kind == model::OpKind::Special || kernel.ops[id].kind == model::OpKind::Phi;
  });
  int64_t unit = 1;
  for (const model::Op &op : kernel.ops)
    if ((op.kind == model::OpKind::SDiv || op.kind == model::OpKind::UDiv) && op.block != kNone &&
        !varies[op.left()] && kernel.ops[op.right()].kind == model::OpKind::Constant &&
        kernel.ops[op.right()].immediate <= kLargestUnit &&
        !llvm::is_contained({model::OpKind::Add, model::OpKind::Sub},
                            kernel.ops[model::withoutCasts(kernel, op.left())].kind))
      unit = std::max(unit, kernel.ops[op.right()].immediate);
  return unit;
}

} // namespace

Sampler::Sampler(const model::Kernel &kernel, const model::Launch *launch, const Options &options)
    : kernel(kernel) {
  if (launch != nullptr)
    import(*launch);
  else
    invent();
  const auto lookUp = [&](llvm::StringRef name) -> std::optional<Term> {
    const std::optional<Slot> slot = model::slotNamed(kernel, name);
    return slot && arguments.contains(*slot) ? std::optional(arguments.at(*slot)) : std::nullopt;
  };
  llvm::append_range(facts, model::assumedFacts(options.assumptions, terms, lookUp));
  for (unsigned axis = 0; axis < 3; ++axis) {
    // A shape that the user gives replaces the launch's, and keeps its ties to the arguments where it can.
    if (llvm::any_of(options.shapesGivenFor(kernel.name),
                     [&](const Shape &shape) { return !block[axis].range().contains(shape[axis]); }))
      block[axis] = anyExtent(axis);
    facts.push_back(terms.inRange(grid[axis], {1, model::kLargestGrid[axis]}));
    facts.push_back(terms.inRange(block[axis], {1, model::kLargestBlock[axis]}));
  }
  for (const Term argument : llvm::make_second_range(arguments)) {
    sizes.insert_range(smt::variablesOf(argument));
    if (!argument.isConstant() && argument.base->kind == smt::Kind::Div)
      facts.push_back(terms.le(Term::constant(1), argument));
  }
}

bool Sampler::leavesBlockOpen() const {
  return llvm::any_of(block, [&](Term extent) {
    return extent.has(smt::kApproximate) ||
           llvm::any_of(smt::magnitudesOf(extent),
                        [&](const smt::Node *size) { return !sizes.contains(size); });
  });
}

std::optional<Inputs> Sampler::sample(size_t number, std::optional<Shape> shape) {
  smt::Draft draft(terms, solver, facts);
  if (shape && !draft.fix({{block[0], (*shape)[0]}, {block[1], (*shape)[1]}, {block[2], (*shape)[2]}}))
    return std::nullopt;
  fixSizes(draft, number);
  for (const Term extent : grid)
    if (llvm::none_of(smt::variablesOf(extent), [&](const smt::Node *size) { return sizes.contains(size); }))
      draft.fixToFirst(extent, {1});
  if (!draft.isSolved())
    return std::nullopt;
  Inputs inputs{.loaded = static_cast<int64_t>((number + 1) % 2)};
  for (unsigned axis = 0; axis < 3; ++axis) {
    inputs.block[axis] = static_cast<uint32_t>(draft.valueOf(block[axis]));
    inputs.grid[axis] = draft.valueOf(grid[axis]);
    inputs.blockIndex[axis] = inputs.grid[axis] - 1;
  }
  if (dynamicBytes && llvm::all_of(smt::variablesOf(*dynamicBytes),
                                   [&](const smt::Node *size) { return sizes.contains(size); }))
    inputs.dynamicBytes = draft.valueOf(*dynamicBytes);
  for (const auto &[slot, term] : arguments)
    inputs.arguments[slot] = {
        {.bits = draft.valueOf(term), .isData = term.has(smt::kApproximate), .isOpen = !term.isConstant()},
        (widths[slot] + 7) / 8};
  for (const smt::Node *size : sizes)
    if (!size->name.empty() && (size->traits & smt::kApproximate) == 0)
      inputs.openSizes.emplace_back(size->name, draft.valueOf({size, 0}));
  return model::volumeOf(inputs.block) <= model::kMostThreads ? std::optional(inputs) : std::nullopt;
}

void Sampler::import(const model::Launch &launch) {
  model::LaunchFacts known(launch, terms);
  grid = known.grid();
  block = known.block();
  facts = known.conditions();
  dynamicBytes = known.dynamicSharedBytes();
  for (const model::Launch::Argument &given : launch.arguments)
    if (!given.isPointer || given.value.is(0)) {
      arguments[{given.parameter, given.offset}] = known.valueOf(given);
      widths[{given.parameter, given.offset}] = given.width;
    }
}

Term Sampler::anyExtent(unsigned axis) {
  return terms.symbol(model::withAxis("blockDim", axis), {1, model::kLargestBlock[axis]});
}

void Sampler::invent() {
  grid = model::anyGrid(terms);
  for (unsigned axis = 0; axis < 3; ++axis)
    block[axis] = anyExtent(axis);
  for (const auto [number, parameter] : llvm::enumerate(kernel.parameters))
    if (!parameter.isPointer && !parameter.isFloat && parameter.object == kNone && parameter.width > 0)
      arguments[{number, 0}] =
          terms.symbol(parameter.name, smt::Range::ofUnsigned(std::clamp(parameter.width - 1, 1, 31)));
}

void Sampler::fixSizes(smt::Draft &draft, size_t number) {
  const auto usual = static_cast<int64_t>(
      llvm::alignTo((masksWithSize(kernel) ? kPowersOfTwo : kSizes).at(number), unitOfSizes(kernel)));
  llvm::SmallVector<smt::Draft::Wish> wishes;
  for (const smt::Node *size : sizes)
    wishes.emplace_back(Term{size, 0}, size->range.hi > 1 ? usual : static_cast<int64_t>(number % 2));
  if (draft.fix(wishes))
    return;
  for (const smt::Draft::Wish &wish : wishes)
    if (!draft.fix(wish))
      draft.fixToFirst(wish.first, kOtherSizes);
}

std::vector<Inputs> Sampler::samplesWith(std::optional<Shape> shape) {
  std::vector<Inputs> samples;
  for (const size_t number : llvm::seq(kSizes.size()))
    if (std::optional<Inputs> inputs = sample(number, shape);
        inputs && (samples.empty() || samples.back().openSizes != inputs->openSizes))
      samples.push_back(*std::move(inputs));
  // The last block has the ragged tile, and the first no neighbour before it.
  if (!samples.empty() && samples.back().blockIndex != std::array<int64_t, 3>{}) {
    samples.push_back(samples.back());
    samples.back().blockIndex = {};
  }
  return samples;
}

} // namespace warpcheck::unwritten
