// Deliberately naive, and shares nothing with the analyzer.
#include "tests/oracle/Program.h"

#include <algorithm>
#include <array>
#include <map>

namespace warpcheck::oracle {
namespace {

using E = Expression::Kind;
using S = Statement::Kind;

struct Touch {
  int thread;
  S kind;
  int warpSyncs; ///< that the thread has passed since the last block barrier
};

/// A call of __syncthreads() in one iteration of the loops around it.
using Meeting = std::pair<const Statement *, std::vector<int>>;

/// By the number of block barriers passed, and by byte.
using Touches = std::map<std::pair<size_t, int>, std::vector<Touch>>;

enum class Flow : uint8_t { Next, Continue, Break, Return };

/// No branch depends on memory, so each thread can run by itself.
struct Thread {
  int t, a, b;
  Touches &touches;
  std::vector<int> counters;
  std::vector<Meeting> meetings;
  int warpSyncs = 0;
  bool overran = false;
  int local = 0;
  std::array<int, kElements> elements{0, 1, 2};

  int evaluate(const Expression &value) const {
    const int x = value.operands.empty() ? 0 : evaluate(value.operands[0]);
    const int y = value.operands.size() < 2 ? 1 : evaluate(value.operands[1]);
    switch (value.kind) {
    case E::Number: return value.number;
    case E::Thread: return t;
    case E::Counter: return counters.back();
    case E::A: return a;
    case E::B: return b;
    case E::Local: return local;
    case E::Element: return elements.at(x % kElements);
    case E::Min: return std::min(x, y);
    case E::Add: return x + y;
    case E::Mul: return x * y;
    case E::Div: return x / y;
    case E::Mod: return x % y;
    case E::Xor: return x ^ y;
    case E::Less: return x < y ? 1 : 0;
    case E::Equal: return x == y ? 1 : 0;
    case E::Both: return x != 0 && y != 0 ? 1 : 0;
    case E::Either: return x != 0 || y != 0 ? 1 : 0;
    }
    return 0;
  }

  /// Only for a value that depends on nothing that lanes of a warp differ in, but their number.
  int inLane(int lane, const Expression &value) const {
    Thread other = *this;
    other.t = lane;
    return other.evaluate(value);
  }

  Flow execute(const Statement &statement) {
    if (statement.kind == S::While) {
      for (counters.push_back(0); counters.back() < kMostRounds && evaluate(statement.value) != 0;
           ++counters.back())
        run(statement.body);
      counters.pop_back();
      return Flow::Next;
    }
    const int value = evaluate(statement.value);
    switch (statement.kind) {
    case S::SyncBlock:
      meetings.emplace_back(&statement, counters);
      warpSyncs = 0;
      return Flow::Next;
    case S::Assign: local = value; return Flow::Next;
    case S::Shuffle: local = inLane(t ^ statement.width, statement.value); return Flow::Next;
    case S::Keep: elements.at(value % kElements) = local; return Flow::Next;
    case S::SyncWarp: ++warpSyncs; return Flow::Next;
    case S::If: return run(value != 0 ? statement.body : statement.otherwise);
    case S::ContinueIf: return value != 0 ? Flow::Continue : Flow::Next;
    case S::BreakIf: return value != 0 ? Flow::Break : Flow::Next;
    case S::ReturnIf: return value != 0 ? Flow::Return : Flow::Next;
    case S::Loop:
      counters.push_back(0);
      while (counters.back() < value && run(statement.body) != Flow::Break)
        ++counters.back();
      counters.pop_back();
      return Flow::Next;
    case S::Overrun: overran |= value * statement.width >= kSharedBytes; [[fallthrough]];
    default:
      for (int byte = 0; byte < statement.width; ++byte)
        touches[{meetings.size(), value * statement.width % kSharedBytes + byte}].push_back(
            {t, statement.kind == S::Overrun ? S::Read : statement.kind, warpSyncs});
      return Flow::Next;
    }
  }

  Flow run(const std::vector<Statement> &statements) {
    for (const Statement &statement : statements)
      if (const Flow flow = execute(statement); flow != Flow::Next)
        return flow;
    return Flow::Next;
  }
};

bool race(const Touch &x, const Touch &y) {
  const bool conflict = x.kind == S::Write || x.kind != y.kind;
  const bool ordered = x.thread == y.thread || (x.thread / 32 == y.thread / 32 && x.warpSyncs != y.warpSyncs);
  return conflict && !ordered;
}

std::string findBugFor(const Program &program, int threads, int a, int b) {
  Touches touches;
  std::vector<std::vector<Meeting>> meetings;
  for (int t = 0; t < threads; ++t)
    if (Thread thread{t, a, b, touches}; thread.run(program) != Flow::Return) {
      if (thread.overran)
        return "thread " + std::to_string(t) + " overruns the array";
      meetings.push_back(thread.meetings);
      if (meetings.back() != meetings.front())
        return "thread " + std::to_string(t) + " goes to other barriers than the first";
    }
  for (const auto &[where, list] : touches)
    for (const Touch &x : list)
      for (const Touch &y : list)
        if (race(x, y))
          return "threads " + std::to_string(x.thread) + " and " + std::to_string(y.thread) +
                 " race on byte " + std::to_string(where.second);
  return {};
}

bool readsUnwrittenFor(const Program &program, int a, int b) {
  Touches touches;
  std::array<bool, kThreads> ends{};
  for (int t = 0; t < kThreads; ++t)
    ends.at(t) = Thread{t, a, b, touches}.run(program) != Flow::Return;
  std::array<bool, kSharedBytes> written{};
  // By interval first, and a thread's own touches in their order.
  for (const auto &[where, list] : touches) {
    for (const Touch &touch : list) {
      const auto isEarlierWrite = [&](const Touch &other) {
        return other.kind == S::Write &&
               (other.thread == touch.thread ? &other < &touch : other.warpSyncs < touch.warpSyncs);
      };
      if (touch.kind == S::Read && ends.at(touch.thread) && !written.at(where.second) &&
          std::ranges::none_of(list, isEarlierWrite))
        return true;
    }
    written.at(where.second) |= std::ranges::count(list, S::Write, &Touch::kind) != 0;
  }
  return false;
}

} // namespace

std::string findBug(const Program &program, const Host &host) {
  for (int threads = 32 * host.fewestWarps; threads <= 32 * host.mostWarps; threads += 32)
    for (int a = host.smallestA; a <= host.largestA; ++a)
      for (int b = 1; b <= host.largestB; ++b)
        if (const std::string bug = findBugFor(program, threads, a, b); !bug.empty())
          return bug + " when a = " + std::to_string(a) + " and b = " + std::to_string(b) +
                 " in a block of " + std::to_string(threads);
  return {};
}

bool readsUnwritten(const Program &program) {
  for (int a = 1; a <= kLargestA; ++a)
    for (int b = 1; b <= kLargestB; ++b)
      if (readsUnwrittenFor(program, a, b))
        return true;
  return false;
}

} // namespace warpcheck::oracle
