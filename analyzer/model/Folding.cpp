#include "analyzer/model/Folding.h"

#include "analyzer/smt/Assignment.h"
#include "analyzer/smt/Integers.h"

#include <llvm/Support/MathExtras.h>

#include <cmath>

namespace warpcheck::model {
namespace {

uint64_t zeroExtend(int64_t value, unsigned width) {
  return static_cast<uint64_t>(value) & llvm::maskTrailingOnes<uint64_t>(width);
}

int64_t canonical(uint64_t bits, unsigned width) {
  return width == 1 ? static_cast<int64_t>(bits & 1) : llvm::SignExtend64(bits, width);
}

std::optional<uint64_t> foldBits(const Op &op, unsigned from, int64_t a, int64_t b, int64_t c) {
  const uint64_t x = zeroExtend(a, from);
  const uint64_t y = zeroExtend(b, from);
  switch (op.kind) {
  case OpKind::Add: return x + y;
  case OpKind::Sub: return x - y;
  case OpKind::Mul: return x * y;
  case OpKind::UDiv: return y == 0 ? 0 : x / y;
  case OpKind::URem: return y == 0 ? x : x % y;
  case OpKind::SDiv: return b == 0 || b == -1 ? smt::wrappingMul(a, b) : a / b;
  case OpKind::SRem: return b == 0 ? a : b == -1 ? 0 : a % b;
  case OpKind::Shl: return y >= from ? 0 : x << y;
  case OpKind::LShr: return y >= from ? 0 : x >> y;
  case OpKind::AShr: return a >> std::min<uint64_t>(y, 63);
  case OpKind::And: return x & y;
  case OpKind::Or: return x | y;
  case OpKind::Xor: return x ^ y;
  case OpKind::SMin: return std::min(a, b);
  case OpKind::SMax: return std::max(a, b);
  case OpKind::UMin: return std::min(x, y);
  case OpKind::UMax: return std::max(x, y);
  case OpKind::MulHighUnsigned: return static_cast<uint64_t>((static_cast<unsigned __int128>(x) * y) >> from);
  case OpKind::MulHighSigned: return static_cast<uint64_t>((smt::Wide{a} * b) >> from);
  case OpKind::Popcount: return smt::applyKind(smt::Kind::Popcount, a, 0, from);
  case OpKind::LeadingZeros: return smt::applyKind(smt::Kind::Clz, a, 0, from);
  case OpKind::BitReverse: return smt::applyKind(smt::Kind::BitReverse, a, 0, from);
  case OpKind::Eq: return x == y;
  case OpKind::Ne: return x != y;
  case OpKind::SLt: return a < b;
  case OpKind::SLe: return a <= b;
  case OpKind::ULt: return x < y;
  case OpKind::ULe: return x <= y;
  case OpKind::Select: return a != 0 ? b : c;
  case OpKind::ZExt:
  case OpKind::Trunc: return x;
  case OpKind::SExt: return llvm::SignExtend64(x, from);
  case OpKind::PointerAdd: return smt::wrappingAdd(a, smt::wrappingMul(b, op.immediate));
  default: return std::nullopt;
  }
}

double toDouble(int64_t bits, unsigned width) {
  return width == 32 ? std::bit_cast<float>(static_cast<int32_t>(bits)) : std::bit_cast<double>(bits);
}

bool isSingleOrDouble(unsigned width) { return width == 32 || width == 64; }

} // namespace

std::optional<int64_t> foldInteger(const Op &op, unsigned from, int64_t a, int64_t b, int64_t c) {
  const std::optional<uint64_t> bits = foldBits(op, from, a, b, c);
  return bits ? std::optional(canonical(*bits, op.width)) : std::nullopt;
}

std::optional<int64_t> foldFloat(const Op &op, unsigned from, int64_t a, int64_t b) {
  const auto how = op.as<FloatOp>();
  const auto result = [&](double value) -> std::optional<int64_t> {
    if (!isSingleOrDouble(op.width))
      return std::nullopt;
    return op.width == 32 ? std::bit_cast<int32_t>(static_cast<float>(value)) : std::bit_cast<int64_t>(value);
  };
  if (how == FloatOp::FromSigned || how == FloatOp::FromUnsigned)
    return result(how == FloatOp::FromSigned ? static_cast<double>(a)
                                             : static_cast<double>(zeroExtend(a, from)));
  if (!isSingleOrDouble(from))
    return std::nullopt;
  const double x = toDouble(a, from);
  const double y = toDouble(b, from);
  switch (how) {
  case FloatOp::Add: return result(x + y);
  case FloatOp::Sub: return result(x - y);
  case FloatOp::Mul: return result(x * y);
  case FloatOp::Div: return result(x / y);
  case FloatOp::Min: return result(std::fmin(x, y));
  case FloatOp::Max: return result(std::fmax(x, y));
  case FloatOp::Negate: return result(-x);
  case FloatOp::Resize: return result(x);
  case FloatOp::Equal: return x == y;
  case FloatOp::Less: return x < y;
  case FloatOp::LessEqual: return x <= y;
  case FloatOp::Unordered: return std::isunordered(x, y);
  default:
    if (std::isless(std::fabs(x), 0x1p62))
      return canonical(static_cast<int64_t>(x), op.width);
    return std::nullopt;
  }
}

unsigned sourceLane(ShuffleMode mode, unsigned lane, int64_t operand, int64_t control) {
  const auto self = static_cast<int>(lane);
  const auto b = static_cast<int>(operand & 31);
  const auto segment = static_cast<int>((control >> 8) & 31);
  const int limit = (self & segment) | (static_cast<int>(control & 31) & ~segment);
  switch (mode) {
  case ShuffleMode::Up: return self - b >= limit ? self - b : self;
  case ShuffleMode::Down: return self + b <= limit ? self + b : self;
  case ShuffleMode::Butterfly: return (self ^ b) <= limit ? self ^ b : self;
  case ShuffleMode::Index: break;
  }
  const int chosen = (self & segment) | (b & ~segment);
  return chosen <= limit ? chosen : self;
}

} // namespace warpcheck::model
