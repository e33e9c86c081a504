#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/model/Recorder.h"
#include "analyzer/simt/exec/Lanes.h"
#include "analyzer/simt/plan/Plan.h"
#include "analyzer/smt/Solver.h"
#include "analyzer/smt/Terms.h"

#include <map>
#include <set>

namespace warpcheck::simt {

/// One launch of a kernel with one block shape.
struct Setting {
  const model::Launch *launch = nullptr;
  Shape block{};
  bool shapeAssumed = false;
  llvm::ArrayRef<std::string> assumptions;
};

/// The inputs of a run as terms: arguments, block index and launch sizes, with what is known of them.
/// Integer arguments are positive unless the kernel tests them against zero or below, and each pointer
/// argument has a buffer of its own.
class Scenario {
public:
  Scenario(const Plan &plan, const Setting &setting, smt::Terms &terms, smt::Solver &solver,
           model::Recorder &ledger);

  /// `width` matters only the first time that a field of a struct is asked for.
  Term argument(uint32_t parameter, uint64_t offset, unsigned width);
  /// At most 8 bytes of a struct argument, which may span several fields.
  Term bytesOfStruct(uint32_t parameter, uint64_t offset, unsigned size);
  /// `thread` counts within the block, and `rank` within the cluster.
  Term special(model::Special which, unsigned thread, unsigned rank);
  /// "n = 5" for each input that the run has used.
  std::vector<std::string> describe(const smt::Assignment &values) const;

  /// Whether `value` rests on an argument whose making on the host was not followed.
  bool restsOnUntraced(Term value) const;
  unsigned threads() const { return volumeOf(setting.block); }
  unsigned blocks() const { return plan.spansCluster ? volumeOf(cluster) : 1; }

  const Setting setting;
  Shape cluster{1, 1, 1};
  std::array<Term, 3> grid;
  std::optional<Term> dynamicSharedBytes;
  std::vector<Term> facts;
  smt::Assignment assignment; ///< satisfies the facts
  smt::Answer feasible = smt::Answer::Sat;
  llvm::DenseMap<std::pair<OpId, Term>, int64_t> inferredCopySizes; ///< by copy and map, over all runs so far

private:
  using Slot = model::Slot;
  struct Input {
    Term value;
    std::string name;
    bool isPointer = false;
    bool used = false;
  };

  void assumeExpectedSizes();
  void importLaunch();
  void importArgument(const model::Launch::Argument &argument, Term value);
  void placeBlock();
  Input makeInput(Slot slot, unsigned width);
  std::optional<Term> lookUp(llvm::StringRef name);

  const Plan &plan;
  smt::Terms &terms;
  model::Recorder &ledger;
  std::map<Slot, ArgumentUsage> usage;
  std::set<Slot> namedByUser; ///< that these are positive is only likely
  std::map<Slot, Term> passed;
  llvm::DenseSet<const smt::Node *> traced; ///< the host's own inputs
  std::map<Slot, Input> inputs;
  std::vector<Term> likelyFacts; ///< dropped if the launch contradicts them

  std::array<Term, 3> firstBlock;
  std::array<bool, 3> usesBlockIndex{};
  std::optional<Term> unknownDynamicBytes;
};

} // namespace warpcheck::simt
