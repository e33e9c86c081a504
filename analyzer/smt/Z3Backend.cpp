#include "analyzer/smt/Z3Backend.h"

#include "analyzer/smt/Integers.h"

#include <llvm/Support/MathExtras.h>
#include <z3++.h>

#include <map>
#include <unordered_map>

namespace warpcheck::smt {
namespace {

class Encoder {
public:
  Encoder(z3::solver &solver, Z3Encoding encoding)
      : solver(solver), context(solver.ctx()), bitVectors(encoding == Z3Encoding::BitVectors),
        linear(encoding == Z3Encoding::Integers) {}

  z3::expr truth(Term term) {
    if (term.base && term.offset == 0 && node(*term.base).is_bool())
      return node(*term.base);
    return number(term) != constant(0);
  }

  void limitVariables(int64_t bound) {
    for (const Node *variable : variables)
      if (variable->range.hi > bound && variable->range.lo < bound)
        solver.add(node(*variable) <= constant(bound) && node(*variable) >= constant(-bound));
  }

  bool exceeds(const z3::model &model, int64_t bound) {
    return llvm::any_of(variables, [&](const Node *variable) {
      return !Range{-bound, bound}.contains(read(model, node(*variable)));
    });
  }

  void copyOut(const z3::model &model, Assignment &assignment) {
    for (const Node *variable : variables) {
      const int64_t value = read(model, node(*variable));
      if (variable->kind == Kind::Load)
        assignment.cells[{variable->value, read(model, number(variable->operands[0]))}] = value;
      else
        assignment.variables[variable] = value;
    }
  }

  /// Rules out a model that gets some product wrong. Gives false if it gets all of them right.
  bool refine(const z3::model &model) {
    bool wrong = false;
    for (const auto &[a, b, result] : products) {
      const int64_t x = read(model, a);
      const int64_t y = read(model, b);
      if (Wide{x} * y == read(model, result))
        continue;
      wrong = true;
      // The tangent plane at (x, y).
      const z3::expr plane = (a * constant(y)) + (b * constant(x)) - (constant(x) * constant(y));
      solver.add(z3::implies((a >= constant(x) && b >= constant(y)) || (a <= constant(x) && b <= constant(y)),
                             result >= plane));
      solver.add(z3::implies((a >= constant(x) && b <= constant(y)) || (a <= constant(x) && b >= constant(y)),
                             result <= plane));
    }
    return wrong;
  }

private:
  struct Product {
    z3::expr a, b, result;
  };

  /// A variable with linear lemmas. Z3's own non-linear reasoning can run for minutes without counting
  /// resources.
  z3::expr product(const z3::expr &a, const z3::expr &b) {
    constexpr size_t kMostRelated = 40;
    if (!linear)
      return a * b;
    const auto otherFactor = [](const Product &known, const z3::expr &factor) {
      return z3::eq(known.a, factor)   ? std::optional(known.b)
             : z3::eq(known.b, factor) ? std::optional(known.a)
                                       : std::nullopt;
    };
    for (const Product &known : products)
      if (const auto other = otherFactor(known, a); other && z3::eq(*other, b))
        return known.result;
    const z3::expr result = context.int_const(("p" + std::to_string(products.size())).c_str());
    for (const auto &[x, y] : {std::pair(a, b), std::pair(b, a)}) {
      solver.add(z3::implies(x == 0, result == 0) && z3::implies(x == 1, result == y));
      solver.add(z3::implies(x >= 1 && y >= 1, result >= x + y - 1) &&
                 z3::implies(x >= 1 && y < 0, result <= y));
      for (const Product &known : llvm::ArrayRef(products).take_back(kMostRelated))
        if (const auto other = otherFactor(known, x))
          solver.add(z3::implies(y == *other, result == known.result) &&
                     z3::implies(x >= 0 && y < *other, result + x <= known.result) &&
                     z3::implies(x >= 0 && y > *other, result >= known.result + x));
    }
    products.push_back({a, b, result});
    return result;
  }

  int64_t read(const z3::model &model, const z3::expr &expression) const {
    const z3::expr value = model.eval(expression, true);
    int64_t asSigned = 0;
    uint64_t asUnsigned = 0;
    if (bitVectors)
      return value.is_numeral_u64(asUnsigned) ? static_cast<int64_t>(asUnsigned) : 0;
    return value.is_numeral_i64(asSigned) ? asSigned : 0;
  }

  z3::sort sort() { return bitVectors ? context.bv_sort(64) : context.int_sort(); }
  z3::expr constant(int64_t value) { return bitVectors ? context.bv_val(value, 64) : context.int_val(value); }

  z3::expr number(Term term) {
    if (term.isConstant())
      return constant(term.offset);
    z3::expr base = node(*term.base);
    if (base.is_bool())
      base = z3::ite(base, constant(1), constant(0));
    return term.offset == 0 ? base : base + constant(term.offset);
  }

  z3::expr node(const Node &term) {
    if (const auto found = encoded.find(term.id); found != encoded.end())
      return found->second;
    const z3::expr expression = encode(term);
    encoded.emplace(term.id, expression);
    return expression;
  }

  z3::expr bounded(const z3::expr &expression, Range range) {
    solver.add(expression >= constant(range.lo));
    solver.add(expression <= constant(range.hi));
    return expression;
  }

  z3::expr fresh(const Node &term) {
    return bounded(context.constant(context.int_symbol(static_cast<int>(term.id)), sort()), term.range);
  }

  z3::expr encode(const Node &term) {
    const auto operand = [&](size_t index) { return number(term.operands[index]); };
    if (term.isVariable())
      variables.push_back(&term);
    z3::expr_vector parts(context);
    switch (term.kind) {
    case Kind::Symbol:
    case Kind::Opaque: return fresh(term);
    case Kind::Load: {
      const std::string table = "table" + std::to_string(term.value);
      return bounded(context.function(table.c_str(), sort(), sort())(operand(0)), term.range);
    }
    case Kind::Sum: {
      z3::expr total = constant(0);
      for (const Term addend : term.operands)
        total = total + (number({addend.base, 0}) * constant(addend.offset));
      return total;
    }
    case Kind::Mul:
      return linear ? bounded(product(operand(0), operand(1)), term.range) : operand(0) * operand(1);
    case Kind::Div:
    case Kind::Mod: return divide(term);
    case Kind::Min: return z3::ite(operand(0) <= operand(1), operand(0), operand(1));
    case Kind::Max: return z3::ite(operand(0) <= operand(1), operand(1), operand(0));
    case Kind::Ite: return z3::ite(truth(term.operands[0]), operand(1), operand(2));
    case Kind::AtMost: return operand(0) <= constant(term.value);
    case Kind::Equals: return operand(0) == constant(term.value);
    case Kind::Not: return !truth(term.operands[0]);
    case Kind::And:
      for (const Term part : term.operands)
        parts.push_back(truth(part));
      return z3::mk_and(parts);
    default: return bitVectors ? exactBits(term) : boundedBits(term);
    }
  }

  z3::expr divide(const Node &term) {
    const z3::expr a = number(term.operands[0]);
    const z3::expr b = number(term.operands[1]);
    const bool quotient = term.kind == Kind::Div;
    const Range divisor = term.operands[1].range();
    if (bitVectors && divisor.lo == divisor.hi && divisor.lo > 0 && llvm::isPowerOf2_64(divisor.lo))
      return quotient ? z3::ashr(a, constant(llvm::Log2_64(divisor.lo))) : a & constant(divisor.lo - 1);
    if (bitVectors) {
      const z3::expr rest = z3::smod(a, b);
      return quotient ? z3::ite(b == 0, constant(0), (a - rest) / b) : rest;
    }
    if (divisor.lo == divisor.hi && divisor.lo > 0)
      return quotient ? a / b : z3::mod(a, b);
    // Z3 knows little about division by a variable, so its definition is spelled out.
    const Term x = term.operands[0];
    const Term y = term.operands[1];
    const auto part = [&](const char *name) {
      const auto id = [](Term t) {
        return std::to_string(t.base ? t.base->id + 1 : 0) + "+" + std::to_string(t.offset);
      };
      return context.int_const((name + id(x) + "/" + id(y)).c_str());
    };
    const z3::expr q = part("q");
    const z3::expr r = part("r");
    solver.add(a == product(q, b) + r);
    solver.add(z3::ite(b > 0, r >= 0 && r < b, z3::ite(b < 0, r <= 0 && r > b, q == 0)));
    solver.add(z3::implies(b > 0 && a >= 0, q >= 0 && q <= a && r <= a && (q == 0) == (a < b)));
    return quotient ? q : r;
  }

  z3::expr exactBits(const Node &term) {
    const z3::expr a = number(term.operands[0]);
    switch (term.kind) {
    case Kind::BitAnd: return a & number(term.operands[1]);
    case Kind::BitOr: return a | number(term.operands[1]);
    case Kind::BitXor: return a ^ number(term.operands[1]);
    case Kind::Pow2: return z3::shl(constant(1), a & constant(63));
    default: break;
    }
    const auto bits = static_cast<unsigned>(term.value);
    z3::expr result = constant(term.kind == Kind::Clz ? bits : 0);
    for (unsigned i = 0; i < bits; ++i) {
      const z3::expr bit = z3::zext(a.extract(i, i), 63);
      if (term.kind == Kind::Clz)
        result = z3::ite(bit == 1, constant(bits - 1 - i), result);
      else
        result = term.kind == Kind::Popcount ? result + bit : result | z3::shl(bit, constant(bits - 1 - i));
    }
    return result;
  }

  z3::expr boundedBits(const Node &term) {
    const z3::expr result = fresh(term);
    const z3::expr a = number(term.operands[0]);
    if (term.operands.size() == 1)
      return result;
    const z3::expr b = number(term.operands[1]);
    const z3::expr natural = a >= 0 && b >= 0;
    if (term.kind == Kind::BitAnd)
      solver.add(z3::implies(natural, result >= 0 && result <= a && result <= b));
    else if (term.kind == Kind::BitOr)
      solver.add(z3::implies(natural, result >= a && result >= b && result <= a + b));
    else
      solver.add((result == 0) == (a == b));
    return result;
  }

  z3::solver &solver;
  z3::context &context;
  bool bitVectors;
  bool linear;
  /// By id, not by address: Z3 reuses the numbers of freed expressions, and its search follows those numbers,
  /// so the order in which these are freed changes the work of the next query.
  std::unordered_map<uint32_t, z3::expr> encoded;
  std::vector<const Node *> variables;
  std::vector<Product> products;
};

uint64_t resourceCount(const z3::solver &solver) {
  const z3::stats statistics = solver.statistics();
  for (unsigned index = 0; index < statistics.size(); ++index)
    if (statistics.key(index) == "rlimit count")
      return statistics.is_uint(index) ? statistics.uint_value(index)
                                       : static_cast<uint64_t>(statistics.double_value(index));
  return 0;
}

} // namespace

Answer solveWithZ3(llvm::ArrayRef<Term> constraints, Z3Encoding encoding, unsigned resourceLimit,
                   Assignment &assignment, uint64_t &resources) {
  constexpr int64_t kReadable = 1 << 16;
  constexpr unsigned kRefinements = 12;
  try {
    z3::context context;
    z3::solver solver(context, z3::solver::simple());
    z3::params parameters(context);
    parameters.set("rlimit", resourceLimit);
    parameters.set("arith.solver", 2U);
    parameters.set("arith.nl.rounds", 32U);
    parameters.set("arith.nl.grobner", false);
    solver.set(parameters);
    Encoder encoder(solver, encoding);
    for (const Term constraint : constraints)
      solver.add(encoder.truth(constraint));
    const auto check = [&] {
      for (unsigned round = 0;; ++round) {
        const z3::check_result result = solver.check();
        resources = resourceCount(solver);
        // A model that still gets a product wrong is a good start for the caller's search.
        if (result != z3::sat || round == kRefinements || resources > resourceLimit ||
            !encoder.refine(solver.get_model()))
          return result;
      }
    };
    const z3::check_result result = check();
    if (result != z3::sat)
      return result == z3::unsat ? Answer::Unsat : Answer::Unknown;
    z3::model model = solver.get_model();
    if (encoder.exceeds(model, kReadable)) {
      encoder.limitVariables(kReadable);
      if (check() == z3::sat)
        model = solver.get_model();
    }
    encoder.copyOut(model, assignment);
    return Answer::Sat;
  } catch (const z3::exception &) {
    return Answer::Unknown;
  }
}

} // namespace warpcheck::smt
