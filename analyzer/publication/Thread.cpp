#include "analyzer/publication/Thread.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/STLExtras.h>

namespace warpcheck::publication {
namespace {

using namespace model;
using llvm::APInt;

constexpr unsigned kMaxDepth = 64;
constexpr uint32_t kWarpSize = 32;

APInt truth(bool value) { return {1, value ? 1U : 0U}; }

std::optional<APInt> applyUnary(const Op &op, const APInt &a) {
  switch (op.kind) {
  case OpKind::Popcount: return APInt(op.width, a.popcount());
  case OpKind::LeadingZeros: return APInt(op.width, a.countl_zero());
  case OpKind::BitReverse: return a.reverseBits();
  case OpKind::SExt: return a.sextOrTrunc(op.width);
  case OpKind::ZExt:
  case OpKind::Trunc:
  case OpKind::Phi: return a.zextOrTrunc(op.width);
  default: return std::nullopt;
  }
}

std::optional<APInt> applyBinary(const Op &op, const APInt &a, const APInt &b) {
  if (a.getBitWidth() != b.getBitWidth() ||
      (b.isZero() && op.kind >= OpKind::UDiv && op.kind <= OpKind::SRem))
    return std::nullopt;
  switch (op.kind) {
  case OpKind::Add: return a + b;
  case OpKind::Sub: return a - b;
  case OpKind::Mul: return a * b;
  case OpKind::UDiv: return a.udiv(b);
  case OpKind::SDiv: return a.sdiv(b);
  case OpKind::URem: return a.urem(b);
  case OpKind::SRem: return a.srem(b);
  case OpKind::Shl: return a.shl(b);
  case OpKind::LShr: return a.lshr(b);
  case OpKind::AShr: return a.ashr(b);
  case OpKind::And: return a & b;
  case OpKind::Or: return a | b;
  case OpKind::Xor: return a ^ b;
  case OpKind::SMin: return llvm::APIntOps::smin(a, b);
  case OpKind::SMax: return llvm::APIntOps::smax(a, b);
  case OpKind::UMin: return llvm::APIntOps::umin(a, b);
  case OpKind::UMax: return llvm::APIntOps::umax(a, b);
  case OpKind::MulHighUnsigned: return llvm::APIntOps::mulhu(a, b);
  case OpKind::MulHighSigned: return llvm::APIntOps::mulhs(a, b);
  case OpKind::Eq: return truth(a == b);
  case OpKind::Ne: return truth(a != b);
  case OpKind::SLt: return truth(a.slt(b));
  case OpKind::SLe: return truth(a.sle(b));
  case OpKind::ULt: return truth(a.ult(b));
  case OpKind::ULe: return truth(a.ule(b));
  case OpKind::PointerAdd: return a + b * op.immediate;
  default: return std::nullopt;
  }
}

} // namespace

std::optional<int64_t> Thread::special(Special which) const {
  switch (which) {
  case Special::ThreadX: return index % shape[0];
  case Special::ThreadY: return index / shape[0] % shape[1];
  case Special::ThreadZ: return index / shape[0] / shape[1];
  case Special::BlockDimX: return shape[0];
  case Special::BlockDimY: return shape[1];
  case Special::BlockDimZ: return shape[2];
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
  if (op.kind > OpKind::PointerAdd || op.operands.empty() || op.operands.size() > 2)
    return std::nullopt;
  llvm::SmallVector<APInt, 2> values;
  for (const auto [position, id] : llvm::enumerate(op.operands))
    if (const std::optional<int64_t> value =
            op.kind == OpKind::Phi && op.operands.size() > 1 ? std::nullopt : operand(position))
      values.push_back(APInt(64, *value).trunc(kernel.ops[id].width));
  if (values.size() < op.operands.size())
    return op.kind == OpKind::And && values.size() == 1 && values[0].isZero() ? std::optional(0)
                                                                              : std::nullopt;
  const auto result = values.size() == 1 ? applyUnary(op, values[0]) : applyBinary(op, values[0], values[1]);
  if (!result)
    return std::nullopt;
  return op.width == 1 ? static_cast<int64_t>(result->getZExtValue()) : result->getSExtValue();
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
