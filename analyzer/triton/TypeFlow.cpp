#include "analyzer/triton/TypeFlow.h"

#include "analyzer/model/Operands.h"
#include "analyzer/model/Source.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <numeric>

namespace warpcheck::triton {

using llvm::BitVector;
using llvm::StringRef;
using model::kNone;
using model::Op;
using model::OpId;
using model::OpKind;
using Kind = Use::Kind;

namespace {

/// Adding less than this wraps only an index that is about to wrap anyway.
constexpr int64_t kSmallAddend = 1 << 16;
/// A shift by more takes the high bits of a hash, and does not count packed elements.
constexpr int64_t kLargestPackingShift = 8;

bool isOneOf(StringRef name, std::initializer_list<StringRef> names) {
  return llvm::is_contained(names, name);
}

bool isProduct(const Use &use) {
  return use.kind == Kind::Arithmetic && (use.name == "*" || use.name == "<<");
}

/// One wide operand makes it wide. Any other use is wide only if all its operands are.
bool promotes(const Use &use) { return use.kind == Kind::Arithmetic || use.kind == Kind::Counter; }

bool hasOwnType(const Use &use) { return use.kind == Kind::Conversion || use.operands.empty(); }

bool givesNumber(const Use &use) { return use.kind != Kind::Comparison; }

/// Whether a large operand makes a large result.
bool keepsMagnitude(const Use &use) {
  return use.kind == Kind::Arithmetic ? isRingOperator(use.name) || isOneOf(use.name, {"min", "max", "where"})
                                      : use.kind != Kind::Comparison;
}

bool anyIn(llvm::ArrayRef<UseId> uses, const BitVector &set) {
  return llvm::any_of(uses, [&](UseId use) { return set[use]; });
}

bool allIn(llvm::ArrayRef<UseId> uses, const BitVector &set) {
  return llvm::all_of(uses, [&](UseId use) { return set[use]; });
}

bool isCast(const Use &use, const Casts &casts) {
  if (use.kind == Kind::Conversion)
    return casts.retyped.contains(use.node);
  const Place place = placeOf(use);
  return place.node && llvm::is_contained(casts.widened, place);
}

bool isRestored(const Use &use, const Casts &casts) {
  return use.kind == Kind::Expression && casts.restored.contains(use.node);
}

/// Whether an identifier reads a variable, unlike a target, a keyword or an attribute.
bool isReading(Node name) {
  Node parent = name.parent();
  for (; parent.isSequence(); parent = parent.parent())
    name = parent;
  if (parent.is("assignment") || parent.is("for_statement"))
    return parent["left"] != name;
  return parent["attribute"] != name && parent["name"] != name;
}

} // namespace

bool isRingOperator(StringRef symbol) { return isOneOf(symbol, {"+", "-", "*", "<<"}); }

TypeFlow::TypeFlow(const Lowered &lowered, const std::set<Node> &read,
                   llvm::ArrayRef<report::Culprit> culprits)
    : lowered(lowered), uses(lowered.uses), flow(lowered.kernel), users(uses.size()) {
  for (const auto [id, use] : llvm::enumerate(uses))
    for (const UseId operand : use.operands)
      users[operand].push_back(id);
  narrowBefore = narrowUnder({});
  findGoals(culprits);
  findWrapping();
  findUnread(read);
  findPlainAndOpen();
}

const Op *TypeFlow::opOf(UseId use) const {
  return uses[use].op != kNone ? &lowered.kernel.ops[uses[use].op] : nullptr;
}

bool TypeFlow::isTile(UseId use) const {
  const Op *op = opOf(use);
  return op != nullptr && (op->isSpecial(model::Special::Lane) ||
                           (op->kind == OpKind::Argument && lowered.kernel.parameters[op->immediate].isTile));
}

bool TypeFlow::grows(UseId use) const {
  return uses[use].op != kNone && flow.has(uses[use].op, ranges::kGrowing);
}

/// `holds` may look at the operands' membership, and must not turn false as the set grows.
BitVector TypeFlow::leastSet(Rule holds) const {
  BitVector set(uses.size());
  std::vector<UseId> pending(uses.size());
  std::iota(pending.rbegin(), pending.rend(), 0);
  while (!pending.empty()) {
    const UseId id = pending.back();
    pending.pop_back();
    if (!set[id] && holds(id, set)) {
      set.set(id);
      llvm::append_range(pending, users[id]);
    }
  }
  return set;
}

BitVector TypeFlow::leadingTo(BitVector ends, llvm::function_ref<bool(const Use &)> passes) const {
  std::vector<UseId> pending(ends.set_bits_begin(), ends.set_bits_end());
  while (!pending.empty()) {
    const Use &use = uses[pending.back()];
    pending.pop_back();
    for (const UseId operand : use.operands) {
      if (!ends[operand] && passes(use)) {
        ends.set(operand);
        pending.push_back(operand);
      }
    }
  }
  return ends;
}

BitVector TypeFlow::usesOfKind(Kind kind) const {
  return leastSet([&](UseId id, const BitVector &) { return uses[id].kind == kind; });
}

BitVector TypeFlow::narrowUnder(const Casts &casts) const {
  return leastSet([&](UseId id, const BitVector &narrow) {
    const Use &use = uses[id];
    if (isCast(use, casts) || isRestored(use, casts))
      return isRestored(use, casts);
    if (hasOwnType(use))
      return opOf(id) == nullptr || opOf(id)->width < 64;
    return promotes(use) ? allIn(use.operands, narrow) : anyIn(use.operands, narrow);
  });
}

TypeFlow::Effect TypeFlow::effectOf(const Casts &casts) const {
  return {narrowUnder(casts), leastSet([&](UseId id, const BitVector &changed) {
            const Use &use = uses[id];
            return narrowBefore[id] && !isRestored(use, casts) &&
                   (isCast(use, casts) || (!hasOwnType(use) && anyIn(use.operands, changed)));
          })};
}

std::optional<TypeFlow::Harm> TypeFlow::harmTo(UseId use, const Effect &effect) const {
  const Kind kind = uses[use].kind;
  if (!effect.changed[use])
    return std::nullopt;
  if (kind == Kind::Position)
    return Harm::Position;
  if (kind == Kind::Join && effect.narrow[use])
    return Harm::Mismatch;
  if (uses[use].isObserved || mayWrapOnPurpose[use])
    return Harm::Changes;
  return unread[use] ? std::optional(Harm::Unknown) : std::nullopt;
}

std::set<OpId> TypeFlow::blamedOperations(llvm::ArrayRef<report::Culprit> culprits) const {
  std::set<OpId> blamed;
  for (const auto [id, op] : llvm::enumerate(lowered.kernel.ops)) {
    const bool computes =
        llvm::is_contained({OpKind::Mul, OpKind::Shl, OpKind::Add, OpKind::Sub, OpKind::Trunc}, op.kind);
    if (!computes || op.width > 32 || op.block == kNone)
      continue;
    const report::Location place = model::locationOf(lowered.kernel, op.site);
    if (llvm::any_of(culprits, [&](const report::Culprit &culprit) { return culprit.location == place; }))
      blamed.insert(id);
  }
  return blamed;
}

/// A loop that starts from a blamed offset and strides over the grid takes steps that are as large.
void TypeFlow::addSteps(std::set<OpId> &blamed) const {
  const model::Kernel &kernel = lowered.kernel;
  const auto sums = [&](OpId id) {
    const Op &op = kernel.ops[id];
    return op.is(model::kCasts) ||
           llvm::is_contained({OpKind::Add, OpKind::Sub, OpKind::PointerAdd, OpKind::Phi}, op.kind);
  };
  const auto spansRows = [&](OpId product) {
    bool hasGridSize = false;
    model::walkOperands(kernel, product, [&](OpId id) {
      hasGridSize |= kernel.ops[id].isSpecial(model::Special::GridDimX);
      return !hasGridSize;
    });
    return hasGridSize || llvm::all_of(kernel.ops[product].operands,
                                       [&](OpId factor) { return flow.has(factor, ranges::kExtent); });
  };
  llvm::SetVector<OpId> offsets(blamed.begin(), blamed.end());
  llvm::SetVector<OpId> steps;
  for (size_t next = 0; next < offsets.size(); ++next)
    for (const OpId user : flow.users(offsets[next]))
      if (sums(user) && offsets.insert(user) && flow.isLoopVariable(user))
        steps.insert(kernel.ops[user].operands.back());
  for (size_t next = 0; next < steps.size(); ++next) {
    const OpId id = steps[next];
    const Op &op = kernel.ops[id];
    if (op.kind == OpKind::Mul && op.width == 32 && !flow.has(id, ranges::kGrowing) && spansRows(id))
      blamed.insert(id);
    else if (sums(id) && !flow.isLoopVariable(id))
      steps.insert_range(op.operands);
  }
}

void TypeFlow::findGoals(llvm::ArrayRef<report::Culprit> culprits) {
  std::set<OpId> blamed = blamedOperations(culprits);
  addSteps(blamed);
  const auto isBlamed = [&](UseId id) {
    const Use &use = uses[id];
    if (opOf(id) == nullptr)
      return false;
    // A range is blamed where it steps.
    if (use.kind == Kind::Counter)
      return blamed.contains(opOf(id)->operands.back());
    return blamed.contains(use.op) &&
           use.kind == (opOf(id)->kind == OpKind::Trunc ? Kind::Conversion : Kind::Arithmetic);
  };
  const auto keepsOffset = [&](const Use &use) {
    if (use.kind != Kind::Arithmetic || use.name != ">>")
      return keepsMagnitude(use) || isOneOf(use.name, {"//", "|"});
    const Op *count = opOf(use.operands[1]);
    return count != nullptr && count->kind == OpKind::Constant && count->immediate <= kLargestPackingShift;
  };
  const BitVector addresses = usesOfKind(Kind::Address);
  const BitVector reachesAddress = leadingTo(addresses, givesNumber);
  const BitVector reachesPosition = leadingTo(usesOfKind(Kind::Position), givesNumber);
  const BitVector scaledDown = leadingTo(addresses, keepsOffset);
  inAddress = leadingTo(addresses, keepsMagnitude);
  // What is divided on its way to an address may be a hash, unless it is just a sum around a blamed product.
  BitVector holdsBlamed = leastSet([&](UseId id, const BitVector &holds) {
    if (isBlamed(id))
      return reachesAddress[id];
    return scaledDown[id] && anyIn(uses[id].operands, holds) && (inAddress[id] || !isProduct(uses[id]));
  });
  for (UseId id = 0; id < uses.size(); ++id) {
    const bool cutsOffset = uses[id].kind == Kind::Conversion && opOf(id) != nullptr && opOf(id)->width == 32;
    if (holdsBlamed[id] && (isBlamed(id) || cutsOffset))
      wanted.push_back(id);
    isHashBlamed |= isBlamed(id) && reachesAddress[id] && !scaledDown[id] &&
                    llvm::none_of(uses[id].operands, [&](UseId factor) { return isTile(factor); });
    isPositionBlamed |= isBlamed(id) && reachesPosition[id];
  }
  inAddress |= leadingTo(std::move(holdsBlamed), keepsMagnitude);
}

void TypeFlow::findWrapping() {
  const auto isSmall = [&](UseId id) {
    const Op *op = opOf(id);
    return isTile(id) || (op != nullptr && op->kind == OpKind::Constant && op->immediate > -kSmallAddend &&
                          op->immediate < kSmallAddend);
  };
  std::set<OpId> strides;
  for (const UseId id : inAddress.set_bits())
    if (uses[id].kind == Kind::Arithmetic && uses[id].name == "*")
      for (const UseId factor : uses[id].operands)
        if (opOf(factor) != nullptr && !grows(factor))
          strides.insert(uses[factor].op);
  const BitVector scaled = leastSet([&](UseId id, const BitVector &set) {
    return (isProduct(uses[id]) && grows(id)) || (keepsMagnitude(uses[id]) && anyIn(uses[id].operands, set));
  });
  const BitVector mixes = leastSet([&](UseId id, const BitVector &) {
    return uses[id].kind == Kind::Arithmetic && isOneOf(uses[id].name, {"%", "&", "|", "^", ">>"});
  });
  const BitVector mixed = leadingTo(mixes, givesNumber);
  const BitVector converted = leadingTo(usesOfKind(Kind::Conversion), keepsMagnitude);
  mayWrapOnPurpose = leastSet([&](UseId id, const BitVector &) {
    const Use &use = uses[id];
    if (use.kind != Kind::Arithmetic && use.kind != Kind::Comparison)
      return false;
    if (inAddress[id])
      return false;
    // With 64 bits it would be signed.
    if (use.isUnsigned)
      return true;
    // An index times a tile size or a stride is a place in a tensor, such as the end of a row.
    if (isProduct(use))
      return use.name == "<<" || anyIn(use.operands, scaled) ||
             llvm::none_of(use.operands,
                           [&](UseId factor) { return isTile(factor) || strides.contains(uses[factor].op); });
    // A sum that is only compared is a bound.
    return isRingOperator(use.name) && (mixed[id] || converted[id]) && llvm::none_of(use.operands, isSmall);
  });
}

void TypeFlow::findUnread(const std::set<Node> &read) {
  std::set<std::pair<Node, StringRef>> names;
  for (const Node function : std::set(lowered.functions.begin(), lowered.functions.end())) {
    function["body"].walk([&](Node node) {
      if (node.is("identifier") && !read.contains(node) && isReading(node))
        names.emplace(function, node.text());
      return true;
    });
  }
  unread = leastSet([&](UseId id, const BitVector &) {
    const Use &use = uses[id];
    return (use.kind == Kind::Variable || use.kind == Kind::Parameter) &&
           names.contains({use.node, use.name});
  });
}

void TypeFlow::findPlainAndOpen() {
  plain = leastSet([&](UseId id, const BitVector &set) {
    const Use &use = uses[id];
    if (use.kind == Kind::Counter || use.kind == Kind::Parameter)
      return true;
    if (hasOwnType(use)) {
      const Op *op = opOf(id);
      const bool isTensor = op != nullptr && (op->kind == OpKind::Special || op->kind == OpKind::Load ||
                                              op->kind == OpKind::Atomic || op->kind == OpKind::Phi);
      return use.kind != Kind::Conversion && !isTensor;
    }
    // Python's own min and max give one of their operands.
    return promotes(use) && use.name != "min" && use.name != "max" ? allIn(use.operands, set)
                                                                   : anyIn(use.operands, set);
  });
  openType = leastSet([&](UseId id, const BitVector &set) {
    const Op *op = opOf(id);
    if (!hasOwnType(uses[id]) || op == nullptr)
      return op == nullptr || uses[id].kind == Kind::Choice || anyIn(uses[id].operands, set);
    if (op->kind == OpKind::Argument && uses[id].kind != Kind::Conversion)
      return lowered.kernel.parameters[op->immediate].width != op->width;
    return uses[id].kind != Kind::Conversion && op->kind != OpKind::Special && op->kind != OpKind::Constant;
  });
}

} // namespace warpcheck::triton
