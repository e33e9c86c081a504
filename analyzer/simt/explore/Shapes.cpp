#include "analyzer/simt/explore/Shapes.h"

#include "analyzer/model/LaunchFacts.h"
#include "analyzer/model/Limits.h"
#include "analyzer/simt/exec/Lanes.h"
#include "analyzer/smt/Terms.h"
#include "analyzer/support/Sorting.h"

namespace warpcheck::simt {
namespace {

using model::kMostThreads;

/// Enumerates the shapes that a launch with a run-time block size allows.
class ShapeSearch {
public:
  ShapeSearch(const model::Kernel &kernel, const ShapeEvidence &evidence, const model::Launch &launch,
              smt::Solver &solver, model::Ledger &ledger)
      : evidence(evidence), solver(solver), ledger(ledger), place{launch.file, launch.line, launch.column},
        launchBound(kernel.maxThreads), mostThreads(launchBound != 0 ? launchBound : kMostThreads) {
    model::LaunchFacts known(launch, terms);
    facts = known.conditions();
    block = known.block();
  }

  ShapeChoice run() {
    ShapeChoice choice;
    extend({}, 0, choice.shapes);
    if (choice.shapes.empty())
      choice.shapes = anyShape();
    if (choice.shapes.empty())
      return choice;
    if (llvm::any_of(std::array{0, 1, 2}, [&](size_t axis) { return isFree(axis); }))
      return {.guesses = guess(std::move(choice.shapes))};
    // The extremes and the smallest with two warps take the paths that depend on the size.
    sortBy(choice.shapes, volumeOf);
    const auto several =
        std::ranges::find_if(choice.shapes, [](const Shape &s) { return volumeOf(s) > kWarpSize; });
    std::vector<Shape> kept;
    for (const Shape &shape : {several == choice.shapes.end() ? choice.shapes.front() : *several,
                               choice.shapes.back(), choice.shapes.front()})
      if (!llvm::is_contained(kept, shape))
        kept.push_back(shape);
    const bool isSample = !findTheRest(choice.shapes, model::limits::kShapesSought);
    if (isSample)
      ledger.record(model::Reason::ShapesSampled, place);
    else
      llvm::copy_if(choice.shapes, std::back_inserter(kept),
                    [&](const Shape &shape) { return !llvm::is_contained(kept, shape); });
    for (const uint32_t width : widthsAround(evidence.thresholds))
      if (const Shape shape{width, kept[0][1], kept[0][2]}; !llvm::is_contained(kept, shape) && allows(shape))
        kept.push_back(shape);
    return {.shapes = kept, .isSample = isSample};
  }

  std::optional<std::vector<Shape>> all() {
    if (std::vector<Shape> shapes; findTheRest(shapes, model::limits::kProvedShapes))
      return shapes;
    ledger.record(model::Reason::ProofBudget, place);
    return std::nullopt;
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

  bool allows(const Shape &shape) {
    const auto matches = [&](size_t axis) { return terms.eq(block[axis], Term::constant(shape[axis])); };
    return volumeOf(shape) <= mostThreads && possible(terms.all({matches(0), matches(1), matches(2)}));
  }

  /// Gives `shapes` the axes that the launch fixes, and keeps those that it allows.
  std::vector<Shape> adapted(llvm::ArrayRef<Shape> shapes) {
    std::vector<Shape> kept;
    for (Shape shape : shapes) {
      const uint32_t threads = volumeOf(shape);
      for (size_t axis = 0; axis < 3; ++axis)
        if (block[axis].isConstant())
          shape[axis] = candidates(axis).front();
      // To a kernel that flattens them, one axis is as good as another.
      for (size_t axis = 0; axis < 3 && evidence.flattens && volumeOf(shape) != 0; ++axis)
        if (!block[axis].isConstant() && (axis == 0 || !evidence.axes[axis].isToldApart))
          shape[axis] = std::max(1U, threads / (volumeOf(shape) / shape[axis]));
      if (!llvm::is_contained(kept, shape) && allows(shape))
        kept.push_back(shape);
    }
    return kept;
  }

  /// `allowed` has to do if the launch allows nothing that the kernel suggests.
  Candidates guess(std::vector<Shape> allowed) {
    Candidates guesses = candidatesFor(evidence, launchBound);
    const std::vector<Shape> pinned = adapted(guesses.pinned);
    guesses.isCorroborated &= !pinned.empty() && pinned.front() == guesses.pinned.front();
    guesses.pinned = pinned;
    guesses.others = adapted(guesses.others);
    if (guesses.others.empty())
      guesses.others = std::move(allowed);
    sortBy(guesses.others, [](const Shape &shape) { return volumeOf(shape) <= kWarpSize; });
    return guesses;
  }

  /// The host passes on a number of its own caller's, who knows what the kernel needs.
  bool isFree(size_t axis) {
    const auto mayBe = [&](int64_t size) { return possible(terms.eq(block[axis], Term::constant(size))); };
    return block[axis].has(smt::kApproximate) ||
           (mayBe(axis == 0 ? 96 : 3) && mayBe(axis == 0 ? 160 : 5) && (axis != 0 || mayBe(97)));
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

  /// Completes `shapes` if the launch allows only a few. Otherwise leaves them.
  bool findTheRest(std::vector<Shape> &shapes, const model::Limit &few) {
    std::vector<Shape> all = shapes;
    while (enumeration.allows(few, static_cast<double>(all.size()))) {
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
    return false;
  }

  std::vector<Shape> anyShape() {
    smt::Answer answer = smt::Answer::Unsat;
    for (const int64_t fewest : {int64_t{kWarpSize} + 1, int64_t{1}}) {
      smt::Assignment assignment;
      answer = solve(isLaunchable(fewest), assignment);
      if (answer == smt::Answer::Sat)
        return {shapeUnder(assignment)};
    }
    if (answer == smt::Answer::Unsat)
      ledger.record(model::Reason::DeadLaunch, place);
    else
      ledger.record(model::Reason::Undecided, place, "which block shapes a launch has");
    return {};
  }

  const ShapeEvidence &evidence;
  smt::Terms terms;
  smt::Solver &solver;
  model::Ledger &ledger;
  model::Location place;
  model::Ledger enumeration; ///< matters only if the shapes are no guesses
  uint32_t launchBound;
  uint32_t mostThreads;
  std::vector<Term> facts;
  std::array<Term, 3> block;
  smt::Assignment lastSolution;
};

} // namespace

ShapeChoice chooseShapes(const model::Kernel &kernel, const ShapeEvidence &evidence,
                         const model::Launch *launch, smt::Solver &solver, model::Ledger &ledger) {
  if (!launch)
    return {.guesses = candidatesFor(evidence, kernel.maxThreads)};
  return ShapeSearch(kernel, evidence, *launch, solver, ledger).run();
}

std::optional<std::vector<Shape>> allShapes(const model::Kernel &kernel, const model::Launch &launch,
                                            smt::Solver &solver, model::Ledger &ledger) {
  return ShapeSearch(kernel, {}, launch, solver, ledger).all();
}

} // namespace warpcheck::simt
