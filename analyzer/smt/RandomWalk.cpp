#include "analyzer/smt/RandomWalk.h"

#include "analyzer/smt/Integers.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warpcheck::smt {
namespace {

constexpr int64_t kLargestLandmark = 1 << 16;

/// The constraints as a flat program, in which a change recomputes only what depends on it.
class Walk {
public:
  Walk(llvm::ArrayRef<Term> constraints, const Assignment &start) {
    std::vector<const Node *> nodes;
    walk(constraints, [&](const Node &node) {
      nodes.push_back(&node);
      return !node.isVariable();
    });
    std::ranges::sort(nodes, {}, &Node::id);
    llvm::DenseMap<const Node *, uint32_t> positions{{nullptr, 0}};
    cells.resize(1); // the base of constants
    values.resize(1);
    Evaluator initial(start);
    for (const Node *node : nodes) {
      positions[node] = cells.size();
      values.push_back(initial({node, 0}));
      addCell(*node, positions);
    }
    for (const Term constraint : constraints)
      roots.push_back({positions.lookup(constraint.base), constraint.offset});
    stale.resize(cells.size());
  }

  bool run(unsigned steps) {
    // Plateaus are wide, so a few changes are tried together now and then.
    for (size_t broken = countBroken(); broken > 0 && steps > 0; --steps) {
      overwritten.clear();
      for (uint64_t moves = random(4) == 0 ? 2 + random(3) : 1; moves > 0; --moves)
        move();
      recompute();
      if (const size_t now = countBroken(); now <= broken || (now == broken + 1 && random(64) == 0))
        broken = now;
      else
        for (const auto &[position, value] : llvm::reverse(overwritten))
          values[position] = value;
    }
    return countBroken() == 0;
  }

  void store(Assignment &assignment) const {
    for (const uint32_t position : variables)
      if (const Node &node = *cells[position].node; node.kind != Kind::Load)
        assignment.variables[&node] = values[position];
    for (const uint32_t position : variables)
      if (const Node &node = *cells[position].node; node.kind == Kind::Load) {
        const int64_t address = Evaluator(assignment)(node.operands[0]);
        assignment.cells[{node.value, address}] = values[position];
      }
  }

  uint64_t evaluations = 0;

private:
  struct Operand {
    uint32_t position;
    int64_t offset;
  };
  struct Cell {
    const Node *node = nullptr;
    uint32_t firstOperand = 0;
    uint64_t variables = 0; ///< those that it depends on, by their index modulo 64
    llvm::SmallVector<uint32_t, 4> users;
  };

  static uint64_t bitOf(size_t variable) { return uint64_t{1} << (variable % 64); }
  uint64_t random(uint64_t bound) { return mix(++state, 0) % bound; }
  int64_t valueOf(Operand operand) const { return wrappingAdd(values[operand.position], operand.offset); }

  void addCell(const Node &node, const llvm::DenseMap<const Node *, uint32_t> &positions) {
    Cell cell{&node, static_cast<uint32_t>(operands.size())};
    if (node.isVariable()) {
      cell.variables = bitOf(variables.size());
      variables.push_back(cells.size());
    } else {
      for (const Term operand : node.operands) {
        operands.push_back({positions.lookup(operand.base), operand.offset});
        cell.variables |= cells[operands.back().position].variables;
        cells[operands.back().position].users.push_back(cells.size());
        if (Range{2, kLargestLandmark}.contains(operand.offset))
          landmarks.insert(operand.offset);
      }
      if (node.kind == Kind::AtMost || node.kind == Kind::Equals)
        if (Range{2, kLargestLandmark}.contains(node.value))
          landmarks.insert(node.value);
    }
    cells.push_back(std::move(cell));
  }

  size_t countBroken() const {
    return llvm::count_if(roots, [&](Operand root) { return valueOf(root) == 0; });
  }

  /// Mostly one that a broken constraint depends on.
  size_t pickVariable() {
    uint64_t wanted = 0;
    for (size_t i = 0, first = random(roots.size()); i < roots.size() && wanted == 0; ++i)
      if (const Operand root = roots[(first + i) % roots.size()]; valueOf(root) == 0)
        wanted = cells[root.position].variables;
    size_t variable = random(variables.size());
    for (unsigned tries = 0; tries < 16 && (wanted & bitOf(variable)) == 0; ++tries)
      variable = random(variables.size());
    return variable;
  }

  int64_t pickValue(Wide current) {
    const auto small = static_cast<Wide>(random(4));
    const Wide landmark = landmarks[random(landmarks.size())];
    switch (random(8)) {
    case 0:
    case 1: return saturate(small);
    case 2: return saturate(current + (small < 2 ? 1 : -1));
    case 3: return saturate(small == 0 && current < kLargestLandmark ? current * 2 : current / 2);
    case 4: return saturate(landmark + (small == 3 ? 1 : 0));
    case 5: return saturate(landmark * (small + 2));
    case 6: return saturate((landmark * landmarks[random(landmarks.size())]) << (small % 3));
    default: return int64_t{1} << random(11);
    }
  }

  void set(uint32_t position, int64_t value) {
    if (values[position] == value)
      return;
    overwritten.emplace_back(position, std::exchange(values[position], value));
    for (const uint32_t user : cells[position].users)
      stale.set(user);
  }

  void move() {
    const uint32_t position = variables[pickVariable()];
    const Range range = cells[position].node->range;
    set(position, std::clamp(pickValue(values[position]), range.lo, range.hi));
  }

  int64_t compute(const Cell &cell) const {
    const Node &node = *cell.node;
    const auto own = llvm::ArrayRef(operands).slice(cell.firstOperand, node.operands.size());
    switch (node.kind) {
    case Kind::Sum: {
      int64_t total = 0;
      for (const Operand addend : own)
        total = wrappingAdd(total, wrappingMul(values[addend.position], addend.offset));
      return total;
    }
    case Kind::Ite: return valueOf(own[valueOf(own[0]) != 0 ? 1 : 2]);
    case Kind::And: return llvm::all_of(own, [&](Operand part) { return valueOf(part) != 0; }) ? 1 : 0;
    default: return applyKind(node.kind, valueOf(own[0]), own.size() > 1 ? valueOf(own[1]) : 0, node.value);
    }
  }

  /// A cell's users come after it.
  void recompute() {
    for (const unsigned position : stale.set_bits())
      set(position, compute(cells[position]));
    stale.reset();
    evaluations += cells.size();
  }

  std::vector<Cell> cells;
  std::vector<Operand> operands;
  std::vector<Operand> roots;
  std::vector<uint32_t> variables;
  std::vector<int64_t> values;
  std::vector<std::pair<uint32_t, int64_t>> overwritten; ///< in this step
  llvm::BitVector stale;
  /// The constants of the constraints: tile sizes and the like, around which behaviour changes.
  llvm::SmallSetVector<int64_t, 16> landmarks{llvm::from_range, std::array<int64_t, 1>{2}};
  uint64_t state = 0;
};

} // namespace

bool walkRandomly(llvm::ArrayRef<Term> constraints, Assignment &assignment, unsigned steps, uint64_t &work) {
  constexpr uint64_t kEvaluationsPerStep = 24;
  Walk walk(constraints, assignment);
  const bool found = walk.run(steps);
  work += walk.evaluations / kEvaluationsPerStep;
  if (!found)
    return false;
  // The walk takes every load for a variable of its own, though two may read one cell.
  Assignment solution = assignment;
  walk.store(solution);
  Evaluator value(solution);
  if (!llvm::all_of(constraints, [&](Term constraint) { return value(constraint) != 0; }))
    return false;
  assignment = std::move(solution);
  return true;
}

} // namespace warpcheck::smt
