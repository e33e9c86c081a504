#include "analyzer/smt/Program.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::smt {

Program::Program(llvm::ArrayRef<Term> constraints) : constraints(constraints) {
  std::vector<const Node *> nodes;
  walk(constraints, [&](const Node &node) {
    nodes.push_back(&node);
    return !node.isVariable();
  });
  std::ranges::sort(nodes, {}, &Node::id);
  NodeMap<uint32_t> positions;
  const auto operandFor = [&](Term term) {
    return Operand{term.isConstant() ? 0 : *positions.find(*term.base), term.offset};
  };
  cells.resize(nodes.size() + 1);
  for (uint32_t position = 1; position < size(); ++position) {
    Cell &cell = cells[position];
    cell.node = nodes[position - 1];
    positions.set(*cell.node, position);
    if (cell.node->isVariable()) {
      variableCells.push_back(position);
      continue;
    }
    for (const Term operand : cell.node->operands)
      cells[cell.operands.emplace_back(operandFor(operand)).cell].users.push_back(position);
  }
  llvm::append_range(rootCells, llvm::map_range(constraints, operandFor));
}

bool Program::adopt(llvm::function_ref<int64_t(uint32_t)> valueOf, Assignment &assignment) const {
  Assignment solution = assignment;
  for (const uint32_t cell : variables())
    if (const Node &node = nodeOf(cell); node.kind != Kind::Load)
      solution.variables[&node] = valueOf(cell);
  for (const uint32_t cell : variables())
    if (const Node &node = nodeOf(cell); node.kind == Kind::Load) {
      const int64_t address = Evaluator(solution)(node.operands[0]);
      solution.cells[{node.value, address}] = valueOf(cell);
    }
  if (Evaluator value(solution); llvm::any_of(constraints, [&](Term part) { return value(part) == 0; }))
    return false;
  assignment = std::move(solution);
  return true;
}

} // namespace warpcheck::smt
