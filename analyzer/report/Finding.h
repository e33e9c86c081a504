#pragma once

#include "analyzer/model/Ledger.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpcheck::report {

using model::Location;

/// Of a fault that needs sizes or arguments which few programs have, or none in sight.
inline constexpr unsigned kRankOfUnlikelyInputs = 20;

struct Note {
  Location location;
  std::string message;

  auto operator<=>(const Note &) const = default;
};

/// Replaces `length` bytes at `location`.
struct Edit {
  Location location;
  uint32_t length = 0;
  std::string text;

  auto operator<=>(const Edit &) const = default;
};

struct Fix {
  std::string description;
  bool safe = false;
  std::vector<Edit> edits;
  bool isPartial = false; ///< it leaves some of its finding's products, or a wrap that it uncovers
};

/// What a fix has to widen. The front end, which has the syntax, turns these into edits.
struct Culprit {
  Location location;                 ///< of an operator or a conversion
  bool narrows = false;              ///< it is a conversion
  std::optional<unsigned> parameter; ///< in place of either, a parameter of the kernel
  uint64_t fieldOffset = 0;          ///< in bytes, if that parameter is a struct
  bool sizesGrid = false;            ///< it is on the host, and reaches no address

  bool operator==(const Culprit &) const = default;
};

enum class Level : uint8_t { Note, Warning };

enum class Suppression : uint8_t { None, Comment, Baseline };

/// One of the places that a finding stands for, with a witness of its own.
struct Product {
  Location location;
  std::string message;
  std::vector<Note> notes;
  std::vector<std::vector<Note>> callChains;
  Level level = Level::Warning;
  unsigned rank = 0;

  /// For a wrap that few programs or none will meet.
  void demote(Note reason) {
    level = Level::Note;
    rank = std::min(rank, kRankOfUnlikelyInputs);
    notes.push_back(std::move(reason));
  }
};

/// How a bug comes about, for drawing it.
struct Picture {
  /// One thing that happens, or fails to. They are in the order of time.
  struct Event {
    enum class Kind : uint8_t { Access, Barrier, Jump, SkippedBarrier, MissingBarrier };
    static constexpr int kAllThreads = -1;

    Kind kind = Kind::Access;
    int thread = kAllThreads; ///< an index into `threads`
    Location location;
    std::string text;
  };
  /// Of an mbarrier, in the phase that goes wrong. Those before it have ended.
  struct Counts {
    uint32_t phase = 0;
    int64_t arrivals = 0;
    int64_t expectedArrivals = 0;
    int64_t bytes = 0;
    int64_t expectedBytes = 0;
  };

  std::vector<std::string> threads;
  std::vector<Event> events;
  std::string element;        ///< on which the threads meet
  std::vector<Counts> counts; ///< at most one
};

struct Finding {
  std::string rule; ///< without the "warpcheck-" prefix
  Level level = Level::Warning;
  Location location;
  std::string message;
  std::string kernel;      ///< the definition's name, as in KernelVerdict
  std::vector<Note> notes; ///< the witness
  /// For each access that lies in a callee, the calls from the kernel down to it.
  std::vector<std::vector<Note>> callChains;
  std::vector<Fix> fixes;
  std::vector<Culprit> culprits;
  unsigned rank = 50; ///< 0 to 100: how soon it deserves a look
  Suppression suppression = Suppression::None;
  /// Of an overflow, until Folding.h has done its work: all that wrap with one root index, its own first.
  std::vector<Product> products;
  Location kernelLocation; ///< tells kernels of one name apart
  Picture picture;
};

enum class Status : uint8_t { Checked, Partial, Skipped };

/// One kernel definition. Only driver::conclude() sets its status.
struct KernelVerdict {
  std::string name;
  Location location;
  Status status = Status::Skipped;
  model::Ledger coverage;
  /// The rules that are proved for each instantiation that was run; once concluded, for all.
  std::set<std::string> proved;
  unsigned instantiations = 0;
  unsigned instantiationsRun = 0;
  unsigned instantiationsTrapping = 0;
  bool inHeader = false; ///< it is not defined in the unit's own file
  /// The lines of the definition and of each function of the user's that it calls.
  struct Span {
    std::string file;
    uint32_t firstLine = 0;
    uint32_t lastLine = 0;

    auto operator<=>(const Span &) const = default;
  };
  std::vector<Span> spans;
  /// If asked for: the lines of its launchers, and of the constants, types and macros that it or they name.
  std::vector<Span> surroundings;
  std::vector<Location> launches; ///< the places in its unit at which the host code was seen to launch it
};

/// CPU seconds. `run` leaves out the time in the solver.
struct Timings {
  double parse = 0;
  double lower = 0;
  double run = 0;
  double solve = 0;

  void add(const Timings &part) {
    parse += part.parse;
    lower += part.lower;
    run += part.run;
    solve += part.solve;
  }
};

struct Error {
  Error() = default;
  Error(const char *text) : text(text) {}
  Error(std::string text, bool isDiagnostic = false) : text(std::move(text)), isDiagnostic(isDiagnostic) {}

  std::string text;
  bool isDiagnostic = false; ///< the text is in a compiler's form, with its own place and "error:"

  bool followsMissingHeader = false; ///< every run in this environment has it

  bool operator==(const Error &) const = default;
};

/// A finding's place at which a macro is used.
struct MacroUse {
  Location place;
  KernelVerdict::Span definition;

  bool operator==(const MacroUse &) const = default;
};

struct UnitResult {
  std::vector<Finding> findings;
  std::vector<KernelVerdict> kernels;
  std::vector<Error> errors;        ///< why the unit, or a part of it, could not be analysed
  std::vector<std::string> remarks; ///< compiler errors that hide no kernel
  /// What was read or looked for in vain. A folder of Python files ends in a slash; see also TreeSearch.
  std::vector<std::string> inputs;
  std::string dump; ///< what Options::dumpModel asks for
  Timings timings;
  std::string repairs; ///< what the parse needed, for a Unit that repeats it
  std::vector<MacroUse> macroUses;
};

} // namespace warpcheck::report
