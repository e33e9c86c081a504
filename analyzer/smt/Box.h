#pragma once

#include "analyzer/smt/Program.h"

#include <llvm/ADT/BitVector.h>

namespace warpcheck::smt {

/// An interval for each cell of a program. Every operation narrows its result from its operands, and its
/// operands from its result. No solution is ever cut off, so an empty interval shows that there is none.
class Box {
public:
  explicit Box(const Program &program);

  Range rangeOf(uint32_t cell) const { return ranges[cell]; }
  bool isEmpty() const { return isRefuted; }
  /// Keeps the solutions in which the cell lies in `range`. False if the box is then empty.
  bool restrict(uint32_t cell, Range range);

  /// Take a mark only of a box that is not empty.
  size_t mark() const { return trail.size(); }
  void undoTo(size_t mark);

  uint64_t revisions = 0;

private:
  using Operand = Program::Operand;

  Range rangeOf(Operand operand) const;
  void narrow(Operand operand, Range range);
  void exclude(Operand operand, int64_t value);
  void require(Operand operand, bool truth);
  std::optional<bool> truthOf(Operand operand) const;

  void propagate();
  void revise(uint32_t cell);
  void reviseSum(Operand sum, llvm::ArrayRef<Operand> addends);
  void reviseProduct(Operand product, Operand a, Operand b);
  void reviseQuotient(Operand quotient, Operand a, Operand b);
  void reviseRemainder(Operand remainder, Operand a, Operand b);
  void reviseExtreme(Operand extreme, Operand a, Operand b, int64_t sign);
  void reviseChoice(Operand choice, Operand condition, Operand then, Operand otherwise);
  void reviseComparison(Operand test, Operand form, const Node &node);
  void reviseConjunction(Operand all, llvm::ArrayRef<Operand> parts);
  void reviseBits(Operand result, Operand a, Operand b, const Node &node);

  const Program &program;
  std::vector<Range> ranges;
  std::vector<std::pair<uint32_t, Range>> trail;
  llvm::BitVector stale;
  bool isRefuted = false;
  bool hasLostABit = false; ///< some interval, in this sweep
};

} // namespace warpcheck::smt
