#include "analyzer/publication/Thread.h"

#include "analyzer/model/Folding.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::publication {
namespace {

using namespace model;

constexpr unsigned kMaxDepth = 64;

} // namespace

std::optional<int64_t> Thread::special(Special which) const {
  switch (xOf(which)) {
  case Special::ThreadX: return coordinatesOf(index, shape)[axisOf(which)];
  case Special::BlockDimX: return shape[axisOf(which)];
  case Special::Lane: return index % kWarpSize;
  case Special::Warp: return index / kWarpSize;
  default: return std::nullopt;
  }
}

std::optional<int64_t> Thread::compute(const Op &op, bool sampling, unsigned depth) {
  const auto operand = [&](size_t position) { return evaluate(op.operands[position], sampling, depth); };
  if (op.kind == OpKind::Constant)
    return op.immediate;
  if (op.kind == OpKind::Special)
    return special(op.as<Special>());
  if (op.kind == OpKind::Elect)
    return index % kWarpSize == 0;
  if (op.kind == OpKind::Select) {
    const std::optional<int64_t> condition = operand(0);
    return condition ? operand(*condition != 0 ? 1 : 2) : std::nullopt;
  }
  if (op.kind == OpKind::Phi && sampling) {
    const auto &sources = kernel.blocks[op.block].predecessors;
    return operand(llvm::min_element(sources) - sources.begin());
  }
  if (op.kind == OpKind::Phi)
    return op.operands.size() == 1 ? operand(0) : std::nullopt;
  if (!op.is(kInteger) && op.kind != OpKind::PointerAdd)
    return std::nullopt;
  const std::optional<int64_t> a = operand(0);
  const std::optional<int64_t> b = operand(op.operands.size() - 1);
  if (op.kind == OpKind::And && (a == 0 || b == 0))
    return 0;
  if (!a || !b || (op.is(kDivides) && b == 0))
    return std::nullopt;
  return foldInteger(op, kernel.ops[op.operands.front()].width, *a, *b, 0);
}

std::optional<int64_t> Thread::evaluate(OpId id, bool sampling, unsigned depth) {
  if (const auto found = known[sampling].find(id); found != known[sampling].end())
    return found->second;
  const Op &op = kernel.ops[id];
  std::optional<int64_t> value = depth < kMaxDepth ? compute(op, sampling, depth + 1) : std::nullopt;
  if (!value && sampling)
    value = op.has(kPointer) ? 0 : sample;
  return known[sampling][id] = value;
}

bool Thread::mayPass(llvm::ArrayRef<Guard> guards) {
  return llvm::all_of(guards, [&](const Guard &guard) {
    return valueOf(guard.condition).value_or(guard.taken) == static_cast<int64_t>(guard.taken);
  });
}

} // namespace warpcheck::publication
