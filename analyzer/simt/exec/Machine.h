#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/model/SignedArithmetic.h"
#include "analyzer/simt/exec/Lanes.h"
#include "analyzer/smt/Assignment.h"
#include "analyzer/smt/Terms.h"

#include <memory>

namespace warpcheck::simt {

/// The meaning of the model's pure operations, for the lanes of a warp.
class Machine final : private model::SignedArithmetic {
public:
  Machine(const model::Kernel &kernel, smt::Terms &terms)
      : SignedArithmetic(kernel, terms), recent(kernel.ops.size()) {}

  Lanes apply(model::OpId id, llvm::ArrayRef<const Lanes *> operands, LaneMask mask);
  Term apply(const model::Op &op, llvm::ArrayRef<Term> operands);
  /// The value that an atomic or a warp reduction leaves. `expected` is for a compare-and-swap.
  Term combine(model::AtomicOp how, Term old, Term value, Term expected, unsigned width);

  using SignedArithmetic::assumedNoWrap;
  using SignedArithmetic::guesses;
  using SignedArithmetic::rangeOf;

  /// Arbitrary data, the same for the same `identity`.
  Term data(llvm::ArrayRef<Term> identity, unsigned width, unsigned traits = 0);
  /// Stands for a value that was not computed. It matters only where `when` holds.
  Term approximation(Term when, llvm::ArrayRef<Term> identity, smt::Range range);
  /// What must hold for `roots` to rest on no approximation.
  Term exactness(llvm::ArrayRef<Term> roots);
  /// `value`, or a stand-in if it has grown too large to work with.
  Term bounded(Term value);

  /// Gives the stand-ins under `roots` the values of the terms that they replaced. Says whether `roots` then
  /// rest on no approximation.
  static bool evaluateStandIns(llvm::ArrayRef<Term> roots, smt::Assignment &assignment);

private:
  /// The last lane-by-lane computation of an operation. Loops, and other warps, mostly repeat it.
  struct Computation {
    llvm::SmallVector<Lanes, 2> operands;
    LaneMask mask = 0;
    Lanes result;
  };

  static std::optional<Lanes> repeat(const model::Op &op, const Computation &last,
                                     llvm::ArrayRef<const Lanes *> operands);
  std::optional<Lanes> applyToAllLanes(const model::Op &op, llvm::ArrayRef<const Lanes *> operands) const;
  Term arithmetic(const model::Op &op, Term a, Term b);

  Term floating(const model::Op &op, llvm::ArrayRef<Term> operands, unsigned choices = 0);
  Term uninterpreted(const model::Op &op, llvm::ArrayRef<Term> operands);

  std::vector<std::unique_ptr<Computation>> recent; ///< by operation
};

} // namespace warpcheck::simt
