#pragma once

#include "analyzer/frontend/ir/SourceFacts.h"

#include <memory>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

// None of these passes removes, merges or moves a barrier or an access to memory that other threads can see,
// and none reassociates arithmetic: LLVM's optimizer would erase the bugs.
namespace warpcheck::ir {

/// On fresh output of Clang: marks `continue` and `break`, and turns switches and cleanups into branches.
void lowerStatements(llvm::Function &function, const SourceFacts &facts);

/// On fresh output of Clang: names values after their variables.
void nameLocals(llvm::Function &function, const SourceFacts &facts);

/// The name that nameLocals() gave to the instruction, or an empty one.
llvm::StringRef sourceNameOf(const llvm::Instruction &instruction);

/// Promotes locals, folds constants, and tidies the control flow.
class Simplifier {
public:
  Simplifier();
  ~Simplifier();

  /// `isKernel` says that no inlining will follow.
  void run(llvm::Function &function, bool isKernel = false);
  void fixIrreducibleLoops(llvm::Function &function);

private:
  struct Analyses;
  std::unique_ptr<Analyses> analyses;
};

/// Brings an inlined kernel into the form that model::Kernel promises.
void shapeKernel(llvm::Function &kernel, Simplifier &simplifier);

} // namespace warpcheck::ir
