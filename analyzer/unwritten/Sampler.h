#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/model/Options.h"
#include "analyzer/smt/Draft.h"
#include "analyzer/unwritten/Inputs.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::unwritten {

/// Chooses inputs that a launch allows, with sizes that leave a tile ragged. The sizes of one sample are all
/// alike, since code rarely says how they relate.
class Sampler {
public:
  Sampler(const model::Kernel &kernel, const model::Launch *launch, const Options &options);

  /// A block that follows from the kernel's arguments is as good as given.
  bool leavesBlockOpen() const;
  /// None if the launch rules `shape` out.
  std::vector<Inputs> samplesWith(std::optional<Shape> shape);

private:
  using Term = smt::Term;

  void import(const model::Launch &launch);
  void invent();
  Term anyExtent(unsigned axis);
  void fixSizes(smt::Draft &draft, size_t number);
  std::optional<Inputs> sample(size_t number, std::optional<Shape> shape);

  const model::Kernel &kernel;
  smt::Terms terms;
  smt::Solver solver;
  std::array<Term, 3> grid;
  std::array<Term, 3> block;
  std::optional<Term> dynamicBytes;
  std::map<model::Slot, Term> arguments;
  std::map<model::Slot, int64_t> widths; ///< of the fields of structs
  std::vector<Term> facts;
  llvm::SetVector<const smt::Node *> sizes;
};

} // namespace warpcheck::unwritten
