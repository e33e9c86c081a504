#include "analyzer/model/LaunchFacts.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::model {

using smt::Term;

LaunchFacts::LaunchFacts(const Launch &launch, smt::Terms &terms, SymbolFor symbolFor)
    : launch(launch), terms(terms), copy(terms, false) {
  if (!symbolFor)
    return;
  std::vector<Term> roots = launch.conditions;
  roots.push_back(launch.dynamicSharedBytes);
  llvm::append_range(roots, launch.grid);
  llvm::append_range(roots, launch.block);
  for (const Launch::Argument &argument : launch.arguments)
    roots.push_back(argument.value);
  smt::walk(roots, [&](const smt::Node &node) {
    if (node.kind == smt::Kind::Symbol)
      copy.replace(&node, symbolFor(node));
    return node.kind != smt::Kind::Symbol;
  });
}

std::vector<Term> LaunchFacts::fixBlock(const Shape &shape) {
  std::vector<Term> matches;
  fix.emplace(terms, true);
  for (size_t axis = 0; axis < 3; ++axis) {
    const Term size = copy(launch.block[axis]);
    if (size.isConstant() || !size.range().contains(shape[axis]))
      continue;
    matches.push_back(terms.eq(size, Term::constant(shape[axis])));
    const int64_t value = shape[axis] - size.offset;
    if (const auto addends = smt::addendsOf(size); addends.size() == 1)
      fix->replace(addends[0].base, Term::constant(value / addends[0].offset));
    else
      fix->replace(size.base, Term::constant(value));
  }
  return matches;
}

std::vector<Term> LaunchFacts::readAll(llvm::ArrayRef<Term> given) {
  std::vector<Term> all;
  all.reserve(given.size());
  for (const Term term : given)
    all.push_back(read(term));
  return all;
}

Term LaunchFacts::read(Term term) { return fix ? (*fix)(copy(term)) : copy(term); }

std::array<Term, 3> LaunchFacts::read(const std::array<Term, 3> &axes) {
  return {read(axes[0]), read(axes[1]), read(axes[2])};
}

std::array<Term, 3> anyGrid(smt::Terms &terms) {
  std::array<Term, 3> grid;
  for (size_t axis = 0; axis < 3; ++axis)
    grid[axis] = terms.symbol(withAxis("gridDim", axis), {1, kLargestGrid[axis]});
  return grid;
}

} // namespace warpcheck::model
