#include "tests/oracle/Program.h"

#include <algorithm>
#include <random>

namespace warpcheck::oracle {
namespace {

using E = Expression::Kind;
using S = Statement::Kind;

/// The largest set of threads that all take the same way.
enum class Together : uint8_t { Block, Warp, Thread };

Expression number(int value) { return {E::Number, value}; }
Expression apply(E kind, Expression a, Expression b) { return {kind, 0, {std::move(a), std::move(b)}}; }

class Generator {
public:
  Generator(uint32_t seed, Extra extra) : random(seed), extra(extra) {}

  Program program() {
    Program result;
    // An exit comes only where the thread has nothing behind it that a later barrier would have to order.
    if (chance(10))
      result.push_back({S::ReturnIf, condition(chance(50) || extra == Extra::Shuffles ? Together::Warp
                                                                                      : Together::Thread)});
    if (extra == Extra::LongLoops)
      result.push_back(loop(0, Together::Block));
    for (Statement &statement : block(extra == Extra::LongLoops ? 1 : 3 + pick(4), 0, Together::Block))
      result.push_back(std::move(statement));
    return result;
  }

private:
  // The distributions of <random> differ between libraries, and its engines do not.
  int pick(int count) { return static_cast<int>(random() % count); }
  bool chance(int percent) { return pick(100) < percent; }

  Expression uniform() { return {loops > 0 && chance(60) ? E::Counter : chance(50) ? E::A : E::B}; }

  bool isInLongLoop() const { return extra == Extra::LongLoops && loops == 1; }

  /// False in the first iterations.
  Expression lateCondition() {
    const Expression counter{E::Counter};
    const int period = 5 + pick(28);
    switch (pick(4)) {
    case 0: return apply(E::Equal, counter, number(4 + pick(66)));
    case 1: return apply(E::Less, number(4 + pick(66)), counter);
    case 2: return apply(E::Equal, {E::Local}, number(4 + pick(8)));
    default: return apply(E::Equal, apply(E::Mod, counter, number(period)), number(period - 1 - pick(2)));
    }
  }

  Expression driftingIndex() {
    const Expression thread{E::Thread};
    const Expression slow = apply(E::Div, {E::Counter}, number(4 << pick(4)));
    switch (pick(4)) {
    case 0: return apply(E::Add, thread, lateCondition());
    case 1: return apply(E::Xor, thread, apply(E::Mul, slow, number(8)));
    case 2: return apply(E::Add, thread, apply(E::Mul, slow, number(kThreads / 2)));
    default:
      return apply(E::Add, thread,
                   apply(E::Mul, apply(E::Mod, {E::Counter}, number(2 + pick(3))), number(kThreads)));
    }
  }

  Statement barrier() {
    if (isInLongLoop() && chance(25))
      return {S::If, apply(E::Equal, lateCondition(), number(0)), 4, {{S::SyncBlock}}};
    return {S::SyncBlock};
  }

  Expression index(bool writes) {
    if (isInLongLoop() && chance(30))
      return driftingIndex();
    Expression thread{E::Thread};
    // Only some values of the variable make these meet another thread's elements.
    if (chance(25))
      return apply(E::Add, thread,
                   chance(50) ? apply(E::Equal, {E::Local}, number(pick(4)))
                              : apply(E::Mul, {E::Local}, number(kThreads / 2)));
    switch (pick(writes ? 12 : 14)) {
    case 7:
      return apply(E::Min, thread, apply(E::Add, apply(E::Mul, uniform(), number(8)), number(kThreads - 10)));
    case 0: return apply(E::Xor, thread, number(1 + pick(3)));
    case 1: return apply(E::Xor, thread, number(32));
    case 2: return apply(E::Add, thread, number(1 + pick(64)));
    case 3: return apply(E::Add, thread, uniform());
    case 4:
      return apply(E::Add, thread, apply(E::Mul, apply(E::Mod, uniform(), number(2)), number(kThreads)));
    case 5: return apply(E::Mul, thread, number(2 + pick(3)));
    case 6: return apply(E::Add, thread, number(kThreads));
    case 12: return apply(E::Div, thread, number(2 << pick(5)));
    case 13: return number(pick(2 * kThreads));
    default: return thread;
    }
  }

  Expression condition(Together together) {
    const Expression thread{E::Thread};
    if (extra == Extra::LateBranches && loops > 0 && chance(50))
      return apply(E::Equal, {E::Counter}, number(2 + pick(7)));
    if (isInLongLoop() && together == Together::Block && chance(60))
      return lateCondition();
    if (chance(15))
      return {chance(50) ? E::Both : E::Either, 0, {condition(together), condition(Together::Block)}};
    if (together == Together::Thread && chance(15))
      return apply(E::Equal, {E::Local}, number(pick(3)));
    if (together == Together::Block)
      return apply(chance(50) ? E::Equal : E::Less, uniform(), number(1 + pick(2)));
    if (together == Together::Warp)
      return apply(E::Equal, apply(E::Div, thread, number(32)), chance(70) ? number(pick(2)) : uniform());
    if (chance(50))
      return apply(E::Less, thread,
                   chance(60) ? number(1 + pick(kThreads)) : apply(E::Mul, uniform(), number(20)));
    return apply(
        E::Equal,
        apply(E::Mod, apply(E::Add, thread, chance(70) ? number(0) : uniform()), number(2 + pick(3))),
        number(0));
  }

  Together someSet() { return chance(55) ? Together::Block : chance(40) ? Together::Warp : Together::Thread; }

  Statement shuffle() {
    return {S::Shuffle, apply(E::Mod, apply(E::Add, {E::Thread}, uniform()), number(2 + pick(3))),
            1 << pick(5)};
  }

  Statement access() {
    if (extra == Extra::Overruns && chance(15))
      return {S::Overrun, apply(E::Add, index(false), number(kSharedBytes / 4 - kThreads - pick(kThreads)))};
    const S kind = chance(45) ? S::Write : chance(85) ? S::Read : S::Atomic;
    return {kind, index(kind == S::Write), kind == S::Atomic || chance(80) ? 4 : 1 << pick(4)};
  }

  Statement assignment() {
    if (isInLongLoop() && chance(50))
      return {S::Assign, apply(E::Mod, apply(E::Add, {E::Local}, number(1)), number(5 + pick(8)))};
    if (chance(20))
      return {S::Keep, chance(50) ? uniform() : number(pick(kElements))};
    if (chance(20))
      return {S::Assign, {E::Element, 0, {chance(70) ? uniform() : Expression{E::Local}}}};
    if (chance(50))
      return {S::Assign, apply(E::Mod, apply(E::Add, {E::Local}, number(1)), number(4))};
    return {S::Assign, chance(50) ? uniform() : number(pick(4))};
  }

  /// Many ways out, each with its own value, all of which meet after the loop.
  Statement search() {
    Statement result{S::Loop, number(3 + pick(2))};
    ++loops;
    const Expression key =
        apply(E::Mod, apply(E::Add, apply(E::Mul, {E::Counter}, {E::B}), {E::A}), number(3 + pick(2)));
    result.body = {{S::BreakIf, apply(E::Equal, key, number(pick(3)))}, assignment()};
    if (chance(50))
      result.body.push_back({S::BreakIf, condition(someSet())});
    if (chance(50))
      result = {S::While, apply(E::Less, number(0), key), 4, {assignment()}};
    --loops;
    return result;
  }

  Statement loop(int depth, Together together) {
    // Long loops do not nest, which would take the interpreter too long.
    const bool isShort = extra == Extra::LongLoops ? loops > 0 : chance(50);
    Statement result{S::Loop, isShort ? number(2 + pick(2)) : Expression{E::A}};
    ++loops;
    const bool jumps = chance(50);
    const Together jumping = jumps ? someSet() : Together::Block;
    result.body = block(2 + pick(3), depth + 1, std::max(together, jumping));
    if (jumps) {
      Statement jump{chance(60) ? S::ContinueIf : S::BreakIf, condition(jumping)};
      result.body.insert(result.body.begin() + pick(static_cast<int>(result.body.size())), std::move(jump));
    }
    --loops;
    return result;
  }

  Statement branch(int depth, Together together) {
    const Together taking = someSet();
    Statement result{S::If, condition(taking)};
    result.body = block(1 + pick(2), depth + 1, std::max(together, taking));
    if (chance(25))
      result.otherwise = block(1, depth + 1, std::max(together, taking));
    return result;
  }

  std::vector<Statement> block(int length, int depth, Together together) {
    std::vector<Statement> result;
    for (int count = 0; count < length; ++count) {
      if (chance(25))
        result.push_back(chance(70) ? assignment() : search());
      if (extra == Extra::Shuffles && together != Together::Thread && chance(40))
        result.push_back(shuffle());
      if (depth < 2 && chance(30))
        result.push_back(chance(50) ? loop(depth, together) : branch(depth, together));
      else
        result.push_back(access());
      // Lanes may meet at different calls of __syncwarp(), so a warp gets one only where it is whole.
      if (chance(together == Together::Block ? 72 : 4))
        result.push_back(barrier());
      else if (together != Together::Thread && chance(50))
        result.push_back({S::SyncWarp});
    }
    return result;
  }

  std::mt19937 random;
  Extra extra;
  int loops = 0;
};

} // namespace

Program generate(uint32_t seed, Extra extra) { return Generator(seed, extra).program(); }

std::vector<Program> simplerThan(const Program &program) {
  std::vector<Program> result;
  for (size_t index = 0; index < program.size(); ++index) {
    Program without = program;
    without.erase(without.begin() + static_cast<std::ptrdiff_t>(index));
    result.push_back(without);
    if (program[index].kind == S::If) {
      without.insert(without.begin() + static_cast<std::ptrdiff_t>(index), program[index].body.begin(),
                     program[index].body.end());
      result.push_back(without);
    }
    for (const auto part : {&Statement::body, &Statement::otherwise})
      for (Program &inner : simplerThan(program[index].*part))
        result.emplace_back(program)[index].*part = std::move(inner);
  }
  return result;
}

} // namespace warpcheck::oracle
