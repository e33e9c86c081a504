#include "analyzer/publication/Addresses.h"

#include "analyzer/model/Induction.h"
#include "analyzer/smt/Term.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace warpcheck::publication {
namespace {

using namespace model;

constexpr unsigned kMaxDepth = 64;
/// Further than a block reaches for a neighbour's element.
constexpr uint64_t kFarBytes = 128;
// The first words of keys that stand for no operation.
constexpr int64_t kUnique = -1;
constexpr int64_t kIterations = -2;
constexpr int64_t kPending = -3;

void addScaled(Address &sum, const Address &addend, int64_t factor) {
  sum.offset = smt::wrappingAdd(sum.offset, smt::wrappingMul(addend.offset, factor));
  const auto add = [&](Number term, int64_t coefficient) {
    int64_t &total = sum.terms[term];
    total = smt::wrappingAdd(total, smt::wrappingMul(coefficient, factor));
    if (total == 0)
      sum.terms.erase(term);
  };
  for (const auto &[term, coefficient] : addend.terms)
    add(term, coefficient);
  if (addend.root != kNone && sum.root == kNone && factor == 1)
    sum.root = addend.root;
  else if (addend.root != kNone)
    add(addend.root, 1);
}

bool isConstant(const Address &address) { return address.root == kNone && address.terms.empty(); }

uint64_t magnitude(int64_t value) { return value < 0 ? -static_cast<uint64_t>(value) : value; }

uint64_t strideOf(const Address &address) {
  uint64_t stride = 0;
  for (const int64_t coefficient : llvm::make_second_range(address.terms))
    stride = std::gcd(stride, magnitude(coefficient));
  return stride;
}

/// A fixed place ahead of where an array starts, such as an earlier field of its struct. Indices count from
/// 0.
bool liesBefore(const Region &fixed, const Address &array) {
  return fixed.address.terms.empty() && fixed.address.offset <= smt::wrappingSub(array.offset, fixed.size) &&
         llvm::all_of(array.terms, [](const auto &term) { return term.second > 0; });
}

uint8_t ownDependence(const Op &op) {
  if (op.kind == OpKind::Atomic)
    return kOnTicket;
  if (op.kind == OpKind::Elect)
    return kOnThread;
  if (op.kind != OpKind::Special)
    return 0;
  switch (xOf(op.as<Special>())) {
  case Special::ThreadX:
  case Special::Lane:
  case Special::Warp: return kOnThread;
  case Special::GridDimX: return kOnGridSize;
  case Special::BlockX:
  case Special::ClusterX: return 1 << axisOf(op.as<Special>());
  default: return 0;
  }
}

} // namespace

Addresses::Addresses(const Kernel &kernel) : kernel(kernel), numbers(kernel.ops.size(), kNone) {
  for (OpId id = 0; id < kernel.ops.size(); ++id)
    if (kernel.ops[id].block == kNone)
      number(id);
  for (const Block &block : kernel.blocks)
    for (const OpId id : block.ops)
      number(id);
  decomposed.clear(); // counters were decomposed before their steps had numbers
}

Number Addresses::intern(std::vector<int64_t> key, uint8_t dependence, OpId example) const {
  const auto [entry, isNew] = known.try_emplace(std::move(key), dependences.size());
  if (isNew) {
    dependences.push_back(dependence);
    examples.push_back(example);
  }
  return entry->second;
}

void Addresses::number(OpId id) {
  const Op &op = kernel.ops[id];
  if (op.kind == OpKind::Phi && op.operands.size() == 1) {
    numbers[id] = numbers[op.operands.front()];
    return;
  }
  uint8_t dependence = ownDependence(op);
  axesRead |= dependence & kOnBlockAxes;
  std::vector<int64_t> key{static_cast<int64_t>(op.kind), op.mode, op.width, op.immediate};
  for (const OpId operand : op.operands)
    if (numbers[operand] != kNone) {
      key.push_back(numbers[operand]);
      dependence |= dependenceOf(operand);
    }
  const bool isPlainLoad = op.kind == OpKind::Load && !op.isStrong();
  if (op.kind == OpKind::Load)
    if (const Number root = of(op.address()).root; root != kNone)
      if (const Op &base = kernel.ops[examples[root]];
          base.kind == OpKind::ObjectAddress && kernel.objects[base.immediate].space == Space::Shared)
        dependence |= kOnTicket;
  if (op.kind == OpKind::Phi || (!op.is(kPure) && !isPlainLoad)) {
    key = {kUnique, id};
    dependence |= kOnIteration;
  }
  numbers[id] = intern(std::move(key), dependence, id);
}

Address Addresses::leaf(OpId id) const {
  if (numbers[id] == kNone) // further down a loop that is still being numbered
    return {.terms = {{intern({kPending, id}, kOnIteration, id), 1}}};
  if (kernel.ops[id].has(kPointer))
    return {.root = numbers[id]};
  return {.terms = {{numbers[id], 1}}};
}

/// A counter is its start plus some number of steps, so that two loops over the same range agree.
Address Addresses::decomposePhi(OpId id, unsigned depth) const {
  const Op &op = kernel.ops[id];
  const std::optional<Induction> induction =
      inductionOf(kernel, id, [&](OpId load) { return !kernel.ops[load].isStrong(); });
  if (induction &&
      llvm::all_of(induction->step, [&](const auto &addend) { return numbers[addend.first] != kNone; })) {
    Address step;
    for (const auto &[addend, coefficient] : induction->step)
      addScaled(step, decompose(addend, depth), coefficient);
    Address sum = decompose(induction->start, depth);
    if (step.offset != 0)
      step.terms[kNone] = step.offset;
    for (const auto &[term, coefficient] : step.terms)
      addScaled(sum, {.terms = {{intern({kIterations, term}, kOnIteration, id), coefficient}}}, 1);
    return sum;
  }
  Address result = leaf(id);
  if (!op.has(kPointer))
    return result;
  // Somewhere in one allocation, if all alternatives are.
  decomposed[id] = result;
  llvm::SmallVector<Number, 2> roots;
  for (const OpId operand : llvm::drop_begin(op.operands, op.kind == OpKind::Select ? 1 : 0))
    if (const Number root = decompose(operand, depth).root;
        root != kNone && root != result.root && !llvm::is_contained(roots, root))
      roots.push_back(root);
  return roots.size() == 1 && result.root != kNone ? Address{.root = roots[0], .terms = {{result.root, 1}}}
                                                   : result;
}

Address Addresses::decompose(OpId id, unsigned depth) const {
  if (const auto found = decomposed.find(id); found != decomposed.end())
    return found->second;
  const Op &op = kernel.ops[id];
  if (op.kind == OpKind::Constant)
    return {.offset = op.immediate};
  if (++depth > kMaxDepth || numbers[id] == kNone)
    return leaf(id);
  const auto operand = [&](size_t index) { return decompose(op.operands[index], depth); };
  Address result;
  switch (op.kind) {
  case OpKind::ZExt:
  case OpKind::SExt:
  case OpKind::Trunc: return operand(0);
  case OpKind::Add:
  case OpKind::Sub:
  case OpKind::PointerAdd:
    result = operand(0);
    addScaled(result, operand(1),
              op.kind == OpKind::PointerAdd ? op.immediate
              : op.kind == OpKind::Add      ? 1
                                            : -1);
    break;
  case OpKind::Mul:
  case OpKind::Shl:
    if (const Address a = operand(0), b = operand(1); isConstant(b))
      addScaled(result, a,
                op.kind == OpKind::Mul ? b.offset : static_cast<int64_t>(uint64_t{1} << (b.offset & 63)));
    else if (isConstant(a) && op.kind == OpKind::Mul)
      addScaled(result, b, a.offset);
    else
      result = leaf(id);
    break;
  case OpKind::Phi:
  case OpKind::Select: result = op.operands.size() == 1 ? operand(0) : decomposePhi(id, depth); break;
  default: result = leaf(id);
  }
  return decomposed[id] = result;
}

Address Addresses::of(OpId pointer) const { return decompose(pointer, 0); }

std::map<Number, int64_t> Addresses::blockTerms(const Address &address) const {
  std::map<Number, int64_t> terms = address.terms;
  if (address.root != kNone)
    terms[address.root] = smt::kMax;
  std::erase_if(
      terms, [&](const auto &term) { return (dependences[term.first] & (kOnBlockAxes | kOnTicket)) == 0; });
  return terms;
}

bool Addresses::followSameBlock(const Address &a, const Address &b) const {
  const auto first = blockTerms(a);
  return !first.empty() && llvm::equal(llvm::make_first_range(first), llvm::make_first_range(blockTerms(b)));
}

bool Addresses::inOwnBlock(const Address &a, const Address &b) const {
  const auto terms = blockTerms(a);
  uint8_t dependence = 0;
  for (const auto &[term, coefficient] : terms) {
    dependence |= dependences[term];
    if (magnitude(smt::wrappingSub(a.offset, b.offset)) >= magnitude(coefficient))
      return false;
  }
  const bool namesBlock = (dependence & kOnTicket) != 0 || (axesRead & ~dependence) == 0;
  return !terms.empty() && namesBlock && terms == blockTerms(b);
}

bool Addresses::areFarApart(const Address &a, const Address &b) const {
  const auto fixedTerms = [&](std::map<Number, int64_t> terms) {
    std::erase_if(terms, [&](const auto &term) { return (dependences[term.first] & ~kOnGridSize) != 0; });
    return terms;
  };
  return magnitude(smt::wrappingSub(a.offset, b.offset)) >= kFarBytes ||
         fixedTerms(a.terms) != fixedTerms(b.terms);
}

std::string Addresses::nameOf(const Address &address) const {
  if (address.root == kNone)
    return {};
  const OpId id = examples[address.root];
  const Op &root = kernel.ops[id];
  if (root.kind == OpKind::Argument)
    return kernel.parameters[root.immediate].name;
  if (root.kind == OpKind::ObjectAddress)
    return kernel.objects[root.immediate].name;
  if (root.kind == OpKind::Load) {
    const Address source = of(root.address());
    const std::string holder = nameOf(source);
    for (const Parameter &parameter : kernel.parameters)
      for (const Parameter::Field &field : parameter.fields)
        if (parameter.name == holder && std::cmp_equal(field.offset, source.offset))
          return field.name;
  }
  const auto named = std::ranges::find(kernel.valueNames, id, &std::pair<OpId, std::string>::first);
  return named == kernel.valueNames.end() ? "" : named->second;
}

bool mayOverlap(const Region &a, const Region &b) {
  if (a.address.root != b.address.root || (a.address.root == kNone && a.address.terms != b.address.terms))
    return false;
  if (liesBefore(a, b.address) || liesBefore(b, a.address))
    return false;
  const int64_t distance = smt::wrappingSub(b.address.offset, a.address.offset);
  const auto stride = static_cast<int64_t>(std::gcd(strideOf(a.address), strideOf(b.address)));
  if (a.address.root == kNone || stride <= 0)
    return -b.size < distance && distance < a.size;
  const int64_t phase = distance % stride + (distance % stride < 0 ? stride : 0);
  return phase < a.size || stride - phase < b.size;
}

} // namespace warpcheck::publication
