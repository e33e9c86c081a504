#pragma once

#include "analyzer/smt/Assignment.h"

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace warpcheck::smt {

/// Constraints as a flat list of cells, for searches that go over them many times. A cell's operands come
/// before it. Cell 0 has no node: it is the base of constants. Every load is a variable of its own.
class Program {
public:
  struct Operand {
    uint32_t cell;
    int64_t offset; ///< in a sum, the coefficient
  };

  explicit Program(llvm::ArrayRef<Term> constraints);

  uint32_t size() const { return cells.size(); }
  const Node &nodeOf(uint32_t cell) const { return *cells[cell].node; }
  llvm::ArrayRef<Operand> operandsOf(uint32_t cell) const { return cells[cell].operands; }
  llvm::ArrayRef<uint32_t> usersOf(uint32_t cell) const { return cells[cell].users; }
  llvm::ArrayRef<Operand> roots() const { return rootCells; }
  llvm::ArrayRef<uint32_t> variables() const { return variableCells; }

  /// Puts the variables' values into `assignment` if that makes it a solution. Two loads may read one place.
  bool adopt(llvm::function_ref<int64_t(uint32_t cell)> valueOf, Assignment &assignment) const;

private:
  struct Cell {
    const Node *node = nullptr;
    llvm::SmallVector<Operand, 2> operands;
    llvm::SmallVector<uint32_t, 4> users;
  };

  llvm::ArrayRef<Term> constraints;
  std::vector<Cell> cells;
  std::vector<Operand> rootCells;
  std::vector<uint32_t> variableCells;
};

} // namespace warpcheck::smt
