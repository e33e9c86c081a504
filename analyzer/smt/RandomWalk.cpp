#include "analyzer/smt/RandomWalk.h"

#include "analyzer/smt/Integers.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warpcheck::smt {
namespace {

constexpr int64_t kLargestLandmark = 1 << 16;

/// A change recomputes only the cells that depend on it.
class Walk {
public:
  Walk(const Program &program, const Assignment &start)
      : program(program), roots(program.roots()), variables(program.variables()), values(program.size()),
        sources(program.size()), stale(program.size()) {
    for (const auto [index, cell] : llvm::enumerate(variables))
      sources[cell] = bitOf(index);
    Evaluator initial(start);
    for (uint32_t cell = 1; cell < program.size(); ++cell) {
      values[cell] = initial({&program.nodeOf(cell), 0});
      noteOperands(cell);
    }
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

  int64_t valueOf(uint32_t cell) const { return values[cell]; }

  uint64_t evaluations = 0;

private:
  using Operand = Program::Operand;

  static uint64_t bitOf(size_t variable) { return uint64_t{1} << (variable % 64); }
  uint64_t random(uint64_t bound) { return mix(++state, 0) % bound; }
  int64_t valueOf(Operand operand) const { return wrappingAdd(values[operand.cell], operand.offset); }

  void noteOperands(uint32_t cell) {
    for (const Operand operand : program.operandsOf(cell)) {
      sources[cell] |= sources[operand.cell];
      if (Range{2, kLargestLandmark}.contains(operand.offset))
        landmarks.insert(operand.offset);
    }
    if (const Node &node = program.nodeOf(cell); node.kind == Kind::AtMost || node.kind == Kind::Equals)
      if (Range{2, kLargestLandmark}.contains(node.value))
        landmarks.insert(node.value);
  }

  size_t countBroken() const {
    return llvm::count_if(roots, [&](Operand root) { return valueOf(root) == 0; });
  }

  /// Mostly one that a broken constraint depends on.
  size_t pickVariable() {
    uint64_t wanted = 0;
    for (size_t i = 0, first = random(roots.size()); i < roots.size() && wanted == 0; ++i)
      if (const Operand root = roots[(first + i) % roots.size()]; valueOf(root) == 0)
        wanted = sources[root.cell];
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
    for (const uint32_t user : program.usersOf(position))
      stale.set(user);
  }

  void move() {
    const uint32_t position = variables[pickVariable()];
    const Range range = program.nodeOf(position).range;
    set(position, std::clamp(pickValue(values[position]), range.lo, range.hi));
  }

  int64_t compute(uint32_t cell) const {
    const Node &node = program.nodeOf(cell);
    const auto own = program.operandsOf(cell);
    switch (node.kind) {
    case Kind::Sum: {
      int64_t total = 0;
      for (const Operand addend : own)
        total = wrappingAdd(total, wrappingMul(values[addend.cell], addend.offset));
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
      set(position, compute(position));
    stale.reset();
    evaluations += program.size();
  }

  const Program &program;
  llvm::ArrayRef<Operand> roots;
  llvm::ArrayRef<uint32_t> variables;
  std::vector<int64_t> values;
  std::vector<uint64_t> sources; ///< the variables that a cell depends on, by their index modulo 64
  std::vector<std::pair<uint32_t, int64_t>> overwritten; ///< in this step
  llvm::BitVector stale;
  /// The constants of the constraints: tile sizes and the like, around which behaviour changes.
  llvm::SmallSetVector<int64_t, 16> landmarks{llvm::from_range, std::array<int64_t, 1>{2}};
  uint64_t state = 0;
};

} // namespace

bool walkRandomly(const Program &program, Assignment &assignment, unsigned steps, uint64_t &work) {
  constexpr uint64_t kEvaluationsPerStep = 24;
  Walk walk(program, assignment);
  const bool found = walk.run(steps);
  work += walk.evaluations / kEvaluationsPerStep;
  return found && program.adopt([&](uint32_t cell) { return walk.valueOf(cell); }, assignment);
}

} // namespace warpcheck::smt
