#include "analyzer/smt/Bisection.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <bit>
#include <numeric>

namespace warpcheck::smt {
namespace {

/// For one cell: enough to go down to single values in a dozen places.
constexpr unsigned kMostSplits = 400;
constexpr unsigned kMostDescents = 6;

/// The part nearer to zero comes first. Wide intervals are split by magnitude.
std::pair<Range, Range> halvesOf(Range range) {
  if (range.lo < 0 && range.hi >= 0)
    return {{0, range.hi}, {range.lo, -1}};
  if (range.hi < 0) {
    const auto [near, far] = halvesOf({~range.hi, ~range.lo});
    return {{~near.hi, ~near.lo}, {~far.hi, ~far.lo}};
  }
  const auto low = std::bit_width(static_cast<uint64_t>(range.lo));
  const auto high = std::bit_width(static_cast<uint64_t>(range.hi));
  const int64_t middle =
      low < high ? Range::ofUnsigned((low + high - 1) / 2).hi : std::midpoint(range.lo, range.hi);
  return {{range.lo, middle}, {middle + 1, range.hi}};
}

/// The cells that intervals have to know closely: factors, divisors, and the numbers whose bits are spread.
/// The last ones are nearest to what is asked, and come first.
std::vector<uint32_t> pivotsOf(const Program &program) {
  llvm::SetVector<uint32_t, std::vector<uint32_t>> pivots;
  for (uint32_t cell = program.size() - 1; cell > 0; --cell) {
    const Kind kind = program.nodeOf(cell).kind;
    const auto operands = program.operandsOf(cell);
    if (kind == Kind::BitOr && operands[0].cell != 0 && program.nodeOf(operands[0].cell).kind != Kind::BitOr)
      pivots.insert(operands[0].cell);
    if ((kind == Kind::Mul || kind == Kind::Div || kind == Kind::Mod) && operands[1].cell != 0)
      pivots.insert_range(std::array{operands[1].cell, operands[0].cell});
  }
  return pivots.takeVector();
}

class Bisection {
public:
  Bisection(const Program &program, Box &box, uint64_t revisions)
      : program(program), box(box), limit(box.revisions + revisions) {}

  /// Fixes the variables in turn. One for which no value is left goes first the next time.
  Answer descend(Assignment &assignment) {
    std::vector<uint32_t> order = program.variables().vec();
    const size_t start = box.mark();
    Answer answer = Answer::Unknown;
    for (unsigned descent = 0; descent < kMostDescents && answer == Answer::Unknown; ++descent) {
      Answer last = Answer::Sat;
      const auto stuck =
          llvm::find_if(order, [&](uint32_t cell) { return (last = fix(cell)) != Answer::Sat; });
      if (stuck == order.end() &&
          program.adopt([&](uint32_t cell) { return box.rangeOf(cell).lo; }, assignment))
        answer = Answer::Sat;
      box.undoTo(start);
      if (stuck == order.begin() || stuck == order.end())
        return stuck == order.begin() ? last : answer;
      std::rotate(order.begin(), stuck, stuck + 1);
    }
    return answer;
  }

  /// Whether one of the pivots has no value left.
  bool exhaustsAPivot() {
    const size_t start = box.mark();
    return llvm::any_of(pivotsOf(program), [&](uint32_t cell) {
      const Answer answer = fix(cell);
      box.undoTo(start);
      return answer == Answer::Unsat;
    });
  }

private:
  /// Sat leaves the cell at the value nearest to zero that the box admits. The others leave the box as it
  /// was.
  Answer fix(uint32_t cell) {
    splits = 0;
    const Range range = box.rangeOf(cell);
    const int64_t nearest = std::clamp<int64_t>(0, range.lo, range.hi);
    const Answer answer = fixWithin(cell, {nearest, nearest});
    return answer == Answer::Unsat ? fixWithin(cell, range) : answer;
  }

  Answer fixWithin(uint32_t cell, Range range) {
    if (++splits > kMostSplits || box.revisions > limit)
      return Answer::Unknown;
    const size_t start = box.mark();
    Answer answer = Answer::Unsat;
    if (box.restrict(cell, range)) {
      range = box.rangeOf(cell);
      if (range.lo == range.hi)
        return Answer::Sat;
      const auto [near, far] = halvesOf(range);
      if (answer = fixWithin(cell, near); answer == Answer::Unsat)
        answer = fixWithin(cell, far);
    }
    if (answer != Answer::Sat)
      box.undoTo(start);
    return answer;
  }

  const Program &program;
  Box &box;
  uint64_t limit;
  unsigned splits = 0;
};

} // namespace

Answer bisect(const Program &program, Box &box, uint64_t revisions, Assignment &assignment) {
  if (const Answer answer = Bisection(program, box, revisions / 2).descend(assignment);
      answer != Answer::Unknown)
    return answer;
  return Bisection(program, box, revisions / 2).exhaustsAPivot() ? Answer::Unsat : Answer::Unknown;
}

} // namespace warpcheck::smt
