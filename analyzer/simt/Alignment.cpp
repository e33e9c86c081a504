#include "analyzer/simt/Alignment.h"

namespace warpcheck::simt {
namespace {

constexpr int64_t kWidestAccess = 16;
constexpr size_t kMostConditions = 64;

} // namespace

Term isAligned(const Context &context, Touch touch) {
  const model::Op &op = context.kernel.ops[touch.access->op];
  const uint32_t bytes = touch.access->size;
  const bool isFootprint = op.kind == model::OpKind::Load && op.width == 0;
  if (!std::has_single_bit(bytes) || bytes > kWidestAccess || isFootprint || touch.address().isConstant())
    return smt::kTrue;
  return context.terms.eq(context.terms.floorMod(touch.address(), Term::constant(bytes)), {});
}

Term structsAreAligned(const Context &context, const Trace &trace, uint32_t object) {
  smt::Terms &terms = context.terms;
  llvm::SmallDenseSet<Term> remainders;
  llvm::SmallVector<Term> conditions;
  for (const Access &access : trace.accesses) {
    const model::Op &op = context.kernel.ops[access.op];
    const int64_t alignment = std::min(int64_t{1} << op.mode, kWidestAccess);
    if (access.object != object || (op.kind != model::OpKind::Load && op.kind != model::OpKind::Store) ||
        std::cmp_less_equal(alignment, access.size))
      continue;
    const Touch touch{&access, static_cast<uint8_t>(firstLane(access.lanes))};
    const Term remainder = terms.floorMod(touch.address(), Term::constant(alignment));
    if (remainder.base && remainder.base->traits == smt::kArgument && conditions.size() < kMostConditions &&
        remainders.insert(remainder).second)
      conditions.push_back(terms.either(terms.negate(touch.guard()), terms.eq(remainder, {})));
  }
  return terms.all(conditions);
}

} // namespace warpcheck::simt
