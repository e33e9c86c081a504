#pragma once

#include "analyzer/ranges/Dataflow.h"
#include "analyzer/report/Finding.h"
#include "analyzer/triton/Casts.h"
#include "analyzer/triton/Lowered.h"

#include <llvm/ADT/BitVector.h>

namespace warpcheck::triton {

/// What casts would do to one kernel, given the operations that a finding blames.
///
/// A widened integer has the same number as before unless some operation on the way used to wrap. That is
/// what is wanted of an offset, and a change of behaviour anywhere else. So casts are safe if what they
/// retype is never observed, and every retyped operation that can wrap is part of an address.
class TypeFlow {
public:
  /// `read` holds the expressions that any variant of the kernel evaluates.
  TypeFlow(const Lowered &lowered, const std::set<Node> &read, llvm::ArrayRef<report::Culprit> culprits);

  struct Effect {
    llvm::BitVector narrow;  ///< may still have less than 64 bits
    llvm::BitVector changed; ///< may have another type than before
  };
  enum class Harm : uint8_t {
    Mismatch, ///< the operands of a join differ in type
    Position, ///< it has to have 32 bits
    Changes,  ///< its type or its bits matter
    Unknown,  ///< a variable is read by code that was not followed
  };

  Effect effectOf(const Casts &casts) const;
  std::optional<Harm> harmTo(UseId use, const Effect &effect) const;

  /// The uses that have to become 64-bit, inner ones first.
  llvm::ArrayRef<UseId> goals() const { return wanted; }
  /// Whether some blamed operation makes an offset that has to have 32 bits.
  bool blamesPosition() const { return isPositionBlamed; }
  /// Whether a blamed product reaches its addresses only by its high bits or a remainder, as a hash does.
  bool mayBlameHash() const { return isHashBlamed; }
  bool grows(UseId use) const;
  /// Whether it may be a Python number in Triton's interpreter, or a constexpr, which have no `.to`.
  bool mayBePlain(UseId use) const { return plain[use]; }
  /// Whether it has 64 bits in some launches, as an argument or a loaded index may.
  bool hasOpenType(UseId use) const { return openType[use]; }

  const Lowered &lowered;
  const Uses &uses;

private:
  using Rule = llvm::function_ref<bool(UseId, const llvm::BitVector &)>;
  llvm::BitVector leastSet(Rule holds) const;
  /// The uses from which one of `ends` is reached, going only through users that `passes`.
  llvm::BitVector leadingTo(llvm::BitVector ends, llvm::function_ref<bool(const Use &)> passes) const;
  llvm::BitVector usesOfKind(Use::Kind kind) const;
  llvm::BitVector narrowUnder(const Casts &casts) const;
  std::set<model::OpId> blamedOperations(llvm::ArrayRef<report::Culprit> culprits) const;
  void addSteps(std::set<model::OpId> &blamed) const;
  void findGoals(llvm::ArrayRef<report::Culprit> culprits);
  void findWrapping();
  void findUnread(const std::set<Node> &read);
  void findPlainAndOpen();
  bool isTile(UseId use) const;
  const model::Op *opOf(UseId use) const;

  ranges::Dataflow flow;
  std::vector<llvm::SmallVector<UseId, 2>> users;
  std::vector<UseId> wanted;
  bool isPositionBlamed = false;
  bool isHashBlamed = false;
  llvm::BitVector narrowBefore;
  llvm::BitVector inAddress;
  llvm::BitVector mayWrapOnPurpose;
  llvm::BitVector unread;
  llvm::BitVector plain;
  llvm::BitVector openType;
};

/// Whether the low bits of the result depend only on the low bits of the operands.
bool isRingOperator(llvm::StringRef symbol);

} // namespace warpcheck::triton
