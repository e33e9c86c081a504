#include "analyzer/simt/judge/StatedLimits.h"

#include "analyzer/model/Induction.h"
#include "analyzer/smt/Variables.h"

namespace warpcheck::simt {
namespace {

using model::OpKind;

constexpr int64_t kByteSpan = 255;

bool mentions(Term term, const smt::Node &variable) {
  return llvm::is_contained(variablesOf(term), &variable);
}

/// The type of a byte is no statement about its values.
bool spansAByte(Term offset) {
  return (offset.range().hi - offset.range().lo) % kByteSpan == 0 &&
         llvm::any_of(variablesOf(offset), [](const smt::Node *variable) {
           return variable->range.hi - variable->range.lo == kByteSpan;
         });
}

} // namespace

StatedLimits::StatedLimits(const Context &context, const Path &path, OpId op, int64_t capacity)
    : context(context), path(path), op(op), capacity(capacity), movement(movementOf()) {}

StatedLimits::Movement StatedLimits::movementOf() const {
  const model::Kernel &kernel = context.kernel;
  const auto reachesCounter = [&](bool throughRemainders) {
    bool reaches = false;
    for (const OpId address : kernel.ops[op].accessedPointers())
      if (context.plan.pointsTo.mayBeIn(address, model::Space::Shared))
        walkOperands(kernel, address, [&](OpId id) {
          const model::Op &from = kernel.ops[id];
          reaches |= model::loopCarrying(kernel, id) != kNone;
          const bool wraps =
              (from.kind == OpKind::URem || from.kind == OpKind::SRem || from.kind == OpKind::And) &&
              kernel.ops[from.right()].kind == OpKind::Constant && from.width > 1 &&
              kernel.ops[from.right()].immediate > 0;
          return !reaches && (throughRemainders || !wraps);
        });
    return reaches;
  };
  return reachesCounter(false)  ? Movement::Growing
         : reachesCounter(true) ? Movement::Periodic
                                : Movement::None;
}

bool StatedLimits::isAsserted(const smt::Node &variable) const {
  return llvm::any_of(path.asserted(), [&](Term fact) { return mentions(fact, variable); });
}

bool StatedLimits::isRuledOut(llvm::ArrayRef<Term> conditions) const {
  // Not under the path, whose loops have ended early.
  std::vector<Term> all = context.scenario.facts;
  llvm::append_range(all, path.asserted());
  llvm::append_range(all, conditions);
  smt::Assignment assignment = path.assignment();
  return context.solver.solve(all, assignment) == smt::Answer::Unsat;
}

bool StatedLimits::isLimited(const smt::Node &variable, const Access &access) const {
  return variable.traits == smt::kArgument && variable.range.hi - variable.range.lo != kByteSpan &&
         path.statedLimit(variable) <= model::kNearCapacities * capacity / access.size;
}

/// A length is the same for all threads. What each has loaded for itself can be anything.
bool StatedLimits::isOwnDatum(const smt::Node &variable, Touch touch) const {
  const LaneMask others = touch.access->lanes & ~laneBit(touch.lane);
  return movement != Movement::Growing && (variable.traits & smt::kData) != 0 && others != 0 &&
         !mentions(touch.access->guard[firstLane(others)], variable);
}

bool StatedLimits::mayBeALimit(Term condition, Touch touch) const {
  return llvm::any_of(smt::conjunctsOf(condition), [&](Term part) {
    // A test of the index in the whole grid ends the last block, and says nothing of the others.
    if (!part.has(smt::kData) && (!part.has(smt::kArgument) || part.has(smt::kBlockIndex)))
      return false;
    return !llvm::all_of(variablesOf(part), [&](const smt::Node *variable) {
      return isLimited(*variable, *touch.access) || isOwnDatum(*variable, touch) ||
             mentions(touch.address(), *variable);
    });
  });
}

bool StatedLimits::guardMayExcuse(Touch touch) const {
  if (op == context.excursion.statedOverrun)
    return false;
  const Access &access = *touch.access;
  const bool countsRounds = movement == Movement::Periodic && access.guard.isUniform();
  if (!countsRounds && mayBeALimit(touch.guard(), touch))
    return true;
  // Inside a loop that runs up to an argument, the path holds the test.
  return movement == Movement::Growing && access.iterations != Iterations{} &&
         llvm::any_of(path.conditions().drop_front(path.facts),
                      [&](Term condition) { return mayBeALimit(condition, touch); });
}

/// A grid that the launcher's caller passes may always be one block.
bool StatedLimits::hostComputesGrid() const {
  const model::Launch *launch = context.scenario.setting.launch;
  return launch && llvm::all_of(launch->grid, [](Term size) {
           return size.isConstant() || (size.base->kind != smt::Kind::Symbol && !size.has(smt::kApproximate));
         });
}

bool StatedLimits::indexMayExcuse(Touch touch, Term offset, Side side) const {
  if (!offset.has(smt::kArgument | smt::kData | smt::kApproximate) &&
      (!offset.has(smt::kBlockIndex) || hostComputesGrid()))
    return false;
  const Term distance = side == Side::Beyond ? offset : context.terms.scale(offset, -1);
  const bool isGuarded = llvm::any_of(variablesOf(offset), [&](const smt::Node *variable) {
    return mentions(touch.guard(), *variable) || isAsserted(*variable);
  });
  if (!isGuarded)
    return distance.range().hi > model::kNearCapacities * capacity || spansAByte(offset);
  return offset.has(smt::kApproximate) || touch.guard().has(smt::kApproximate) || spansAByte(offset) ||
         !isRuledOut(
             {touch.guard(), context.terms.lt(Term::constant(model::kNearCapacities * capacity), distance)});
}

/// A size or a label may start at 1 with nothing but its type to say so. A remainder is negative only for
/// negative data, which its author does not expect.
Term StatedLimits::inputsAreUsual(Term offset) const {
  bool takesRemainder = false;
  for (const OpId address : context.kernel.ops[op].accessedPointers())
    walkOperands(context.kernel, address,
                 [&](OpId id) { return !(takesRemainder |= context.kernel.ops[id].kind == OpKind::SRem); });
  smt::Terms &terms = context.terms;
  llvm::SmallVector<Term> conditions;
  for (const smt::Node *variable : variablesOf(offset)) {
    if ((variable->traits & (smt::kData | smt::kArgument)) == 0)
      continue;
    const smt::Range range = variable->range;
    // Memory holds bits, whose upper half stands for the negative numbers.
    const int64_t largest = range.lo < 0 ? range.hi : range.hi / 2;
    conditions.push_back(takesRemainder ? terms.inRange({variable, 0}, {1, largest})
                                        : terms.ne({variable, 0}, {}));
  }
  return terms.all(conditions);
}

} // namespace warpcheck::simt
