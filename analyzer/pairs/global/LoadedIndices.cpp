#include "analyzer/pairs/global/LoadedIndices.h"

#include "analyzer/smt/Variables.h"

namespace warpcheck::pairs {
namespace {

/// Any further loads are as free as if they were of different buffers.
constexpr size_t kMostLoadsRelated = 12;

std::vector<const Node *> loadedIn(TwoThreads &threads, Term address) {
  std::vector<const Node *> variables = smt::variablesOf(address);
  std::erase_if(variables, [&](const Node *variable) { return !threads.isLoaded(variable); });
  return variables;
}

void addCommon(TwoThreads &threads, const Node *index, LoadedIndices &indices) {
  indices.hasUnrelated |= index->kind != smt::Kind::Opaque;
  if (index->kind != smt::Kind::Opaque || llvm::is_contained(indices.common, index))
    return;
  indices.common.push_back(index);
  for (const Node *inner : loadedIn(threads, index->operands[0]))
    addCommon(threads, inner, indices);
}

const Node *bufferOf(const Node *load) {
  for (const Node *variable : smt::magnitudesOf(load->operands[0]))
    if ((variable->traits & smt::kGlobalPointer) != 0 ||
        (variable->kind == smt::Kind::Opaque && variable->operands.empty()))
      return variable;
  return nullptr;
}

} // namespace

LoadedIndices matchLoadedIndices(TwoThreads &threads, const Buffers &buffers, const Access &a,
                                 const Access &b) {
  LoadedIndices result;
  const std::array indices{loadedIn(threads, a.address), loadedIn(threads, b.address)};

  for (const auto [side, access] : llvm::enumerate(std::array{&a, &b})) {
    const bool takesLabels = indices[1 - side].size() < indices[side].size() &&
                             (access->kind == Access::Kind::Atomic ||
                              (access->kind == Access::Kind::Read && threads.isSameInBlock(access->address)));
    for (const Node *index : indices[side])
      if (llvm::is_contained(indices[1 - side], index))
        addCommon(threads, index, result);
      else if (takesLabels && !buffers.has(index))
        result.labels.push_back(index);
      else
        result.hasUnrelated = true;
  }
  return result;
}

std::vector<Term> consistencyOfLoads(smt::Terms &terms, llvm::ArrayRef<Term> roots) {
  std::vector<const Node *> loads;
  smt::walk(roots, [&](const Node &node) {
    if (node.kind == smt::Kind::Opaque && node.operands.size() == 1 && loads.size() < kMostLoadsRelated)
      loads.push_back(&node);
    return true;
  });
  std::vector<Term> facts;
  for (const auto [index, one] : llvm::enumerate(loads))
    for (const Node *other : llvm::drop_begin(loads, index + 1))
      if (one->value == other->value && bufferOf(one) == bufferOf(other))
        facts.push_back(
            terms.either(terms.ne(one->operands[0], other->operands[0]), terms.eq({one, 0}, {other, 0})));
  return facts;
}

} // namespace warpcheck::pairs
