#include "analyzer/simt/explore/Shapes.h"

#include "analyzer/model/LaunchFacts.h"
#include "analyzer/model/Limits.h"
#include "analyzer/simt/exec/Lanes.h"
#include "analyzer/smt/Terms.h"
#include "analyzer/support/Sorting.h"

namespace warpcheck::simt {
namespace {

using model::kMostThreads;

/// How many axes of the block the kernel tells apart.
unsigned axesRead(const model::Kernel &kernel) {
  unsigned axes = 1;
  for (const model::Block &block : kernel.blocks)
    for (const OpId id : block.ops)
      for (const OpId operand : kernel.ops[id].operands)
        if (const model::Op &op = kernel.ops[operand]; op.isSpecial(model::Special::ThreadX))
          axes = std::max(axes, model::axisOf(op.as<model::Special>()) + 1);
  return axes;
}

std::vector<Shape> guessShapes(const model::Kernel &kernel) {
  const unsigned axes = axesRead(kernel);
  if (const uint32_t bound = kernel.maxThreads; bound != 0) {
    if (axes == 1 || bound % kWarpSize != 0)
      return {{bound, 1, 1}};
    // Code that reads all three axes is mostly a library that flattens them.
    if (axes == 3)
      return {{bound, 1, 1}, {kWarpSize, bound / kWarpSize, 1}};
    return {{kWarpSize, bound / kWarpSize, 1}, {16, bound / 16, 1}};
  }
  if (axes == 2)
    return {{32, 4, 1}, {16, 16, 1}, {32, 8, 1}, {8, 8, 1}, {32, 2, 1}, {32, 32, 1}, {32, 1, 1}};
  return {{128, 1, 1}, {256, 1, 1}, {64, 1, 1}, {32, 1, 1}};
}

/// Enumerates the shapes that a launch with a run-time block size allows.
class ShapeSearch {
public:
  ShapeSearch(const model::Kernel &kernel, const model::Launch &launch, smt::Solver &solver,
              model::Ledger &ledger)
      : solver(solver), ledger(ledger), place{launch.file, launch.line, launch.column},
        bounded(kernel.maxThreads != 0), mostThreads(bounded ? kernel.maxThreads : kMostThreads) {
    model::LaunchFacts known(launch, terms);
    facts = known.conditions();
    block = known.block();
  }

  ShapeChoice run() {
    ShapeChoice choice;
    extend({}, 0, choice.shapes);
    if (choice.shapes.empty()) {
      choice = anyShape();
      if (!choice.shapes.empty() && !choice.assumed)
        findTheRest(choice.shapes);
      return choice;
    }
    choice.assumed = llvm::any_of(std::array{0, 1, 2}, [&](size_t axis) { return isFree(axis); });
    if (choice.assumed) {
      // The bound was written for the launch that the host has in mind.
      const auto fillsBound = [&](const Shape &shape) { return volumeOf(shape) == mostThreads; };
      if (bounded && llvm::any_of(choice.shapes, fillsBound))
        std::erase_if(choice.shapes, std::not_fn(fillsBound));
      // A block that is one warp wide is far more likely than any other two-dimensional one.
      if (!block[0].isConstant() && !block[1].is(1) && choice.shapes[0][0] == kWarpSize)
        std::erase_if(choice.shapes, [](const Shape &shape) { return shape[0] != kWarpSize; });
      sortBy(choice.shapes, [](const Shape &shape) { return volumeOf(shape) <= kWarpSize; });
      return choice;
    }
    // The extremes and the smallest with two warps take the paths that depend on the size.
    sortBy(choice.shapes, volumeOf);
    const auto several =
        std::ranges::find_if(choice.shapes, [](const Shape &s) { return volumeOf(s) > kWarpSize; });
    std::vector<Shape> kept;
    for (const Shape &shape : {several == choice.shapes.end() ? choice.shapes.front() : *several,
                               choice.shapes.back(), choice.shapes.front()})
      if (!llvm::is_contained(kept, shape))
        kept.push_back(shape);
    if (findTheRest(choice.shapes))
      llvm::copy_if(choice.shapes, std::back_inserter(kept),
                    [&](const Shape &shape) { return !llvm::is_contained(kept, shape); });
    return {kept};
  }

private:
  smt::Answer solve(llvm::ArrayRef<Term> conditions, smt::Assignment &assignment) {
    std::vector<Term> all = facts;
    llvm::append_range(all, conditions);
    return solver.solve(all, assignment);
  }

  bool possible(Term condition) {
    return !condition.isFalse() && solve(condition, lastSolution) == smt::Answer::Sat;
  }

  /// The host passes on a number of its own caller's, who knows what the kernel needs.
  bool isFree(size_t axis) {
    const auto allows = [&](int64_t size) { return possible(terms.eq(block[axis], Term::constant(size))); };
    return block[axis].has(smt::kApproximate) ||
           (allows(axis == 0 ? 96 : 3) && allows(axis == 0 ? 160 : 5) && (axis != 0 || allows(97)));
  }

  std::vector<uint32_t> candidates(size_t axis) const {
    if (block[axis].isConstant())
      return {static_cast<uint32_t>(std::clamp<int64_t>(block[axis].offset, 0, kMostThreads + 1))};
    if (axis != 0)
      return {4, 8, 2, 1, 16, 32};
    if (block[1].is(1))
      return {128, 256, 64, 32, 512, 1024};
    return {32, 16, 64, 128, 256, 8};
  }

  void extend(Shape shape, size_t axis, std::vector<Shape> &found) {
    if (axis == 3) {
      found.push_back(shape);
      return;
    }
    for (const uint32_t size : candidates(axis)) {
      shape[axis] = size;
      uint32_t threads = 1;
      Term matches = smt::kTrue;
      for (size_t fixed = 0; fixed <= axis; ++fixed) {
        threads *= shape[fixed];
        matches = terms.both(matches, terms.eq(block[fixed], Term::constant(shape[fixed])));
      }
      if (threads != 0 && threads <= mostThreads &&
          enumeration.allows(model::limits::kShapesSought, static_cast<double>(found.size())) &&
          possible(matches))
        extend(shape, axis + 1, found);
    }
  }

  Term volume() { return terms.mul(terms.mul(block[0], block[1]), block[2]); }

  std::vector<Term> isLaunchable(int64_t fewestThreads) {
    const Term one = Term::constant(1);
    return {terms.inRange(volume(), {fewestThreads, mostThreads}), terms.le(one, block[0]),
            terms.le(one, block[1])};
  }

  Shape shapeUnder(const smt::Assignment &assignment) const {
    smt::Evaluator value(assignment);
    const auto size = [&](size_t axis) { return static_cast<uint32_t>(value(block[axis])); };
    return {size(0), size(1), size(2)};
  }

  /// Completes `shapes` if the launch allows only a few. Otherwise leaves them, and records that they are a
  /// sample.
  bool findTheRest(std::vector<Shape> &shapes) {
    std::vector<Shape> all = shapes;
    while (enumeration.allows(model::limits::kShapesSought, static_cast<double>(all.size()))) {
      std::vector<Term> another = isLaunchable(1);
      for (const Shape &shape : all) {
        const auto differs = [&](size_t axis) { return terms.ne(block[axis], Term::constant(shape[axis])); };
        another.push_back(terms.any({differs(0), differs(1), differs(2)}));
      }
      const smt::Answer answer = solve(another, lastSolution);
      if (answer == smt::Answer::Unknown)
        break;
      if (answer == smt::Answer::Unsat) {
        shapes = std::move(all);
        return true;
      }
      all.push_back(shapeUnder(lastSolution));
    }
    ledger.record(model::Reason::ShapesSampled, place);
    return false;
  }

  ShapeChoice anyShape() {
    smt::Answer answer = smt::Answer::Unsat;
    for (const int64_t fewest : {int64_t{kWarpSize} + 1, int64_t{1}}) {
      smt::Assignment assignment;
      answer = solve(isLaunchable(fewest), assignment);
      if (answer == smt::Answer::Sat)
        return {.shapes = {shapeUnder(assignment)}, .assumed = volume().has(smt::kApproximate)};
    }
    if (answer == smt::Answer::Unsat)
      ledger.record(model::Reason::DeadLaunch, place);
    else
      ledger.record(model::Reason::Undecided, place, "which block shapes a launch has");
    return {};
  }

  smt::Terms terms;
  smt::Solver &solver;
  model::Ledger &ledger;
  model::Location place;
  model::Ledger enumeration; ///< matters only if the shapes are no guesses
  bool bounded;
  uint32_t mostThreads;
  std::vector<Term> facts;
  std::array<Term, 3> block;
  smt::Assignment lastSolution;
};

} // namespace

ShapeChoice chooseShapes(const Plan &plan, const model::Launch *launch, smt::Solver &solver,
                         model::Ledger &ledger) {
  if (!launch)
    return {.shapes = guessShapes(plan.kernel), .assumed = true};
  return ShapeSearch(plan.kernel, *launch, solver, ledger).run();
}

} // namespace warpcheck::simt
