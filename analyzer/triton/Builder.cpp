#include "analyzer/triton/Builder.h"

#include "analyzer/model/Reasons.h"
#include "analyzer/model/Source.h"
#include "analyzer/triton/Numbers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>

namespace warpcheck::triton {

using llvm::StringRef;
using model::Op;

namespace {

constexpr int64_t kAssumedElementSize = 2;

OpKind arithmeticKind(StringRef symbol, bool isUnsigned) {
  return llvm::StringSwitch<OpKind>(symbol)
      .Case("+", OpKind::Add)
      .Case("-", OpKind::Sub)
      .Case("*", OpKind::Mul)
      .Case("//", isUnsigned ? OpKind::UDiv : OpKind::SDiv)
      .Case("%", isUnsigned ? OpKind::URem : OpKind::SRem)
      .Case("<<", OpKind::Shl)
      .Case(">>", isUnsigned ? OpKind::LShr : OpKind::AShr)
      .Case("&", OpKind::And)
      .Case("|", OpKind::Or)
      .Case("^", OpKind::Xor)
      .Case("min", isUnsigned ? OpKind::UMin : OpKind::SMin)
      .Case("max", isUnsigned ? OpKind::UMax : OpKind::SMax)
      .Default(OpKind::Undefined);
}

} // namespace

model::SiteId Builder::siteOf(Node node) {
  auto &files = kernel.files;
  const size_t file = std::ranges::find(files, node.module().path, &model::SourceFile::path) - files.begin();
  if (file == files.size())
    files.push_back({node.module().path});
  kernel.sites.push_back({static_cast<uint32_t>(file), node.start().first, node.start().second, caller,
                          function["name"].text().str()});
  return kernel.sites.size() - 1;
}

void Builder::addGap(Node where, const llvm::Twine &what) {
  kernel.ledger.record(model::Reason::Unmodelled,
                       {where.module().path, where.start().first, where.start().second}, what.str());
}

void Builder::nameVariable(const Value &value, StringRef name) {
  if (value.isInteger() && kernel.ops[value.op].block != kNone)
    kernel.valueNames.emplace_back(value.op, name.str());
}

void Builder::nameFactor(const Value &value, Node spelling) {
  if (!value.isInteger() || kernel.ops[value.op].block == kNone)
    return;
  // `rows[:, None]` has the elements of `rows`.
  while (spelling.is("subscript") && spelling.children().size() > 2)
    spelling = spelling["value"];
  std::string text = spelling.oneLine();
  if (spelling.is("binary_operator") && spelling["operator"].text() != "*")
    text = "(" + text + ")";
  kernel.valueNames.emplace(kernel.valueNames.begin() + static_cast<ptrdiff_t>(factorNames++), value.op,
                            std::move(text));
}

UseId Builder::addUse(const Value &value, Use use) {
  use.op = value.isInteger() ? value.op : kNone;
  use.isUnsigned = value.isUnsigned;
  return lowered.uses.add(std::move(use));
}

/// An operand that the front end makes up still has a type.
UseId Builder::useOf(const Value &value) { return value.use != kNone ? value.use : addUse(value, {}); }

Value Builder::passOn(Value value, const Use &use) {
  Use part = use;
  if (use.kind == Use::Kind::Expression || use.kind == Use::Kind::Entry)
    part.node = {}; // an item has no text of its own
  for (Value &item : value.items)
    item = passOn(std::move(item), part);
  if (value.isInteger() || value.kind == Value::Kind::Unknown) {
    Use next = use;
    next.operands = {value.use};
    value.use = addUse(value, std::move(next));
  } else {
    value.use = kNone;
  }
  return value;
}

OpId Builder::emit(OpKind kind, unsigned width, llvm::ArrayRef<OpId> operands, int64_t immediate) {
  const OpId id = kernel.ops.size();
  if (kind == OpKind::Constant)
    if (const auto [known, isNew] = constants.try_emplace({immediate, width}, id); !isNew)
      return known->second;
  Op &op =
      kernel.ops.emplace_back(Op{.kind = kind, .width = static_cast<uint8_t>(width), .immediate = immediate});
  op.operands.assign(operands.begin(), operands.end());
  op.site = site;
  // A special is placed too, since a fix needs its site and a lane has an operand.
  if ((!op.is(model::kLeaf) || kind == OpKind::Special) && block != kNone) {
    op.block = block;
    kernel.blocks[block].ops.push_back(id);
  }
  return id;
}

std::optional<int64_t> Builder::constantOf(const Value &value) const {
  const bool isConstant = value.isInteger() && kernel.ops[value.op].kind == OpKind::Constant;
  return isConstant ? std::optional(kernel.ops[value.op].immediate) : std::nullopt;
}

Value Builder::integer(OpId op, bool isUnsigned) { return {Value::Kind::Integer, op, isUnsigned}; }

Value Builder::literal(int64_t number) {
  const unsigned width = llvm::isInt<32>(number) || llvm::isUInt<32>(number) ? 32 : 64;
  return {.kind = Value::Kind::Integer, .op = emit(OpKind::Constant, width, {}, number), .isConstexpr = true};
}

Value Builder::opaque(unsigned width) {
  return integer(emit(OpKind::Opaque, width, {}, static_cast<int64_t>(kernel.ops.size())));
}

Value Builder::special(model::Special which, llvm::ArrayRef<OpId> operands) {
  const OpId id = emit(OpKind::Special, 32, operands);
  kernel.ops[id].mode = static_cast<uint8_t>(which);
  return integer(id);
}

Value Builder::resize(const Value &value, unsigned width, bool isUnsigned) {
  const unsigned from = widthOf(value);
  Value result = value;
  result.isUnsigned = isUnsigned;
  if (const auto constant = constantOf(value); constant && from != width)
    result.op = emit(OpKind::Constant, width, {}, *constant);
  else if (from != width)
    result.op = emit(width < from                    ? OpKind::Trunc
                     : value.isUnsigned || from == 1 ? OpKind::ZExt
                                                     : OpKind::SExt,
                     width, value.op);
  return result;
}

void Builder::promote(Value &a, Value &b) {
  const unsigned width = std::max(widthOf(a), widthOf(b));
  const bool isUnsigned = (a.isUnsigned && widthOf(a) == width) || (b.isUnsigned && widthOf(b) == width);
  a = resize(a, width, isUnsigned);
  b = resize(b, width, isUnsigned);
}

/// It takes the type of a short tensor. Triton refuses a number that does not fit.
void Builder::adaptConstexpr(Value &number, const Value &tensor) {
  const unsigned width = widthOf(tensor);
  const int64_t value = constantOf(number).value_or(0);
  if ((width == 8 || width == 16) &&
      (tensor.isUnsigned ? llvm::isUIntN(width, value) : llvm::isIntN(width, value)))
    number = resize(number, width, tensor.isUnsigned);
}

Value Builder::truth(const Value &value) {
  if (value.kind == Value::Kind::None)
    return literal(0);
  if (!value.isInteger())
    return opaque(1);
  return widthOf(value) == 1 ? value : binary("!=", value, literal(0));
}

Value Builder::negate(const Value &condition) { return binary("==", truth(condition), literal(0)); }

Value Builder::offset(const Value &pointer, Value index, bool backwards) {
  if (index.isInteger())
    addUse(index, {.kind = Use::Kind::Address, .operands = {index.use}});
  else
    kernel.ledger.record(model::Reason::OffsetsSampled, model::locationOf(kernel, site));
  index = resize(index.isInteger() ? index : opaque(32), 64, false);
  const int64_t size = pointer.element ? (pointer.element->bits + 7) / 8 : kAssumedElementSize;
  Value result = pointer;
  result.op = emit(OpKind::PointerAdd, 64, {pointer.op, index.op}, backwards ? -size : size);
  kernel.ops[result.op].flags = model::kPointer;
  return result;
}

Value Builder::compare(StringRef symbol, const Value &a, const Value &b) {
  OpKind kind = symbol == "==" ? OpKind::Eq : OpKind::Ne;
  if (symbol == "<" || symbol == ">")
    kind = a.isUnsigned ? OpKind::ULt : OpKind::SLt;
  else if (symbol == "<=" || symbol == ">=")
    kind = a.isUnsigned ? OpKind::ULe : OpKind::SLe;
  const bool swapped = symbol.front() == '>';
  return integer(emit(kind, 1, {swapped ? b.op : a.op, swapped ? a.op : b.op}));
}

Value Builder::binary(StringRef symbol, Value a, Value b) {
  // What is added to None is under a flag that is then off.
  if (symbol == "+" && a.kind == Value::Kind::None)
    return a;
  if (a.isPointer() != b.isPointer() && (symbol == "+" || (symbol == "-" && a.isPointer())))
    return a.isPointer() ? offset(a, b, symbol == "-") : offset(b, a, false);
  const uint32_t base = symbol == "+" ? std::min(a.base, b.base) : symbol == "-" ? a.base : kNone;
  if (!a.isInteger() || !b.isInteger()) {
    // What is known of a mask still holds when the rest of it is not.
    const Value &known = a.isInteger() ? a : b;
    if (symbol == "&" && known.isInteger() && widthOf(known) == 1)
      return integer(emit(OpKind::And, 1, {known.op, opaque(1).op}));
    return {.base = base};
  }
  const bool isConstexpr = a.isConstexpr && b.isConstexpr;
  if (isConstexpr && constantOf(a) && constantOf(b)) {
    smt::Terms terms;
    const auto folded = applyOperator(terms, symbol, smt::Term::constant(*constantOf(a)),
                                      smt::Term::constant(*constantOf(b)));
    return folded && folded->isConstant() ? literal(folded->offset) : Value{};
  }
  const UseId left = useOf(a);
  const UseId right = useOf(b);
  if (!isComparison(symbol) && a.isConstexpr != b.isConstexpr)
    a.isConstexpr ? adaptConstexpr(a, b) : adaptConstexpr(b, a);
  promote(a, b);
  Value result;
  if (isComparison(symbol)) {
    result = compare(symbol, a, b);
    addUse(a, {.kind = Use::Kind::Comparison, .operands = {a.use, b.use}});
  } else if (const OpKind kind = arithmeticKind(symbol, a.isUnsigned); kind != OpKind::Undefined) {
    result = integer(emit(kind, widthOf(a), {a.op, b.op}), a.isUnsigned);
    kernel.ops[result.op].flags = a.isUnsigned ? 0 : model::kSigned;
    result.use = addUse(result, {Use::Kind::Arithmetic, {}, symbol, {left, right}});
  }
  result.isConstexpr = isConstexpr;
  result.base = base;
  return result;
}

Value Builder::select(const Value &condition, Value a, Value b) {
  if (!a.isScalar() || a.kind != b.kind)
    return {};
  const Use use{Use::Kind::Arithmetic, {}, "where", {useOf(a), useOf(b)}};
  promote(a, b);
  const OpId test = resize(truth(condition), 1, false).op;
  a.op = emit(OpKind::Select, widthOf(a), {test, a.op, b.op});
  kernel.ops[a.op].flags = a.isPointer() ? model::kPointer : 0;
  a.isConstexpr = a.isConstexpr && b.isConstexpr && condition.isConstexpr;
  a.use = a.isInteger() ? addUse(a, use) : kNone;
  return a;
}

void Builder::assume(const Value &condition) {
  const OpId test = resize(truth(condition), 1, false).op;
  emit(OpKind::Assume, 0, test);
}

BlockId Builder::newBlock() {
  kernel.blocks.emplace_back();
  return kernel.blocks.size() - 1;
}

void Builder::jump(BlockId to) {
  kernel.blocks[block].successors.push_back(to);
  kernel.blocks[to].predecessors.push_back(block);
}

std::pair<BlockId, BlockId> Builder::branch(const Value &condition) {
  const OpId test = resize(truth(condition), 1, false).op;
  kernel.blocks[block].condition = test;
  kernel.blocks[block].site = site;
  const BlockId then = newBlock();
  const BlockId otherwise = newBlock();
  jump(then);
  jump(otherwise);
  return {then, otherwise};
}

OpId Builder::phi(BlockId in, const Value &like, llvm::ArrayRef<OpId> operands) {
  const BlockId current = std::exchange(block, in);
  const OpId id = emit(OpKind::Phi, widthOf(like), operands);
  kernel.ops[id].flags = like.isPointer() ? model::kPointer : 0;
  block = current;
  return id;
}

} // namespace warpcheck::triton
