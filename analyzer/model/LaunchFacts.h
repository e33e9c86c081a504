#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/smt/Terms.h"

namespace warpcheck::model {

/// A launch in the terms of one analysis. Each analysis has a factory of its own, so the host's symbols are
/// made anew there, once, and all that is read from here stays correlated.
class LaunchFacts {
public:
  using Term = smt::Term;
  /// The symbol that stands for one of the host's.
  using SymbolFor = llvm::function_ref<Term(const smt::Node &)>;

  /// With no `symbolFor`, the host's symbols are copied as they are.
  LaunchFacts(const Launch &launch, smt::Terms &terms, SymbolFor symbolFor = {});

  /// From here on, whatever the host computed from the block's size is a constant too. Gives the conditions
  /// under which the launch has this shape.
  std::vector<Term> fixBlock(const Shape &shape);

  std::vector<Term> conditions() { return readAll(launch.conditions); }
  std::vector<Term> sizesFit() { return readAll(launch.sizesFit); }
  std::array<Term, 3> grid() { return read(launch.grid); }
  std::array<Term, 3> block() { return read(launch.block); }
  Term dynamicSharedBytes() { return read(launch.dynamicSharedBytes); }
  Term valueOf(const Launch::Argument &argument) { return read(argument.value); }
  Term valueOf(const Launch::NarrowCount &count) { return read(count.value); }

private:
  Term read(Term term);
  std::vector<Term> readAll(llvm::ArrayRef<Term> given);
  std::array<Term, 3> read(const std::array<Term, 3> &axes);

  const Launch &launch;
  smt::Terms &terms;
  smt::Rewriter copy;
  std::optional<smt::Rewriter> fix;
};

/// A free `gridDim.x`, `.y` and `.z`, for a kernel with no launch in sight.
std::array<smt::Term, 3> anyGrid(smt::Terms &terms);

/// "blockIdx.y" for ("blockIdx", 1).
inline std::string withAxis(const char *name, size_t axis) { return name + std::string{'.', "xyz"[axis]}; }

} // namespace warpcheck::model
