#include "analyzer/smt/Bisection.h"
#include "analyzer/smt/Terms.h"

#include <gtest/gtest.h>

#include <random>

namespace warpcheck::smt {
namespace {

Answer answerFor(llvm::ArrayRef<Term> constraints, Assignment &assignment) {
  const Program program(constraints);
  Box box(program);
  return box.isEmpty() ? Answer::Unsat : bisect(program, box, 100'000, assignment);
}

TEST(Bisection, ShowsThatACountShrinksAsItsFactorGrows) {
  Terms terms;
  const Term width = terms.symbol("width", {1, 1 << 28});
  const Term slice = terms.symbol("slice", Range::ofUnsigned(31));
  const Term tiles = terms.floorDiv(width.plus(31), Term::constant(32));
  const Term inRange = terms.lt(slice, terms.floorDiv(tiles.plus(511), tiles));
  const auto reaches = [&](int64_t offset) {
    return terms.le(Term::constant(offset), terms.mul(slice, width));
  };
  Assignment assignment;
  EXPECT_EQ(answerFor({inRange, reaches(1 << 16)}, assignment), Answer::Unsat);
  ASSERT_EQ(answerFor({inRange, reaches(16000)}, assignment), Answer::Sat);
  EXPECT_EQ(Evaluator(assignment)(terms.both(inRange, reaches(16000))), 1);
}

TEST(Bisection, KnowsThatSpreadBitsGiveAPowerOfTwo) {
  Terms terms;
  Term spread =
      terms.add(terms.symbol("rows", Range::ofUnsigned(30)), terms.symbol("more", Range::ofUnsigned(30)));
  for (const int shift : {1, 2, 4, 8, 16})
    spread = terms.bitOr(spread, terms.floorDiv(spread, Term::constant(1 << shift)));
  const Term power = terms.sub(spread, terms.floorDiv(spread, Term::constant(2)));
  Assignment assignment;
  EXPECT_EQ(answerFor(terms.eq(power, Term::constant(96)), assignment), Answer::Unsat);
  EXPECT_EQ(answerFor(terms.eq(power, Term::constant(128)), assignment), Answer::Sat);
}

TEST(Bisection, GivesOneCellOneValue) {
  Terms terms;
  const Term i = terms.symbol("i", {0, 9});
  const Term j = terms.symbol("j", {0, 9});
  Assignment assignment;
  EXPECT_NE(
      answerFor({terms.eq(i, j), terms.lt(terms.load(1, i, {0, 9}), terms.load(1, j, {0, 9}))}, assignment),
      Answer::Sat);
  EXPECT_TRUE(assignment.cells.empty());
}

/// Terms over wide and unbounded ranges, with values that are small enough never to wrap.
class Planter {
public:
  explicit Planter(unsigned seed) : random(seed) {
    for (const Range range : {Range{}, Range{0, kMax}, Range{kMin, 7}, Range::ofUnsigned(31), Range{1, 40}}) {
      const Term symbol = made.emplace_back(terms.symbol("v", range));
      planted.variables[symbol.base] = std::clamp(number(), range.lo, range.hi);
    }
    while (made.size() < 14)
      if (const Term term = operation(); Range::ofSigned(30).contains(Evaluator(planted)(term)))
        made.push_back(term);
  }

  /// One that the planted values satisfy.
  Term constraint() {
    const Term term = pick();
    const Term value = Term::constant(Evaluator(planted)(term));
    const int64_t slack = random() % 2 == 0 ? 0 : std::abs(number());
    switch (random() % 4) {
    case 0: return terms.le(term, value.plus(slack));
    case 1: return terms.le(value.plus(-slack), term);
    case 2: return terms.ne(term, value.plus(random() % 2 == 0 ? 1 : -1));
    default: return terms.eq(term, value);
    }
  }

  Assignment planted;

private:
  int64_t number() {
    const auto size = static_cast<int64_t>(random() % (1U << (random() % 20)));
    return random() % 4 == 0 ? -size : size;
  }
  Term pick() { return made[random() % made.size()]; }

  Term operation() {
    const Term a = pick();
    const Term b =
        random() % 3 == 0 ? Term::constant(number()) : pick().plus(static_cast<int64_t>(random() % 3));
    constexpr std::array kBinary{&Terms::add,      &Terms::sub,   &Terms::mul,   &Terms::floorDiv,
                                 &Terms::floorMod, &Terms::div,   &Terms::min,   &Terms::max,
                                 &Terms::bitAnd,   &Terms::bitOr, &Terms::bitXor};
    switch (const size_t choice = random() % (kBinary.size() + 3)) {
    case kBinary.size(): return terms.ite(terms.both(terms.lt(a, b), terms.ne(pick(), b)), a, pick());
    case kBinary.size() + 1: return terms.bitFunction(Kind::Clz, a, 32);
    case kBinary.size() + 2: return terms.bitFunction(Kind::Pow2, terms.toUnsigned(a, 4), 64);
    default: return (terms.*kBinary.at(choice))(a, b);
    }
  }

  std::mt19937 random;
  Terms terms;
  std::vector<Term> made;
};

TEST(Bisection, NeverCutsOffAPlantedSolution) {
  constexpr unsigned kCases = 20'000;
  unsigned solved = 0;
  for (unsigned seed = 0; seed < kCases && !HasFailure(); ++seed) {
    Planter planter(seed);
    const std::array constraints{planter.constraint(), planter.constraint(), planter.constraint(),
                                 planter.constraint()};
    const Program program(constraints);
    Box box(program);
    ASSERT_FALSE(box.isEmpty()) << "seed " << seed;
    Assignment found;
    const Answer answer = bisect(program, box, 4000, found);
    EXPECT_NE(answer, Answer::Unsat) << "seed " << seed;
    solved += answer == Answer::Sat ? 1 : 0;
    for (uint32_t cell = 1; cell < program.size(); ++cell) {
      const int64_t value = Evaluator(planter.planted)({&program.nodeOf(cell), 0});
      EXPECT_TRUE(box.restrict(cell, {value - (seed % 3), value + (seed % 5)})) << "seed " << seed;
    }
  }
  EXPECT_GT(solved, kCases / 2);
}

} // namespace
} // namespace warpcheck::smt
