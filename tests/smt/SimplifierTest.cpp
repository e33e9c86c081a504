// Random expressions are built twice, as simplified terms and as plain Z3 formulas, and must be equal.
#include "analyzer/smt/Solver.h"
#include "analyzer/smt/Terms.h"

#include <gtest/gtest.h>
#include <z3++.h>

#include <cstdlib>
#include <iostream>
#include <random>

namespace warpcheck::smt {
namespace {

struct Pair {
  Term term;
  z3::expr plain;
};

constexpr std::array<Range, 3> kDomains{{{0, 5}, {-3, 3}, {1, 4}}};

class Generator {
public:
  Generator(z3::context &z3, unsigned seed) : z3(z3), random(seed) {
    for (const Range domain : kDomains) {
      const std::string name = "v" + std::to_string(variables.size());
      variables.push_back({terms.symbol(name, domain), z3.bv_const(name.c_str(), 64)});
    }
  }

  Pair number(int depth) {
    if (depth == 0)
      return random() % 3 == 0 ? constant() : variables[random() % variables.size()];
    const auto [a, x] = number(depth - 1);
    const auto [b, y] = random() % 2 == 0 ? constant() : number(depth - 1);
    const z3::expr zero = z3.bv_val(0, 64);
    switch (random() % 17) {
    case 0:
    case 1: return {terms.add(a, b), x + y};
    case 2: return {terms.sub(a, b), x - y};
    case 3:
    case 4: return {terms.mul(a, b), x * y};
    case 5: return {terms.div(a, b), z3::ite(y == 0, zero, x / y)};
    case 6: return {terms.rem(a, b), z3::srem(x, y)};
    case 7: return {terms.floorDiv(a, b), z3::ite(y == 0, zero, (x - z3::smod(x, y)) / y)};
    case 8: return {terms.floorMod(a, b), z3::smod(x, y)};
    case 9: return {terms.min(a, b), z3::ite(x < y, x, y)};
    case 10: return {terms.max(a, b), z3::ite(x < y, y, x)};
    case 11: return {terms.bitAnd(a, b), x & y};
    case 12: return {terms.bitOr(a, b), x | y};
    case 13: return {terms.bitXor(a, b), x ^ y};
    case 14: return {terms.toSigned(a, 3), z3::sext(x.extract(2, 0), 61)};
    default: {
      const auto [c, p] = condition(depth - 1);
      return {terms.ite(c, a, b), z3::ite(p, x, y)};
    }
    }
  }

  Pair condition(int depth) {
    if (depth > 0 && random() % 3 != 0) {
      const auto [a, p] = condition(depth - 1);
      const auto [b, q] = condition(depth - 1);
      switch (random() % 3) {
      case 0: return {terms.both(a, b), p && q};
      case 1: return {terms.either(a, b), p || q};
      default: return {terms.both(terms.negate(a), b), !p && q};
      }
    }
    const auto [a, x] = number(depth);
    const auto [b, y] = number(depth / 2);
    switch (random() % 4) {
    case 0: return {terms.eq(a, b), x == y};
    case 1: return {terms.ne(a, b), x != y};
    case 2: return {terms.le(a, b), x <= y};
    default: return {terms.lt(a, b), x < y};
    }
  }

  /// Calls `visit` with the simplified and the plain value, for all values of the variables.
  void enumerate(const Pair &pair, llvm::function_ref<void(int64_t, int64_t)> visit) {
    const z3::expr plain =
        pair.plain.is_bool() ? z3::ite(pair.plain, z3.bv_val(1, 64), z3.bv_val(0, 64)) : pair.plain;
    for (int64_t point = 0; point < int64_t{6} * 7 * 4; ++point) {
      Assignment assignment;
      z3::model model(z3);
      int64_t rest = point;
      for (const Pair &variable : variables) {
        const Range domain = variable.term.range();
        const int64_t value = domain.lo + (rest % (domain.hi - domain.lo + 1));
        rest /= domain.hi - domain.lo + 1;
        assignment.variables[variable.term.base] = value;
        z3::func_decl name = variable.plain.decl();
        z3::expr numeral = z3.bv_val(value, 64);
        model.add_const_interp(name, numeral);
      }
      visit(Evaluator(assignment)(pair.term), static_cast<int64_t>(model.eval(plain).get_numeral_uint64()));
    }
  }

private:
  Pair constant() {
    constexpr std::array<int64_t, 12> kValues{0, 1, 1, 2, 2, 3, 4, 6, 7, 8, -1, -4};
    const int64_t value = kValues[random() % kValues.size()];
    return {Term::constant(value), z3.bv_val(value, 64)};
  }

  z3::context &z3;
  std::mt19937 random;
  Terms terms;
  std::vector<Pair> variables;
};

unsigned caseCount() {
  const char *given = std::getenv("WARPCHECK_ORACLE_CASES");
  return given ? std::stoul(given) : 150;
}

TEST(Simplifier, KeepsValuesAndRangesOfRandomExpressions) {
  z3::context z3;
  for (unsigned seed = 0; seed < caseCount() && !HasFailure(); ++seed) {
    Generator generator(z3, seed);
    const Pair pair = generator.number(2 + static_cast<int>(seed % 3));
    unsigned wrong = 0;
    generator.enumerate(pair, [&](int64_t simplified, int64_t plain) {
      wrong += simplified != plain || !pair.term.range().contains(plain) ? 1 : 0;
    });
    EXPECT_EQ(wrong, 0U) << "seed " << seed << ": " << toString(pair.term) << " for " << pair.plain;
  }
}

TEST(Solver, AgreesWithEnumerationOnRandomConditions) {
  z3::context z3;
  Solver solver;
  unsigned undecided = 0;
  unsigned missed = 0;
  for (unsigned seed = 0; seed < caseCount() && !HasFailure(); ++seed) {
    Generator generator(z3, seed);
    const Pair pair = generator.condition(3);
    bool satisfiable = false;
    unsigned wrong = 0;
    generator.enumerate(pair, [&](int64_t simplified, int64_t plain) {
      satisfiable |= plain != 0;
      wrong += simplified != plain ? 1 : 0;
    });
    EXPECT_EQ(wrong, 0U) << "seed " << seed << ": " << toString(pair.term) << " for " << pair.plain;
    Assignment assignment;
    const Answer answer = solver.solve(pair.term, assignment);
    EXPECT_NE(answer, satisfiable ? Answer::Unsat : Answer::Sat) << "seed " << seed;
    EXPECT_EQ(Evaluator(assignment)(pair.term) != 0, answer == Answer::Sat) << "seed " << seed;
    undecided += answer == Answer::Unknown ? 1 : 0;
    missed += answer == Answer::Unknown && satisfiable ? 1 : 0;
  }
  std::cout << caseCount() << " conditions, " << undecided << " undecided, " << missed
            << " of them satisfiable\n";
  EXPECT_LE(missed, caseCount() / 1000);
}

TEST(Simplifier, FoldsTheIdiomsOfKernels) {
  Terms terms;
  const Term block = terms.symbol("block", {0, 1000});
  const Term n = terms.symbol("n", {1, kMax / 2});
  const Term index = terms.scale(block, 128).plus(37);
  EXPECT_EQ(terms.floorDiv(index, Term::constant(32)), terms.scale(block, 4).plus(1));
  EXPECT_EQ(terms.bitAnd(index, Term::constant(31)), Term::constant(5));
  EXPECT_EQ(terms.both(terms.lt(index, n), terms.lt(index.plus(1), n)), terms.lt(index.plus(1), n));
  EXPECT_EQ(terms.both(terms.eq(index, n), terms.eq(index.plus(1), n)), kFalse);
  const Term guard = terms.lt(index, n);
  const Term odd = terms.floorMod(n, Term::constant(2));
  EXPECT_EQ(terms.either(terms.both(guard, odd), terms.both(guard, terms.negate(odd))), guard);
}

TEST(Simplifier, TakesAGuardOutOfThousandsOfClauses) {
  Terms terms;
  const Term guard = terms.symbol("guard", {0, 1});
  std::vector<Term> guarded{guard};
  std::vector<Term> plain{guard};
  for (int number = 0; number < 20'000; ++number) {
    const Term flag = terms.symbol("flag", {0, 1});
    guarded.push_back(terms.negate(terms.both(guard, flag)));
    plain.push_back(terms.negate(flag));
  }
  EXPECT_EQ(terms.all(guarded), terms.all(plain));
}

TEST(Solver, ProvesThatARemainderIsBelowItsDivisor) {
  Terms terms;
  const Term z = terms.symbol("z", Range::ofUnsigned(31));
  const Term d = terms.symbol("d", {1, 1 << 30});
  Assignment assignment;
  EXPECT_EQ(Solver().solve(terms.le(d, terms.sub(z, terms.mul(terms.floorDiv(z, d), d))), assignment),
            Answer::Unsat);
}

} // namespace
} // namespace warpcheck::smt
