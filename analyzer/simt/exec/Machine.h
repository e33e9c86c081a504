#pragma once

#include "analyzer/model/Arithmetic.h"
#include "analyzer/model/Kernel.h"
#include "analyzer/simt/exec/Lanes.h"
#include "analyzer/smt/Assignment.h"
#include "analyzer/smt/Terms.h"

#include <memory>

namespace warpcheck::simt {

/// The meaning of the model's pure operations. A value is held as its signed number, or as 0 and 1 at
/// width 1. Arithmetic on sizes and indices is taken not to overflow, which keeps it linear; stride-overflow
/// checks that. Constants, narrow types and hashing wrap exactly.
class Machine final : private model::Arithmetic {
public:
  Machine(const model::Kernel &kernel, smt::Terms &terms)
      : Arithmetic(kernel, terms), recent(kernel.ops.size()) {}

  Lanes apply(model::OpId id, llvm::ArrayRef<const Lanes *> operands, LaneMask mask);
  Term apply(const model::Op &op, llvm::ArrayRef<Term> operands);
  /// The value that an atomic or a warp reduction leaves. `expected` is for a compare-and-swap.
  Term combine(model::AtomicOp how, Term old, Term value, Term expected, unsigned width);

  static smt::Range rangeOf(unsigned width) {
    return width == 1 ? smt::Range{0, 1} : smt::Range::ofSigned(width);
  }

  /// Whether some result was taken not to overflow.
  bool assumedNoWrap() const { return trustedArithmetic; }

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

  Term wrap(Term value, unsigned width, bool isSigned) override;
  Term asSigned(Term value, unsigned /*width*/) override { return value; }
  Term asUnsigned(Term value, unsigned width) override;
  Term unsignedLess(Term a, Term b, unsigned width) override;
  bool isNatural(Term value, unsigned /*width*/) override { return value.range().lo >= 0; }
  bool assumeSize(Term /*divisor*/) override { return false; }
  Term shiftDistance(Term count, unsigned width) override;

  std::vector<std::unique_ptr<Computation>> recent; ///< by operation
  bool trustedArithmetic = false;
};

} // namespace warpcheck::simt
