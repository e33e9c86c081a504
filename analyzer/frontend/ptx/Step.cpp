#include "analyzer/frontend/ptx/Step.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace warpcheck::ptx {
namespace {

using model::OpKind;
using model::Special;

/// `name` has dots for underscores.
std::optional<Special> specialNamed(llvm::StringRef name) {
  unsigned axis = 0;
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z")) {
    axis = name.back() - 'x';
    name = name.drop_back(2);
  }
  const auto first = llvm::StringSwitch<std::optional<Special>>(name)
                         .Case("tid", Special::ThreadX)
                         .Case("ntid", Special::BlockDimX)
                         .Case("ctaid", Special::BlockX)
                         .Case("nctaid", Special::GridDimX)
                         .Case("clusterid", Special::ClusterX)
                         .Case("nclusterid", Special::ClusterCountX)
                         .Case("cluster.ctaid", Special::BlockInClusterX)
                         .Case("cluster.nctaid", Special::ClusterDimX)
                         .Case("cluster.ctarank", Special::ClusterRank)
                         .Case("cluster.nctarank", Special::ClusterSize)
                         .Case("laneid", Special::Lane)
                         .Case("warpid", Special::Warp)
                         .Case("dynamic.smem.size", Special::DynamicSharedSize)
                         .StartsWith("clock", Special::Clock)
                         .StartsWith("globaltimer", Special::Clock)
                         .Default(std::nullopt);
  if (!first || *first >= Special::ClusterRank)
    return first;
  return static_cast<Special>(static_cast<unsigned>(*first) + axis);
}

Value laneMask(Emitter &emitter, llvm::StringRef relation) {
  Value own = emitter.binary(OpKind::Shl, emitter.constant(32, 1), emitter.special(Special::Lane));
  if (relation == "eq")
    return own;
  Value below = emitter.binary(OpKind::Sub, own, 1);
  Value low = relation == "lt" || relation == "ge" ? below : emitter.binary(OpKind::Add, below, own);
  return relation.starts_with("l") ? low : emitter.invert(low);
}

/// Null if there is no such special register.
Value readSpecial(Emitter &emitter, std::string spelling) {
  llvm::replace(spelling, '_', '.');
  llvm::StringRef name = spelling;
  if (name == "WARP.SZ" || name == "%warpsize")
    return emitter.constant(32, 32);
  if (!name.consume_front("%"))
    return nullptr;
  if (const std::optional<Special> special = specialNamed(name))
    return emitter.special(*special);
  if (name.consume_front("lanemask."))
    return laneMask(emitter, name);
  if (name.starts_with("reserved.smem.offset"))
    return emitter.reservedShared();
  for (const llvm::StringRef fixed : {"smid", "nsmid", "nwarpid", "gridid", "envreg", "pm", "total.smem.size",
                                      "aggr.smem.size", "is.explicit.cluster", "current.graph.exec"})
    if (name.starts_with(fixed))
      return emitter.opaque(name, 0, 32, {});
  return nullptr;
}

} // namespace

std::optional<Type> typeNamed(llvm::StringRef modifier) {
  if (modifier == "pred")
    return Type{.width = 1};
  const unsigned lanes = modifier.consume_back("x2") ? 2 : modifier.consume_back("x4") ? 4 : 1;
  if (modifier.size() == 4 && modifier[0] == 'e' && modifier[2] == 'm')
    return Type{.width = static_cast<uint8_t>(8 * lanes), .isFloat = true};
  const bool isFloat =
      modifier.consume_front("f") || modifier.consume_front("bf") || modifier.consume_front("tf");
  const bool isSigned = !isFloat && modifier.consume_front("s");
  unsigned width = 0;
  if (!(isFloat || isSigned || modifier.consume_front("u") || modifier.consume_front("b")) ||
      modifier.getAsInteger(10, width) || !llvm::isPowerOf2_32(width) || width > 128 / lanes)
    return std::nullopt;
  return Type{static_cast<uint8_t>(width * lanes), isSigned, isFloat};
}

std::string Step::mnemonic() const {
  return statement.modifiers.empty() ? statement.name
                                     : statement.name + "." + llvm::join(statement.modifiers, ".");
}

bool Step::has(llvm::StringRef modifier) const { return llvm::is_contained(statement.modifiers, modifier); }

uint8_t Step::spaceFlag() const {
  return choice({"shared", "shared::cta", "shared::cluster"}) ? model::kSharedSpace : 0;
}

std::optional<unsigned> Step::choice(std::initializer_list<llvm::StringRef> choices) const {
  for (const auto [position, modifier] : llvm::enumerate(choices))
    if (has(modifier))
      return position;
  return std::nullopt;
}

Type Step::type(unsigned position) const {
  for (const std::string &modifier : statement.modifiers)
    if (const std::optional<Type> type = typeNamed(modifier); type && position-- == 0)
      return *type;
  return {};
}

model::Ordering Step::ordering(model::Ordering otherwise) const {
  const auto position = choice({"weak", "relaxed", "acquire", "release", "acq_rel"});
  return position ? static_cast<model::Ordering>(*position) : otherwise;
}

model::Scope Step::scope(model::Scope otherwise) const {
  const auto position = choice({"cta", "cluster", "gpu", "sys"});
  return position ? static_cast<model::Scope>(*position) : otherwise;
}

Value Step::reject(unsigned width) {
  isMalformed = true;
  return emitter.undefined(width == 0 ? 32 : width);
}

const Operand &Step::operand(size_t index) {
  static const Operand kMissing;
  return index < statement.operands.size() ? statement.operands[index] : kMissing;
}

llvm::ArrayRef<Operand> Step::elements(size_t index) {
  const Operand &whole = operand(index);
  const bool isPair = index == 0 && whole.kind == Operand::Kind::Binary && whole.name == "|";
  if (whole.kind == Operand::Kind::Vector || isPair)
    return whole.parts;
  return whole;
}

llvm::AllocaInst *Step::find(llvm::StringRef name) const {
  for (const auto &scope : llvm::reverse(scopes))
    if (llvm::AllocaInst *found = scope.lookup(name))
      return found;
  return nullptr;
}

Value Step::evaluate(const Operand &expression, unsigned width) {
  Value first = read(expression.parts[0], width);
  if (expression.kind == Operand::Kind::Unary) {
    if (expression.name == "-")
      return emitter.binary(OpKind::Sub, emitter.constant(Emitter::widthOf(first), 0), first);
    return expression.name == "~" ? emitter.invert(first) : emitter.binary(OpKind::Eq, first, int64_t{0});
  }
  const auto kind = llvm::StringSwitch<OpKind>(expression.name)
                        .Case("+", OpKind::Add)
                        .Case("-", OpKind::Sub)
                        .Case("*", OpKind::Mul)
                        .Case("/", OpKind::SDiv)
                        .Case("<<", OpKind::Shl)
                        .Case(">>", OpKind::AShr)
                        .Case("&", OpKind::And)
                        .Case("|", OpKind::Or)
                        .Default(OpKind::Xor);
  return emitter.binary(kind, first, read(expression.parts[1], Emitter::widthOf(first)));
}

Value Step::read(const Operand &source, unsigned width) {
  Value value = nullptr;
  if (source.kind == Operand::Kind::Number)
    value = emitter.constant(width == 0 ? 64 : width, source.value);
  else if (source.kind == Operand::Kind::Unary || source.kind == Operand::Kind::Binary)
    value = evaluate(source, width);
  else if (source.kind != Operand::Kind::Name)
    value = source.parts.size() == 1 ? read(source.parts[0], width) : nullptr;
  else if (llvm::AllocaInst *variable = find(source.name))
    value = emitter.get(variable);
  else
    value = readSpecial(emitter, source.name);
  if (value == nullptr)
    return reject(width);
  return width == 0 ? value : emitter.resize(value, width);
}

llvm::SmallVector<Value, 8> Step::inputsFrom(size_t first) {
  llvm::SmallVector<Value, 8> inputs;
  const auto collect = [&](const auto &self, const Operand &source) -> void {
    if (source.kind != Operand::Kind::Vector && source.kind != Operand::Kind::Address) {
      inputs.push_back(read(source, 0));
      return;
    }
    for (const Operand &part : source.parts)
      self(self, part);
  };
  for (size_t index = first; index < operandCount(); ++index)
    collect(collect, operand(index));
  return inputs;
}

Value Step::address(size_t index) {
  const Operand &whole = operand(index);
  Value value = read(whole.kind == Operand::Kind::Address ? whole.parts[0] : whole, 0);
  return Emitter::widthOf(value) == 32 ? value : emitter.resize(value, 64);
}

unsigned Step::widthOf(const Operand &destination) {
  llvm::AllocaInst *variable = find(destination.name);
  return variable != nullptr ? Emitter::widthOf(variable) : 32;
}

void Step::write(const Operand &destination, Value value, bool isSigned) {
  if (llvm::AllocaInst *variable = find(destination.name))
    emitter.set(variable, emitter.resize(value, Emitter::widthOf(variable), isSigned));
  else if (destination.name != "_")
    isMalformed = true;
}

void Step::out(Value value, llvm::function_ref<Value()> second) {
  const llvm::ArrayRef<Operand> destinations = elements(0);
  if (destinations.size() > (second ? 2 : 1))
    isMalformed = true;
  else if (destinations.size() == 2)
    write(destinations[1], second());
  write(destinations[0], value, type().isSigned);
}

void Step::outOpaque(llvm::ArrayRef<Value> inputs, uint8_t flags) {
  const std::string name = mnemonic();
  for (const auto [index, destination] : llvm::enumerate(elements(0))) {
    const unsigned width = widthOf(destination);
    write(destination,
          emitter.opaque(name, index, width, inputs, width == 1 ? flags & ~model::kFloat : flags));
  }
}

} // namespace warpcheck::ptx
