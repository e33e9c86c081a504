#include "analyzer/ranges/Subscripts.h"

#include "analyzer/smt/Integers.h"

namespace warpcheck::ranges {
namespace {

using model::OpKind;

Term fitOf(const Dataflow &flow, Thread &thread, OpId address) {
  const model::Kernel &kernel = flow.kernel;
  OpId start = address;
  while (kernel.ops[start].kind == OpKind::PointerAdd)
    start = kernel.ops[start][model::Role::Base];
  if (kernel.ops[start].kind != OpKind::ObjectAddress)
    return smt::kTrue;
  const model::MemoryObject &object = kernel.objects[kernel.ops[start].immediate];
  if (object.dynamic || object.reserved || object.size == 0)
    return smt::kTrue;
  const Term offset = thread.terms.sub(thread.value(address), thread.value(start));
  const auto addends = smt::addendsOf(offset);
  if (addends.size() != 1 || !addends.front().base->isVariable() || offset.has(smt::kApproximate))
    return smt::kTrue;
  return thread.terms.lt(offset, Term::constant(static_cast<int64_t>(object.size)));
}

} // namespace

std::vector<Term> subscriptsFit(const Dataflow &flow, Thread &thread, BlockId block) {
  const model::Kernel &kernel = flow.kernel;
  std::vector<Term> fits;
  for (; block != kNone; block = block == 0 ? kNone : kernel.blocks[block].dominator)
    for (const OpId id : kernel.blocks[block].ops)
      if (const model::Op &op = kernel.ops[id];
          op.is(model::kScalarAccess) && flow.has(op.address(), kBlock | kLoadedIndex))
        if (const Term fit = fitOf(flow, thread, op.address()); !fit.isConstant())
          fits.push_back(fit);
  return fits;
}

} // namespace warpcheck::ranges
