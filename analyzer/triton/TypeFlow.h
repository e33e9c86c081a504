#pragma once

#include "analyzer/triton/Casts.h"
#include "analyzer/triton/Goals.h"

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
    UseSet narrow;  ///< may still have less than 64 bits
    UseSet changed; ///< may have another type than before
  };
  enum class Harm : uint8_t {
    Mismatch, ///< the operands of a join differ in type
    Position, ///< it has to have 32 bits
    Changes,  ///< its type or its bits matter
    Stored,   ///< a stored number has another type, until the store converts it
    Unknown,  ///< a variable is read by code that was not followed
  };

  Effect effectOf(const Casts &casts) const;
  std::optional<Harm> harmTo(UseId use, const Effect &effect) const;

  /// Whether it may be a Python number in Triton's interpreter, or a constexpr, which have no `.to`.
  bool mayBePlain(UseId use) const { return plain[use]; }
  /// Whether it has 64 bits in some launches, as an argument or a loaded index may.
  bool hasOpenType(UseId use) const { return openType[use]; }

  const Lowered &lowered;
  const UseGraph graph;
  const Uses &uses;
  const Goals goals;

private:
  UseSet narrowUnder(const Casts &casts) const;
  void findUnread(const std::set<Node> &read);
  void findPlainAndOpen();

  UseSet narrowBefore;
  UseSet mayWrapOnPurpose;
  UseSet unread;
  UseSet plain;
  UseSet openType;
};

} // namespace warpcheck::triton
