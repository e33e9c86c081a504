#include "analyzer/simt/judge/Alignment.h"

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

void expectAlignment(const Context &context, const Trace &trace, Path &path) {
  smt::Terms &terms = context.terms;
  for (const Access &access : trace.accesses) {
    const model::Op &op = context.kernel.ops[access.op];
    const bool knowsAlignment =
        op.kind == model::OpKind::Load || op.kind == model::OpKind::Store || op.kind == model::OpKind::Copy;
    const Touch touch{&access, static_cast<uint8_t>(firstLane(access.lanes))};
    if (!knowsAlignment || op.mode == 0 || !touch.address().has(smt::kArgument) ||
        path.alignments.size() == kMostConditions)
      continue;
    const Term remainder =
        terms.floorMod(touch.address(), Term::constant(std::min(int64_t{1} << op.mode, kWidestAccess)));
    if (remainder.base && remainder.base->traits == smt::kArgument &&
        !touch.guard().has(smt::kData | smt::kApproximate) && !path.alignments.contains(remainder)) {
      path.alignments[remainder] = terms.either(terms.negate(touch.guard()), terms.eq(remainder, {}));
      context.ledger.record(Reason::AlignedSizes);
    }
  }
}

Term runIsAligned(const Context &context, const Path &path) {
  return context.terms.all(llvm::to_vector(llvm::make_second_range(path.alignments)));
}

} // namespace warpcheck::simt
