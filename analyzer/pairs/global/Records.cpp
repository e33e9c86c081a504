#include "analyzer/pairs/global/Records.h"

#include "analyzer/smt/Integers.h"

namespace warpcheck::pairs {
namespace {

using model::Op;
using model::OpKind;
using model::Role;

bool isPrivate(const TwoThreads &threads, OpId address) {
  const model::PointsTo &pointsTo = threads.flow.pointsTo;
  return !pointsTo.mayBeGlobal(address) && !pointsTo.mayBeIn(address, model::Space::Shared);
}

bool shareObject(const TwoThreads &threads, OpId a, OpId b) {
  return threads.flow.pointsTo.objects(a).anyCommon(threads.flow.pointsTo.objects(b));
}

} // namespace

bool writesBack(TwoThreads &threads, const Op &write) {
  const auto isSame = [&](OpId a, OpId b) { return threads.first.value(a) == threads.first.value(b); };
  if (write.kind == OpKind::Store && write.has(Role::Value)) {
    const Op &value = threads.kernel.ops[write.value()];
    return value.kind == OpKind::Load && isSame(value.address(), write.address());
  }
  return write.kind == OpKind::Copy && threads.flow.pointsTo.mayBeIn(write.source(), model::Space::Private) &&
         llvm::all_of(threads.kernel.ops, [&](const Op &other) {
           return other.block == kNone || !other.is(model::kWrites) ||
                  !shareObject(threads, other.address(), write.source()) ||
                  (other.kind == OpKind::Copy && isSame(other.address(), write.source()) &&
                   isSame(other.source(), write.address()));
         });
}

smt::Range bytesUsedOf(TwoThreads &threads, const Op &copy, int64_t size) {
  const smt::Range whole{0, size - 1};
  if (!isPrivate(threads, copy.address()))
    return whole;
  smt::Range used{size, -1};
  for (const Op &op : threads.kernel.ops) {
    if (op.block == kNone || !op.is(model::kReads) ||
        !shareObject(threads, op.has(Role::Source) ? op.source() : op.address(), copy.address()))
      continue;
    const Term offset =
        threads.terms.sub(threads.first.value(op.address()), threads.first.value(copy.address()));
    if (op.kind != OpKind::Load || !offset.isConstant())
      return whole;
    used = smt::hull(used, {offset.offset, offset.offset + op.size - 1});
  }
  return smt::meet(used, whole);
}

} // namespace warpcheck::pairs
