#include "analyzer/simt/judge/Samples.h"

#include "analyzer/smt/Integers.h"

namespace warpcheck::simt {

std::vector<smt::Assignment> samples(const Context &context, const Path &path,
                                     llvm::ArrayRef<const smt::Node *> variables) {
  const int64_t threads = context.scenario.threads();
  std::vector<smt::Assignment> found{path.assignment()};
  // Each size is tried for all arguments at once; the solver moves those that the path does not allow there.
  const std::array<int64_t, 5> sizes{2, 5, (threads * 5 / 8) + 1, threads, (threads * 3) - 7};
  for (const auto [index, size] : llvm::enumerate(sizes)) {
    smt::Assignment trial = path.assignment();
    trial.seed = index;
    for (const smt::Node *variable : variables) {
      if ((variable->traits & smt::kArgument) != 0 && variable->kind == smt::Kind::Symbol)
        trial.variables[variable] = std::clamp(size, variable->range.lo, variable->range.hi);
      else if (variable->traits == smt::kBlockIndex)
        trial.variables[variable] = index == sizes.size() - 1 ? std::min<int64_t>(2, variable->range.hi) : 0;
    }
    if (path.search({}, trial))
      found.push_back(std::move(trial));
  }
  return found;
}

std::vector<smt::Assignment> smallSamples(const Context &context, const Path &path,
                                          llvm::ArrayRef<const smt::Node *> variables) {
  constexpr uint64_t kValues = 3;
  constexpr size_t kArgumentsInFull = 2;
  constexpr uint64_t kCombinations = kValues * kValues;
  llvm::SmallVector<const smt::Node *> arguments;
  llvm::copy_if(variables, std::back_inserter(arguments), [](const smt::Node *variable) {
    return variable->kind == smt::Kind::Symbol && variable->traits == smt::kArgument;
  });
  std::vector<smt::Assignment> found;
  for (uint64_t index = 0; !arguments.empty() && index < (arguments.size() == 1 ? kValues : kCombinations);
       ++index) {
    uint64_t digits = arguments.size() <= kArgumentsInFull ? index : smt::mix(index, 0);
    smt::Assignment trial = path.assignment();
    llvm::SmallVector<Term> chosen;
    for (const smt::Node *argument : arguments) {
      const smt::Range range = argument->range;
      const int64_t value =
          std::clamp<int64_t>(std::max<int64_t>(range.lo, 0) + (digits % kValues), range.lo, range.hi);
      trial.variables[argument] = value;
      chosen.push_back(context.terms.eq({argument, 0}, Term::constant(value)));
      digits /= kValues;
    }
    if (path.search(chosen, trial))
      found.push_back(std::move(trial));
  }
  return found;
}

Specializer::Specializer(smt::Terms &terms, const smt::Assignment &assignment) : rewrite(terms, true) {
  rewrite.replaceSymbols([&assignment](const smt::Node &symbol) {
    return (symbol.traits & smt::kData) == 0 ? std::optional(Term::constant(assignment.valueOf(symbol)))
                                             : std::nullopt;
  });
}

} // namespace warpcheck::simt
