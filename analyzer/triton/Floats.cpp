#include "analyzer/triton/Floats.h"

namespace warpcheck::triton {

using model::FloatOp;

namespace {

/// A coordinate comes of few integers, and a long computation is on data.
constexpr size_t kMostSources = 4;

} // namespace

Value floatOf(llvm::ArrayRef<Value> parts) {
  llvm::SmallVector<OpId, 2> sources;
  for (const Value &part : parts) {
    if (part.floated)
      llvm::append_range(sources, *part.floated);
    else if (part.isInteger() && !part.isConstexpr)
      sources.push_back(part.op);
  }
  llvm::sort(sources);
  sources.erase(llvm::unique(sources), sources.end());
  if (sources.size() > kMostSources)
    sources.clear();
  return {.floated = std::move(sources)};
}

Value integerOf(Builder &build, const Value &number, unsigned width) {
  const auto emit = [&](FloatOp what, unsigned bits, llvm::ArrayRef<OpId> operands) {
    const OpId id = build.emit(OpKind::Float, bits, operands);
    build.kernel.ops[id].mode = static_cast<uint8_t>(what);
    build.kernel.ops[id].flags = what == FloatOp::ToSigned ? 0 : model::kFloat;
    return id;
  };
  OpId largest = kNone;
  for (const OpId source : number.floated.value_or(llvm::SmallVector<OpId, 2>())) {
    const OpId converted = emit(FloatOp::FromSigned, 32, source);
    largest = largest == kNone ? converted : emit(FloatOp::Max, 32, {largest, converted});
  }
  return largest == kNone ? build.opaque(width) : Builder::integer(emit(FloatOp::ToSigned, width, largest));
}

} // namespace warpcheck::triton
