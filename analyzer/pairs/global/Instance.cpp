#include "analyzer/pairs/global/Instance.h"

#include "analyzer/smt/Variables.h"

namespace warpcheck::pairs {
namespace {

/// A multiple of any size that a stride in bytes is divided by.
constexpr int64_t kStrideUnit = 1 << 13;

Term strideNumber(size_t number) { return Term::constant(kStrideUnit * static_cast<int64_t>(number + 1)); }

} // namespace

Instance::Instance(TwoThreads &threads, const Buffers &buffers, const Samples::Values &values,
                   llvm::ArrayRef<const Node *> strides, llvm::ArrayRef<uint32_t> loops)
    : threads(threads), buffers(buffers), strides(strides) {
  for (const auto &[variable, value] : values)
    replacements.emplace_back(variable, Term::constant(value));
  smt::Rewriter sample = rewriter(strides);
  for (unsigned axis = 0; axis < 3; ++axis) {
    split(threads.first.blockId(axis), sample(threads.first.gridSize(axis)));
    split(threads.first.threadId(axis), sample(threads.first.blockSize(axis)));
  }
  for (const uint32_t loop : loops)
    split(threads.first.counter(loop), Term::constant(smt::kMax));
  usual.emplace(rewriter(strides));
}

void Instance::split(Term index, Term limit) {
  if (index.isConstant())
    return;
  smt::Terms &terms = threads.terms;
  const int64_t last = std::max<int64_t>(std::min(index.range().hi, limit.range().hi - 1), 0);
  const Term own = last == 0 ? Term{} : terms.symbol(index.base->name, {0, last});
  // A number that is 0 or 1 may stand for a truth value, which a sum cannot.
  const Term other = last == 0               ? Term{}
                     : index.range().hi == 1 ? terms.symbol(index.base->name, {0, 1})
                                             : terms.add(own, terms.symbol("distance", {-last, last}));
  replacements.emplace_back(index.base, own);
  replacements.emplace_back(threads.second(index).base, other);
  facts.push_back(terms.inRange(other, {0, last}));
}

smt::Rewriter Instance::rewriter(llvm::ArrayRef<const Node *> fixedStrides, const Node *changed) const {
  smt::Rewriter result(threads.terms, true);
  buffers.place(result);
  for (const auto &[variable, value] : replacements)
    result.replace(variable, value);
  for (const auto [index, stride] : llvm::enumerate(fixedStrides))
    result.replace(stride, strideNumber(stride == changed ? fixedStrides.size() : index));
  return result;
}

smt::Rewriter Instance::varying(const Node *stride) const { return rewriter(strides, stride); }

Term Instance::closed(Term term) {
  term = (*this)(term);
  smt::Rewriter rest(threads.terms, true);
  for (const auto [index, variable] : llvm::enumerate(smt::variablesOf(term)))
    if ((variable->traits & (smt::kArgument | smt::kGlobalPointer)) != 0 && variable->range.hi > 1)
      rest.replace(variable, Term::constant(std::min(strideNumber(index).offset, variable->range.hi)));
  return rest(term);
}

} // namespace warpcheck::pairs
