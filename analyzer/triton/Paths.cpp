#include "analyzer/triton/Paths.h"

#include "analyzer/model/Operands.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {

using model::Op;

namespace {

constexpr unsigned kMaxTwinDepth = 12;

/// Looks through casts, and through a choice between a value and none.
const Op &bare(const model::Kernel &kernel, OpId id) {
  while (true) {
    const Op &op = kernel.ops[model::withoutCasts(kernel, id)];
    auto defined = llvm::make_filter_range(
        op.operands, [&](OpId operand) { return kernel.ops[operand].kind != OpKind::Undefined; });
    if (op.kind != OpKind::Phi || op.operands.size() < 2 || !llvm::hasSingleElement(defined))
      return op;
    id = *defined.begin();
  }
}

} // namespace

/// Whether two values differ in nothing but the widths in which they are computed.
bool Joiner::areTwins(OpId a, OpId b, unsigned depth) const {
  const Op &x = bare(build.kernel, a);
  const Op &y = bare(build.kernel, b);
  return &x == &y ||
         (depth < kMaxTwinDepth && x.kind == y.kind && x.mode == y.mode && x.immediate == y.immediate &&
          llvm::equal(x.operands, y.operands, [&](OpId p, OpId q) { return areTwins(p, q, depth + 1); }));
}

Variables Joiner::join(std::vector<Path> paths, Node flag) {
  std::erase_if(paths, [](const Path &path) { return path.block == kNone; });
  if (paths.size() <= 1) {
    build.block = paths.empty() ? kNone : paths[0].block;
    return paths.empty() ? Variables() : std::move(paths[0].variables);
  }
  const BlockId into = build.newBlock();
  Variables variables;
  for (const Path &path : paths)
    variables.insert(path.variables.begin(), path.variables.end());
  for (auto &[name, merged] : variables) {
    std::vector<Value> values;
    for (const Path &path : paths) {
      const auto found = path.variables.find(name);
      values.push_back(found != path.variables.end() ? found->second : Value{});
    }
    merged = merge(paths, values, into, flag);
  }
  for (const Path &path : paths) {
    build.block = path.block;
    build.jump(into);
  }
  build.block = into;
  return variables;
}

UseId Joiner::mergeUses(llvm::ArrayRef<Value> values, const Value &merged, Node flag) {
  Use use{.kind = flag ? Use::Kind::Choice : Use::Kind::Join};
  for (const Value &value : values)
    if (value.use != kNone && !llvm::is_contained(use.operands, value.use))
      use.operands.push_back(value.use);
  if (use.operands.size() <= 1)
    return use.operands.empty() ? kNone : use.operands[0];
  return build.addUse(merged, std::move(use));
}

llvm::SmallVector<OpId, 2> Joiner::phiOperands(llvm::ArrayRef<Path> paths, llvm::ArrayRef<Value> values,
                                               const Value &widest, Node flag) {
  llvm::SmallVector<OpId, 2> operands;
  for (const auto [path, value] : llvm::zip(paths, values)) {
    if (value.isInteger() && widest.isPointer())
      signature.asPointer(value);
    if (value.kind != widest.kind) {
      operands.push_back(build.emit(OpKind::Undefined, build.widthOf(widest)));
      continue;
    }
    if (flag && flagFound.empty() && !value.isConstexpr && build.widthOf(value) == 32 &&
        build.widthOf(widest) == 64)
      flagFound = flag.text();
    build.block = path.block;
    operands.push_back(build.resize(value, build.widthOf(widest), widest.isUnsigned).op);
  }
  return operands;
}

Value Joiner::merge(llvm::ArrayRef<Path> paths, llvm::ArrayRef<Value> values, BlockId into, Node flag) {
  const auto weight = [&](const Value &value) {
    return std::tuple(value.isScalar() ? build.widthOf(value) : 0, value.isPointer(), value.items.size(),
                      value.kind == Value::Kind::Type, value.kind == Value::Kind::OnChip, !value.isConstexpr);
  };
  Value widest = *std::ranges::max_element(values, {}, weight);
  for (const auto [index, item] : llvm::enumerate(widest.items)) {
    std::vector<Value> column;
    column.reserve(values.size());
    for (const Value &value : values)
      column.push_back(index < value.items.size() ? value.items[index] : Value{});
    item = merge(paths, column, into, flag);
  }
  // The author who offers a 64-bit type, or a 64-bit twin of an index, chooses it by the size. Only where the
  // launches show how is that checked.
  const bool isChecked = flag && llvm::any_of(sizeSwitches.keys(), [&](llvm::StringRef name) {
                           return mentions(flag.text(), name);
                         });
  for (const Value &value : values) {
    if (widest.kind != Value::Kind::Type || !value.element || !widest.element ||
        value.element->bits == widest.element->bits)
      continue;
    if (isChecked && flagFound.empty() && !value.element->isFloat)
      flagFound = flag.text();
    if (value.element->bits > widest.element->bits)
      widest = value;
  }
  const auto agrees = [&](const Value &value) {
    return value.op == widest.op || (value.isInteger() && build.widthOf(value) < build.widthOf(widest) &&
                                     !isChecked && areTwins(value.op, widest.op));
  };
  if (widest.isScalar() && !llvm::all_of(values, agrees)) {
    widest.op = build.phi(into, widest, phiOperands(paths, values, widest, flag));
    widest.isConstexpr &= static_cast<bool>(flag);
  }
  if (llvm::any_of(values, [&](const Value &value) { return value.floated != widest.floated; }))
    widest.floated.reset();
  widest.use = mergeUses(values, widest, flag);
  return widest;
}

void Joiner::open(Value &value, Use::Kind kind) {
  for (Value &item : value.items)
    open(item, kind);
  if (value.use != kNone)
    value.use = build.addUse(value, {.kind = kind, .operands = {value.use}});
}

void Joiner::close(const Value &head, const Value &next) {
  for (const auto [index, item] : llvm::enumerate(next.items))
    close(index < head.items.size() ? head.items[index] : Value{}, item);
  if (head.use != kNone)
    build.lowered.uses.addOperand(head.use, next.use);
  else
    build.lowered.uses.setObserved(next.use, true);
}

} // namespace warpcheck::triton
