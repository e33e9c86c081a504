#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpcheck::oracle {

inline constexpr int kThreads = 64;
inline constexpr int kSharedBytes = 1024;
/// The kernel's arguments run from 1 to these. `a` bounds loops, and stays within the iterations that are
/// run.
inline constexpr int kLargestA = 2;
inline constexpr int kLargestB = 3;
inline constexpr int kMostRounds = 2;
inline constexpr int kElements = 3;

/// An integer over the thread index `t`, the innermost counter `i`, the arguments, and the thread's own
/// variable `v` and array `w`.
struct Expression {
  enum class Kind : uint8_t {
    Number,
    Thread,
    Counter,
    A,
    B,
    Local,
    Element,
    Min,
    Add,
    Mul,
    Div,
    Mod,
    Xor,
    Less,
    Equal,
    Both,
    Either
  };
  Kind kind = Kind::Number;
  int number = 0;
  std::vector<Expression> operands;
};

struct Statement {
  enum class Kind : uint8_t {
    Read, ///< of element `value`, modulo the length, in an array of `width` bytes each
    Write,
    Atomic,
    Assign,  ///< `value` to the variable
    Keep,    ///< the variable in element `value` of the array
    Shuffle, ///< the variable gets `value` as the lane at distance `width`, by exclusive or, has it
    Overrun, ///< a read of element `value`, with no modulus
    SyncBlock,
    SyncWarp,
    If,    ///< `value` holds
    Loop,  ///< `value` times
    While, ///< `value` holds, but at most kMostRounds times
    ContinueIf,
    BreakIf,
    ReturnIf,
  };
  Kind kind = Kind::SyncBlock;
  Expression value;
  int width = 4;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

/// A kernel that ends in a barrier, so that a thread that skips another is never just leaving early.
using Program = std::vector<Statement>;

/// What a program may have beyond the statements that the analyzer explores in full.
enum class Extra : uint8_t { None, Shuffles, Overruns, LateBranches, LongLoops };

Program generate(uint32_t seed, Extra extra = Extra::None);

/// The inputs that a kernel is given.
struct Host {
  enum class Kind : uint8_t { OneLaunch, NoLaunch, LaunchForEachInput };

  Kind kind = Kind::OneLaunch;
  int smallestA = 1;
  int largestA = kLargestA;
  int largestB = kLargestB;
  int fewestWarps = kThreads / 32; ///< a block has any whole number of warps from this
  int mostWarps = kThreads / 32;   ///< to this
  bool isMemoryGlobal = false;     ///< the array is a buffer that the host passes
};

/// The programs that lack one statement of `program`, or have a branch replaced by its body.
std::vector<Program> simplerThan(const Program &program);

/// Ways to write one program.
enum class Style : uint8_t { Plain, Renamed, Helpers, Lambdas, IfForContinue };

/// The kernel `name`, and a function that launches it for all arguments in range.
std::string render(const Program &program, const std::string &name, Style style, const Host &host = {});

/// Runs every thread for every pair of arguments. Describes a race, an overrun or a divergent barrier; empty
/// if there is none.
std::string findBug(const Program &program, const Host &host = {});

/// Whether, for some arguments, a thread that goes on to the end reads a byte that no thread has written.
/// Only for a program with no bug.
bool readsUnwritten(const Program &program);

} // namespace warpcheck::oracle
