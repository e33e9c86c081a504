#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/model/Operands.h"
#include "analyzer/model/Options.h"
#include "analyzer/ranges/Dataflow.h"
#include "analyzer/ranges/ExactArithmetic.h"
#include "analyzer/smt/Terms.h"

#include <llvm/ADT/DenseSet.h>

namespace warpcheck::ranges {

using smt::Term;

/// Any one thread of a launch, at any iteration of each loop, in exact arithmetic: nothing of 32 bits or more
/// wraps. A symbol has smt::kApproximate only if it stands for something in the kernel that is not followed.
class Thread {
public:
  /// What a term has to get right.
  enum class Fidelity : uint8_t {
    Magnitude, ///< how large a value can be in some thread
    Value,     ///< the very value in this thread, so all that other threads have a hand in is approximate
  };

  /// With no launch, the grid and the arguments are free.
  Thread(const Dataflow &flow, const model::Launch *launch, const Options &options,
         Fidelity fidelity = Fidelity::Magnitude);

  smt::Terms terms;

  Term value(OpId id);
  /// What is known to hold whenever `block` runs.
  void addGuards(BlockId id, std::vector<Term> &guards);
  /// Drops the conditions on loops around `inner` that `later` lies behind: they speak of their last
  /// iteration, and a value may come from any.
  void dropEndsOfLoops(BlockId inner, BlockId later, std::vector<Term> &guards) const;
  /// The condition under which a phi or a select gives its operand number `operand`.
  Term conditionFor(OpId choice, unsigned operand);
  /// `goals`, and whatever bears on them or on `subject` among `guards` and the facts of the launch.
  std::vector<Term> withFacts(Term subject, llvm::ArrayRef<Term> goals, llvm::ArrayRef<Term> guards);
  /// Conditions under which nothing in `term` is approximate.
  std::vector<Term> exactness(Term term);

  /// Whether those conditions are more than a guess at what is not followed.
  bool canBeExact(Term term) const;
  /// The number of the iteration that `loop` is in, or was left in.
  Term counter(uint32_t loop);
  /// The condition for reaching a block, once its immediate dominator has run.
  Term local(BlockId id);

  /// What the launch, the options and the operations computed so far take for granted.
  llvm::ArrayRef<Term> givenFacts() const { return facts; }
  Term blockSize(unsigned axis) const { return block[axis]; }
  Term blockId(unsigned axis) const { return blockIndex[axis]; }
  Term threadId(unsigned axis) const { return threadIndex[axis]; }
  /// The place in the block, counted as warps are made up.
  Term flatThreadId();
  Term gridSize(unsigned axis) const { return grid[axis]; }

  /// Whether `term` rests on a 64-bit input, or on nothing but inputs.
  bool restsOnWideInput(Term term) const;
  bool restsOnInputsAlone(Term term) const;
  /// Whether it is an input that can be any positive `int`, as only the size of a tensor is.
  bool isSizeOfTensor(Term term) const;
  /// Those that the launch gives, and those that have been read.
  std::vector<Term> argumentValues() const;
  /// That no 32-bit size has wrapped on the host. It is not among the facts.
  llvm::ArrayRef<Term> hostSizesFit() const { return sizesFit; }
  llvm::ArrayRef<model::Launch::NarrowCount> gridCounts() const { return countsInGrid; }
  /// Lets an argument be larger than its type holds.
  void allowNarrowing(model::Slot slot);

private:
  void importLaunch(const model::Launch &launch);
  void bindShape(const Options &options);
  void bindAssumptions(const Options &options);
  Term argument(uint32_t parameter, uint64_t offset, unsigned width, bool isUnsigned, bool isPointer,
                llvm::StringRef name);
  Term compute(OpId id);
  std::optional<Term> computeOwnValue(OpId id);
  Term computeUninterpreted(OpId id);
  std::optional<Term> computeGeometric(OpId phi);
  Term computeArithmetic(const model::Op &op);
  Term computeComparison(OpId id);
  Term computeSpecial(const model::Op &op);
  Term computePhi(OpId id);
  Term computeLoad(OpId id);
  Term computeConstantLoad(OpId id);
  Term computeFromFloat(OpId id);
  Term unknown(unsigned width);
  Term upTo(unsigned width, Term limit);

  Term below(llvm::StringRef name, Term limit, unsigned traits = 0);
  Term edge(BlockId from, BlockId to);
  Term pathFrom(BlockId dominator, BlockId from, BlockId to);
  void addLoopFacts();

  const Dataflow &flow;
  const model::Kernel &kernel;
  Fidelity fidelity;
  std::array<Term, 3> grid;
  std::array<Term, 3> block;
  std::array<Term, 3> blockIndex;
  std::array<Term, 3> threadIndex;
  std::vector<Term> facts;
  std::vector<Term> sizesFit;
  std::vector<model::Launch::NarrowCount> countsInGrid;
  std::optional<model::Slot> narrowed;
  ExactArithmetic arithmetic{kernel, terms, facts};
  llvm::DenseMap<model::Slot, Term> arguments;
  llvm::DenseMap<model::Slot, Term> fits; ///< that its host value is within its type
  /// The same for values that rest on something lost, which say little about the other arguments.
  llvm::DenseMap<model::Slot, Term> fitsOnceRead;
  llvm::DenseMap<const smt::Node *, bool> inputs; ///< host symbols; false for those that are no free input
  llvm::DenseSet<const smt::Node *> wideInputs;   ///< factors of a 64-bit argument
  llvm::DenseMap<const smt::Node *, Term> exactWhen;
  llvm::DenseMap<OpId, Term> values;
  llvm::DenseMap<BlockId, Term> locals;
  llvm::DenseMap<uint32_t, Term> counters;
  std::vector<uint32_t> loopsWithoutFacts;
  unsigned depth = 0;
};

} // namespace warpcheck::ranges
