#include "analyzer/triton/OnChip.h"

namespace warpcheck::triton {
namespace {

bool holdsIntegers(const Value &buffer) { return buffer.kind == Value::Kind::OnChip && buffer.element; }

OpId access(Builder &build, OpKind kind, const Element &element, llvm::ArrayRef<OpId> operands) {
  const OpId id = build.emit(kind, kind == OpKind::Load ? element.bits : 0, operands);
  build.kernel.ops[id].size = (element.bits + 7) / 8;
  return id;
}

} // namespace

Value allocateOnChip(Builder &build, std::optional<Element> element, const Value &initial) {
  Value buffer{.kind = Value::Kind::OnChip};
  if (!element || element->isFloat)
    return buffer;
  buffer.element = element;
  buffer.op = build.emit(OpKind::ObjectAddress, 64, {}, static_cast<int64_t>(build.kernel.objects.size()));
  build.kernel.ops[buffer.op].flags |= model::kPointer;
  build.kernel.objects.push_back({.space = model::Space::Shared});
  storeOnChip(build, buffer, initial);
  return buffer;
}

void storeOnChip(Builder &build, const Value &buffer, const Value &value) {
  if (holdsIntegers(buffer) && value.isInteger())
    access(build, OpKind::Store, *buffer.element,
           {buffer.op, build.resize(value, buffer.element->bits, buffer.element->isUnsigned).op});
}

Value loadOnChip(Builder &build, const Value &buffer) {
  if (!holdsIntegers(buffer))
    return {};
  return Builder::integer(access(build, OpKind::Load, *buffer.element, buffer.op),
                          buffer.element->isUnsigned);
}

} // namespace warpcheck::triton
